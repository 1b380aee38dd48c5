// What a search finds, and in which order.

/** A search's distance to a form is less than these if it is the whole instruction; if it has its mnemonic. */
const WHOLE = 1;
const NAMED = 3;

/** @typedef {{byMnemonic: Map<string, Form[]>, isaWords: Map<string, string[]>, aliases: Map<string, string>}} Index */
/** @type {Map<Cpu, Index>} */
const indexes = new Map();

/** @param {Cpu} cpu @returns {Index} */
function indexOf(cpu) {
  if (!indexes.has(cpu)) {
    indexes.set(cpu, {
      byMnemonic: groupBy(cpu.forms, (form) => mnemonicOf(form.name)),
      isaWords: new Map(isaSetsOf(cpu).map((isa) => [isa, isaWords(isa)])),
      aliases: new Map(readTable('aliases').map((row) => [row.alias, row.name])),
    });
  }
  return indexes.get(cpu);
}

/** @param {Cpu} cpu @returns {string[]} */
function isaSetsOf(cpu) {
  return [...new Set(cpu.forms.map((form) => form.isa))].filter(Boolean);
}

/** Splits at `|`, ` or ` and `/`, and multiplies out `vp(add|sub)d`. @param {string} query @returns {string[]} */
function alternativesOf(query) {
  const [, before, group, after] = query.match(/^(.*?)\(([^()]*\|[^()]*)\)(.*)$/) ?? [];
  const all = group ? group.split('|').slice(0, 16).flatMap((choice) => alternativesOf(before + choice.trim() + after).slice(0, 16)) :
    query.split(/[|/]|(?<=\S)(?<!\block) or (?=\S)/);
  return all.map((text) => text.trim()).filter(Boolean);
}

/** @param {string} query @returns {string} in lower case, and spaced as names are */
function tidy(query) {
  // Manuals write `r/m64` and `xmm2/m128` for either.
  return query.toLowerCase().replace(/\br\/m(\d+)/g, '(r$1|m$1)').replace(/\b(\w+)\/(m\d+)/g, '($1|$2)')
    .replace(/\s*,\s*/g, ', ').replace(/\s+/g, ' ').replace(/(?<=mm|k\}) \{/g, '{').trim();
}

/** @param {string} word with `*` and `?` as wildcards @param {string} start @returns {RegExp} */
function wildcards(word, start = '') {
  return new RegExp(start + word.replace(/[^\w*?]/g, '\\$&').replace(/\*+/g, '.*').replaceAll('?', '.'), 'i');
}

/** Whether a text has every word of some alternative. @param {string} query @returns {function(string): boolean} */
function textFilter(query) {
  const choices = alternativesOf(tidy(query)).map((choice) => choice.split(' ').map((word) => wildcards(word)));
  return (text) => choices.length === 0 || choices.some((words) => words.every((word) => word.test(text)));
}

/** @param {string} word @param {Index} index @param {?Model} model @returns {function(Form): boolean} */
function wordFilter(word, index, model) {
  const inName = index.aliases.has(word) ? new RegExp(`\\b${index.aliases.get(word)}\\b`) : wildcards(word);
  const atStart = wildcards(word, '^');
  const isaWord = word.replace(/[-_.]/g, '');
  return (form) => {
    const entry = model?.entries.get(form.name);
    return inName.test(form.name) || form.ports?.toLowerCase().includes(word) || index.isaWords.get(form.isa)?.includes(isaWord) ||
      atStart.test(entry?.opcode ?? '') || (word.length > 5 && atStart.test(entry?.className ?? ''));
  };
}

/** @param {Instruction} instruction @param {Index} index @returns {Array<[Form, number]>} */
function formsOfInstruction(instruction, index) {
  /** @type {function(string): Array<[Form, number]>} */
  const distances = (mnemonic) => (index.byMnemonic.get(mnemonic) ?? []).map((form) => [form, distanceTo(instruction, form.name)]);
  return instruction.mnemonics.map((mnemonic) => distances(mnemonic).filter(([, distance]) => distance !== null))
    .find((found) => found.length > 0) ?? [];
}

/** @param {string} text one alternative @param {Subject} subject @returns {Array<[Form, number]>} */
function searchFor(text, {cpu, model}) {
  const index = indexOf(cpu);
  const unalias = (word) => index.aliases.get(word) ?? word;
  const words = text.split(' ');
  const mnemonics = words.map((word) => unalias(word.replace(',', '')));
  // No form has two mnemonics, so `add sub` asks for either.
  const isList = words.length > 1 && mnemonics.every((word) => index.byMnemonic.has(word)) &&
    !words.some((word) => [...index.isaWords.values()].flat().includes(word));
  const instructions = (isList ? mnemonics : [text]).map((spelling) => readInstruction(spelling, unalias));
  const found = instructions.flatMap((instruction) => formsOfInstruction(instruction, index));
  const filters = words.map((word) => wordFilter(word, index, model));
  for (const form of cpu.forms) {
    const isOpcode = words.length === 1 && model?.entries.get(form.name)?.opcode?.toLowerCase() === text;
    if (form.name === text || isOpcode) found.push([form, -1]);
    else if (filters.every((filter) => filter(form))) found.push([form, form.name.startsWith(text) ? NAMED : NAMED + 1]);
  }
  // Listings spell out operands that names leave out, so what fits no form gets those of its mnemonic.
  return found.length > 0 || words.length === 1 ? found :
    formsOfInstruction({...instructions[0], operands: [], shape: ''}, index).map(([form, distance]) => [form, WHOLE + distance]);
}

/** The forms that a query finds, the nearest first. @param {string} query @param {Subject} subject @returns {Map<Form, number>} */
function search(query, subject) {
  const alternatives = alternativesOf(tidy(query));
  if (alternatives.length === 0) return new Map(subject.cpu.forms.map((form) => [form, NAMED]));
  /** @type {Map<Form, number>} */
  const found = new Map();
  for (const [form, distance] of alternatives.flatMap((text) => searchFor(text, subject))) {
    found.set(form, Math.min(distance, found.get(form) ?? Infinity));
  }
  return new Map([...found].sort(([, a], [, b]) => a - b));
}

/** The forms that are as near as the nearest, if that is nearer than `limit`. @param {Map<Form, number>} found @param {number} limit @returns {Form[]} */
function nearest(found, limit) {
  const [least] = found.values();
  const bound = least < WHOLE ? WHOLE : limit;
  return least < limit ? [...found.keys()].filter((form) => found.get(form) < bound) : [];
}

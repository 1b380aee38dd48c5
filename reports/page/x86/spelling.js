// Reads an instruction as people spell it: a form's name, Intel or AT&T assembly, or a name of uops.info's.

/**
 * `operands` has a pattern for each operand of a form's name. `marks` are the masks, prefixes and the like that its name
 * must have, and `shape` is that of the address.
 * @typedef {{mnemonics: string[], operands: RegExp[], marks: string[], shape: string, needsEvex: boolean}} Instruction
 */

const FORM_PARTS = /^((?:\{evex\} |lock |rep[a-z]* )*)(\S*) ?(.*?)((?: \[.*\])?)$/;
const MARKS = /\{(?:evex|k|z|er|sae)\}|\b(?:lock|rep[a-z]*)(?= )/g;
const SUFFIX_BITS = {b: 8, w: 16, l: 32, q: 64};
const POINTER_BITS = {byte: 8, word: 16, dword: 32, qword: 64, tbyte: 80, xmmword: 128, ymmword: 256, zmmword: 512};
/** Compilers write a comparison's immediate into its mnemonic. */
const PREDICATE = /(?<=^v?p?cmp)(n?(eq|lt|le|ge|gt)|(un)?ord)(?=[ps][sdh]$|u?[bwdq]$)/;
const ATT_MNEMONICS = {cbtw: 'cbw', cwtl: 'cwde', cltq: 'cdqe', cwtd: 'cwd', cltd: 'cdq', cqto: 'cqo', movslq: 'movsxd'};

/** @type {Array<[RegExp, string]>} what an operand may be called in a form's name, besides what was typed */
const OPERAND_KINDS = [
  [/^(r[a-d]x|r[sd]i|r[sb]p|r[89]|r1[0-5])$/, 'r64'],
  [/^(e[a-d]x|e[sd]i|e[sb]p|r\d+d)$/, 'r32'],
  [/^([a-d]x|[sd]i|[sb]p|r\d+w)$/, 'r16'],
  [/^([a-d]l|[sd]il|[sb]pl|r\d+[bl])$/, 'r8'],
  [/^[a-d]h$/, 'r8h'],
  [/^([c-gs]s|seg)$/, 'sreg'],
  [/^([xyzt]?mm|k)\d+$/, '$1'],
  [/^st\(?(\d?)\)?$/, 'st|st$1|st0'],
  [/^i(\d+)$/, 'imm$1'],
  [/^(imm|rel)$/, '$1\\d+'],
  [/^m(em)?$/, 'm\\d+'],
  [/^(m\d+)(bcst|_1to\d+)$/, '$1bcst'],
  [/^(r\d+h?|m\d+|imm\d+|rel\d+|[xyzt]?mm|k|vsib_[xyz]mm|sreg)$/, '$1'],
];

/** @type {Array<[RegExp, string]>} what manuals call ISA sets that Zydis names otherwise */
const ISA_NICKNAMES = [[/^SSE4$/, 'sse41'], [/MMX/, 'mmx'], [/^AVX512.*_(128|256)$/, 'avx512vl'], [/^ADOX/, 'adx'], [/^(AVX)?AES$/, 'aesni'],
  [/^FMA$/, 'fma3']];

/** @param {string} text @returns {string} */
function literally(text) {
  return text.replace(/[^\w]/g, '\\$&');
}

/** @param {string} text an address in either syntax @returns {string} as in a form's name */
function addressShape(text) {
  const inside = text.replace(/^.*ptr|\{.*\}|[\s%]/g, '');
  const [, offset, base, index, scale] = inside.match(/^(.*)\((\w*),?(\w*),?(\d*)\)$/) ?? [];
  const terms = offset === undefined ? inside.replace(/^.*\[|\]/g, '').split(/(?=[-+])/) :
    [offset, base, index && `${index}*${scale || 1}`].filter(Boolean);
  const registers = terms.filter((term) => /^\+?(\d\*)?[re]([a-d]x|[sd]i|[sb]p|\d+d?)(\*\d)?$/.test(term));
  const number = terms.find((term) => !registers.includes(term));
  const isScaled = registers.some((term) => /\*[248]|[248]\*/.test(term));
  if (inside.includes('rip')) return 'rip+disp32';
  if (registers.length === 1 && isScaled) return 'index*scale+disp32';
  return ['base', registers.length > 1 && (isScaled ? 'index*scale' : 'index'),
    number && (Math.abs(Number(number.replace(/^[-+]/, ''))) < 128 ? 'disp8' : 'disp32')].filter(Boolean).join('+');
}

/** @param {string} text @returns {boolean} */
function isAddress(text) {
  return /\[|\((?!\d\))|\b[c-gs]s:/.test(text);
}

/** @param {string} text one operand @param {?number} suffixBits @returns {RegExp} */
function readOperand(text, suffixBits) {
  const bare = text.replace(/\{.*\}|[%$*]/g, '').trim();
  const value = /^-?(0x[\da-f]+|\d+)$/.test(bare) ? Math.abs(Number(bare.replace('-', ''))) : null;
  const kinds = OPERAND_KINDS.filter(([pattern]) => pattern.test(bare)).map(([pattern, kind]) => bare.replace(pattern, kind));
  if (isAddress(text)) {
    const bits = POINTER_BITS[bare.split(/[\s[]/)[0]] ?? suffixBits ?? '\\d+';
    kinds.push(/[xyz]mm\d/.test(bare) ? `vsib_${bare.match(/[xyz]mm(?=\d)/)}` : /1to|bcst/.test(text) ? 'm\\d+bcst' : `m|m${bits}`);
  } else if (value !== null) {
    kinds.push(value < 256 ? 'imm\\d+' : value < 2 ** 32 ? 'imm(16|32|64)' : 'imm64', 'rel\\d+');
  } else if (kinds.length === 0) {
    kinds.push(text.startsWith('$') ? 'imm\\d+' : 'rel\\d+');
  }
  return new RegExp(`^(${[literally(bare), ...kinds].join('|')})$`);
}

/** uops.info has `VADDPD_Z (ZMM, K, ZMM, ZMM)` and `ADD_LOCK_M32_I8`. @param {string} text @returns {string} as assembly */
function respellUopsName(text) {
  const [, head, list] = text.match(/^(\w+?)\s*(?:\(([a-z0-9][\w, ]*)\))?$/) ?? [];
  if (!head || (!list && !head.includes('_'))) return text;
  const [mnemonic, ...words] = head.split(/(?<!vsib)_(?!1to)/);
  const isOperand = (word) => OPERAND_KINDS.some(([pattern]) => pattern.test(word)) && word !== 'm';
  const operands = list?.split(',').map((operand) => operand.trim()) ?? words.filter(isOperand);
  if (mnemonic[0] === 'v' && operands[1] === 'k' && operands.length > 2) {
    operands.splice(0, 2, `${operands[0]}{k}${words.includes('z') ? '{z}' : ''}`);
  }
  if (mnemonic === 'lea' && operands.length === 1) operands.push('m');
  const parts = {b: 'base', r: 'rip', i: 'index', is: 'index*scale', d8: 'disp8', d32: 'disp32'};
  const shape = mnemonic === 'lea' ? words.filter((word) => Object.hasOwn(parts, word)).map((word) => parts[word]).join('+') : '';
  const marks = words.map((word) => (/^(evex|er|sae)$/.test(word) ? `{${word}} ` : /^(lock|rep)/.test(word) ? `${word} ` : ''));
  return `${marks.join('')}${mnemonic} ${operands.join(', ')}${shape && ` [${shape}]`}`;
}

/** @param {string} word @returns {string[]} what a name may have for it, the likeliest first */
function respellMnemonic(word) {
  const [, extension] = word.match(/^mov([sz])[bw][wlq]$/) ?? [];
  return [word, extension && `mov${extension}x`, Object.hasOwn(ATT_MNEMONICS, word) && ATT_MNEMONICS[word], word.replace(/[bwlq]$/, ''),
    word.replace(/(?<=^f.*)(ll|[st])$/, ''), word.replace(/(?<=^vcvt.*)[xyz]$/, ''), word.replace(PREDICATE, ''),
    word.replace(/(?<=pclmul)[hl]q[hl](?=qdq)/, ''), /^(movs|stos|lods|scas|cmps)$/.test(word) && `${word}q`].filter(Boolean);
}

/** @param {string} word an AT&T mnemonic @param {string} operands @returns {?number} the size of memory that it names */
function suffixBitsOf(word, operands) {
  const hasNoSize = /^(v|p[^ou]|f)|[sp][sd]$|^(sub|sbb|shl|sal|rol|rcl|i?mul|call|set.|cmov.)$/.test(word) || /mm\d/.test(operands);
  return hasNoSize ? null : SUFFIX_BITS[word.match(/^mov[sz]([bwl])[wlq]$/)?.[1] ?? word.at(-1)];
}

/** @param {string} text @returns {string[]} the operands, of which plain ones need no commas between them */
function splitOperands(text) {
  const isPlain = text.split(' ').every((word) => OPERAND_KINDS.some(([pattern]) => pattern.test(word)));
  return text.split(isPlain ? ' ' : /,(?![^(]*\))/).map((part) => part.trim()).filter(Boolean);
}

/** @param {string} typed in lower case, perhaps a line of objdump's @param {function(string): string} unalias @returns {Instruction} */
function readInstruction(typed, unalias) {
  const text = respellUopsName(typed.replace(/^[\da-f]+: ([\da-f]{2} )*|[#;<].*/g, '').trim()).replace(/\{%?k\d\}/, '{k}')
    .replace(/\{r[nduz]-sae\}/, '{er}').replace(/^rep\w*/, unalias);
  const [, word, rest] = text.replace(MARKS, '').trim().match(/^([^\s%$[(]*)\s*(.*)$/);
  const [, bracket] = rest.match(/\b(?:m\d*|(?:r|rel|imm)\d+|\w+bcst) \[([a-z+*\d]*)\]$/) ?? [];
  const operands = splitOperands(bracket ? rest.replace(/ \[[^[]*$/, '') : rest)
    .map((operand) => (word.startsWith('movabs') && /^\$?-?\d/.test(operand) ? 'imm64' : operand));
  const isAtt = /[%$]/.test(text);
  if (isAtt) operands.reverse();
  const address = operands.find(isAddress);
  return {
    mnemonics: [...new Set(respellMnemonic(word).map(unalias))],
    operands: operands.map((operand) => readOperand(operand, isAtt ? suffixBitsOf(word, rest) : null)),
    marks: text.match(MARKS) ?? [],
    shape: bracket ?? (address ? addressShape(address) : ''),
    needsEvex: /mm(1[6-9]|[23]\d)/.test(rest),
  };
}

/** @param {string} name of a form @returns {string} */
function mnemonicOf(name) {
  return name.match(FORM_PARTS)?.[2] ?? '';
}

/**
 * How far a form of the instruction's mnemonic is from it: below 1 if it has just those operands, the likeliest least.
 * @param {Instruction} instruction @param {string} name @returns {?number} null if it is another instruction
 */
function distanceTo({operands, marks, shape, needsEvex}, name) {
  const [, , , list, bracket] = name.match(FORM_PARTS);
  const own = list.replace(MARKS, '').split(', ').filter(Boolean);
  const ownMarks = name.match(MARKS) ?? [];
  if (operands.length > own.length || !operands.every((pattern, i) => pattern.test(own[i])) ||
    !marks.every((mark) => ownMarks.some((other) => other === mark))) return null;
  const immediateBits = Number(list.match(/(?:imm|rel)(\d+)/)?.[1] ?? 0);
  const hasShape = bracket === ` [${shape}]`;
  const isAbsolute = /^mov (([re]?ax|al), m|m\d+, ([re]?ax|al)$)/.test(name);
  const isWantedEvex = needsEvex && name.startsWith('{evex}');
  const moreMarks = ownMarks.length - marks.length - Number(isWantedEvex);
  const isOther = operands.length < own.length || moreMarks > 0 || (shape && (isAbsolute || (/base|index|rip/.test(bracket) && !hasShape)));
  return Number(Boolean(isOther)) + (hasShape ? 0 : bracket ? 0.2 : 0.1) + immediateBits / 1000 + 0.1 * moreMarks +
    (isWantedEvex ? 0 : 0.05);
}

/** Least for the forms that compilers use most. @param {string} name @returns {number} */
function obscurity(name) {
  const isEveryday = /^(v|add|sub|mov|cmp|imul|sh[lr] |lea|j|cmov|p(ush|op))/.test(name) && /r32|r64|[xy]mm|rel/.test(name);
  return mnemonicOf(name).length + name.length / 100 + (isEveryday ? 0 : 100);
}

/**
 * The names under which an ISA set is listed: its own, that without a width, and its family's.
 * @param {string} isa @returns {string[]}
 */
function isaFamilies(isa) {
  const plain = isa.replace(/_(\d+N?|SCALAR|KOP)$/, '');
  return [...new Set([isa, plain, isa.match(/^(AVX512|AVX2|SSE4|SSSE3|SSE2|BMI|AMX)/)?.[0] ?? isa])];
}

/** @param {string} isa @returns {string[]} what a search may call it, in lower case and without punctuation */
function isaWords(isa) {
  const families = isaFamilies(isa);
  const others = ISA_NICKNAMES.filter(([pattern]) => pattern.test(isa)).map(([, name]) => name);
  return [...families, ...families.at(1)?.split('_').slice(1) ?? [], ...others]
    .map((name) => name.toLowerCase().replaceAll('_', '')).filter((name) => /[a-z]/.test(name));
}

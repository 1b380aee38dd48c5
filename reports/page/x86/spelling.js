// Reads an instruction as people spell it: a form's name, Intel or AT&T assembly, or a name of uops.info's.

/**
 * `operands` has a pattern for each operand of a form's name. `marks` are the masks, prefixes and the like that its name
 * must have, and `shape` is that of the address.
 * @typedef {{mnemonics: string[], operands: RegExp[], marks: string[], shape: string}} Instruction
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
  return /\[|\((?!\d\))/.test(text);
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
  const marks = words.map((word) => (/^(evex|er|sae)$/.test(word) ? `{${word}} ` : /^(lock|rep)/.test(word) ? `${word} ` : ''));
  return `${marks.join('')}${mnemonic} ${operands.join(', ')}`;
}

/** @param {string} typed in lower case @param {function(string): string} unalias @returns {Instruction} */
function readInstruction(typed, unalias) {
  const text = respellUopsName(typed.replace(/[#;].*/, '').trim()).replace(/\{%?k\d\}/, '{k}').replace(/\{r[nduz]-sae\}/, '{er}')
    .replace(/^rep\w*/, unalias);
  const [, word, rest] = text.replace(MARKS, '').trim().match(/^([^\s%$[(]*)\s*(.*)$/);
  const [, bracket] = rest.match(/\b(?:m\d*|(?:r|rel|imm)\d+|\w+bcst) \[([a-z+*\d]*)\]$/) ?? [];
  const operands = (bracket ? rest.replace(/ \[[^[]*$/, '') : rest).split(/,(?![^(]*\))/).map((part) => part.trim()).filter(Boolean);
  const isAtt = /[%$]/.test(text);
  if (isAtt) operands.reverse();
  const [, extension, from] = word.match(/^mov([sz])([bw])[wlq]$/) ?? [];
  // These end in a letter that is no size.
  const suffix = /^(v|p[^ou]|f)|[sp][sd]$|^(sub|sbb|shl|sal|rol|rcl|i?mul|call|set.|cmov.)$/.test(word) || /mm\d/.test(rest) ? '' : word.at(-1);
  const hasSuffix = Object.hasOwn(SUFFIX_BITS, suffix);
  const memoryBits = isAtt && hasSuffix ? SUFFIX_BITS[word === 'movslq' ? 'l' : from ?? suffix] : null;
  const address = operands.find(isAddress);
  return {
    mnemonics: [word, extension ? `mov${extension}x` : Object.hasOwn(ATT_MNEMONICS, word) && ATT_MNEMONICS[word],
      hasSuffix && word.slice(0, -1), word.replace(PREDICATE, '')].filter(Boolean).map(unalias),
    operands: operands.map((operand) => readOperand(operand, memoryBits)),
    marks: text.match(MARKS) ?? [],
    shape: bracket ?? (address ? addressShape(address) : ''),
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
function distanceTo({operands, marks, shape}, name) {
  const [, , , list, bracket] = name.match(FORM_PARTS);
  const own = list.replace(MARKS, '').split(', ').filter(Boolean);
  const ownMarks = name.match(MARKS) ?? [];
  if (operands.length > own.length || !operands.every((pattern, i) => pattern.test(own[i])) ||
    !marks.every((mark) => ownMarks.some((other) => other === mark))) return null;
  const immediateBits = Number(list.match(/(?:imm|rel)(\d+)/)?.[1] ?? 0);
  const hasShape = bracket === ` [${shape}]`;
  const isOther = operands.length < own.length || ownMarks.length > marks.length || (/base|index|rip/.test(bracket) && shape && !hasShape);
  return Number(Boolean(isOther)) + (hasShape ? 0 : bracket ? 0.2 : 0.1) + immediateBits / 1000 + 0.1 * (ownMarks.length - marks.length);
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
  return [...families, ...families.at(1)?.split('_').slice(1) ?? [], isa === 'SSE4' ? 'sse41' : '', isa.includes('MMX') ? 'mmx' : '']
    .map((name) => name.toLowerCase().replaceAll('_', '')).filter((name) => /[a-z]/.test(name));
}

// Reads the tables that reports/page/tables.c wrote, and links their rows.

/** @typedef {{id: number, uarch: string, name: string, microcode: ?string, host: ?string,
 *   kernel: ?string, hypervisor: ?string, meter: string, date: string, forms: Form[],
 *   ports: string[], models: Model[]}} Cpu */
/** @typedef {{id: number, cpu: number, run: number, name: string, isa: ?string, status: string,
 *   latencyMin: ?number, latencyMax: ?number, throughput: ?number, uops: ?number, ports: ?string,
 *   note: ?string, assembly: ?string, encoding: ?string, isSnippet: number,
 *   pressure: Map<string, number>}} Form */
/** @typedef {{form: number, source: string, destination: string, data: string, cycles: ?number,
 *   isBound: number, quality: ?string, reason: ?string, job: ?number}} Pair */
/** @typedef {{id: number, copies: number, code: (string|number)[], samples: number[]}} Job */
/** @typedef {{metric: string, measured: number|string, modelled: ?(number|string), verdict: string,
 *   detail: ?string, reason: ?string}} Verdict */
/** @typedef {{id: number, form: string, opcode: ?string, class: ?number, className: string,
 *   latency: ?number, problem: ?string, verdicts: Object<string, Verdict>}} Entry */
/** @typedef {{rank: number, class: number, metric: string, differing: number, agreeing: number,
 *   advice: string, entry: Entry}} Finding */
/** @typedef {{id: number, label: string, mcpu: string, version: string,
 *   entries: Map<string, Entry>, findings: Finding[]}} Model */

const METRICS = ['latency', 'throughput', 'uops', 'ports'];
const VERDICTS = ['agrees', 'differs', 'uncertain', 'unmodelled'];
const raw = JSON.parse(document.getElementById('data').textContent);

/** @param {*} cell */
function decode(cell) {
  if (typeof cell === 'string') return raw.texts[Number(cell)];
  return Array.isArray(cell) ? cell.map(decode) : cell;
}

/** @param {string} table @param {Array} cells @returns {*} */
function recordOf(table, cells) {
  const record = {};
  raw[table][0].forEach((column, i) => { record[column] = decode(cells[i]); });
  return record;
}

/** @param {string} table @returns {Array} */
function readTable(table) {
  return raw[table].slice(1).map((cells) => recordOf(table, cells));
}

/** @template T @param {T[]} items @param {function(T): *} keyOf @returns {Map<*, T[]>} */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const indexes = new Map();

/**
 * The rows whose first column is `key`. The large tables are decoded only as they are looked at.
 * @param {string} table @param {?number} key @returns {Array}
 */
function rowsOf(table, key) {
  if (!indexes.has(table)) indexes.set(table, groupBy(raw[table].slice(1), (cells) => cells[0]));
  return (indexes.get(table).get(key) ?? []).map((cells) => recordOf(table, cells));
}

/** @param {*} model @param {Map<number, string>} classes @param {Array} modelled @returns {Model} */
function linkModel(model, classes, modelled) {
  const byId = new Map();
  for (const entry of modelled) {
    entry.className = classes.get(entry.class) ?? '';
    entry.verdicts = {};
    for (const verdict of rowsOf('verdicts', entry.id)) entry.verdicts[verdict.metric] = verdict;
    byId.set(entry.id, entry);
  }
  model.entries = new Map(modelled.map((entry) => [entry.form, entry]));
  model.findings = rowsOf('findings', model.id).map((row) => ({...row, entry: byId.get(row.example)}));
  return model;
}

/** @returns {Cpu[]} */
function readCpus() {
  const forms = groupBy(readTable('forms'), (form) => form.cpu);
  const classes = new Map(readTable('classes').map((row) => [row.id, row.name]));
  const modelled = groupBy(readTable('modelled'), (entry) => entry.model);
  const models = groupBy(readTable('models'), (model) => model.cpu);
  return readTable('cpus').map((cpu) => {
    const ports = new Set();
    cpu.forms = forms.get(cpu.id).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const form of cpu.forms) {
      form.pressure = new Map(rowsOf('pressure', form.id).map((row) => [row.port, row.uops]));
      for (const port of form.pressure.keys()) ports.add(port);
    }
    cpu.ports = [...ports].sort();
    cpu.models = (models.get(cpu.id) ?? [])
      .map((model) => linkModel(model, classes, modelled.get(model.id) ?? []));
    return cpu;
  });
}

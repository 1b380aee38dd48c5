// The types of the page's tables, and the links between their rows.

/** @typedef {{id: number, uarch: string, name: string, microcode: ?string, host: ?string,
 *   kernel: ?string, hypervisor: ?string, meter: string, date: string, checkError: ?number,
 *   forms: Form[], facts: Fact[], ports: string[], models: Model[]}} Cpu */
/** @typedef {{id: number, cpu: number, run: number, name: string, isa: ?string, status: string,
 *   latencyMin: ?number, latencyMax: ?number, throughput: ?number, uops: ?number, uopsBound: ?string, ports: ?string,
 *   latencyStatus: ?string, throughputStatus: ?string, portsStatus: ?string,
 *   latencyReason: ?string, throughputReason: ?string, portsReason: ?string,
 *   note: ?string, assembly: ?string, encoding: ?string, isSnippet: number,
 *   pressure: Map<string, number>}} Form */
/** @typedef {{form: number, source: string, destination: string, data: string, cycles: ?number,
 *   isBound: number, isOfMemory: number, quality: ?string, reason: ?string, job: ?number}} Pair */
/** @typedef {{form: number, data: string, cycles: ?number, quality: ?string, reason: ?string, job: ?number}} Throughput */
/** @typedef {{id: number, copies: number, code: string, samples: ?string}} Job */
/** @typedef {{metric: string, measured: number|string, modelled: ?(number|string), verdict: string,
 *   detail: ?string, reason: ?string, condition: ?string, ranks?: number[]}} Verdict */
/** @typedef {{id: number, form: string, opcode: ?string, class: ?number, className: string,
 *   latency: ?number, problem: ?string, verdicts: Object<string, Verdict>}} Entry */
/** @typedef {{rank: number, class: ?number, metric: string, score: ?number, differing: number,
 *   agreeing: number, advice: string, cause: string, file: ?string, condition: ?string,
 *   classes: number, entry?: Entry, members: Array<{entry: Entry, metric: string}>}} Finding */
/** @typedef {{rank: number, issue: string, records: string}} Evidence */
/** @typedef {{id: number, run: number, label: string, mcpu: string, version: string, usage: ?string, note: ?string,
 *   entries: Map<string, Entry>, findings: Finding[]}} Model */

const METRICS = ['latency', 'throughput', 'uops', 'ports'];
const BEHAVIOURS = ['idiom', 'elimination', 'false-dependency'];
const VERDICTS = ['agrees', 'differs', 'uncertain', 'unmodelled'];

/** @param {*} model @param {Map<number, string>} classes @param {Array} modelled @param {Array} verdicts @returns {Model} */
function linkModel(model, classes, modelled, verdicts) {
  const byId = new Map();
  for (const entry of modelled) {
    entry.className = classes.get(entry.class) ?? '';
    entry.verdicts = {};
    byId.set(entry.id, entry);
  }
  for (const verdict of verdicts) {
    const entry = byId.get(verdict.entry);
    if (entry) entry.verdicts[verdict.metric] = verdict;
  }
  model.entries = new Map(modelled.map((entry) => [entry.form, entry]));
  model.findings = rowsOf('findings', model.id).map((row) => Object.assign(row, {entry: byId.get(row.example), members: []}));
  for (const {entry, metric, rank} of rowsOf('members', model.id)) {
    model.findings[rank - 1].members.push({entry: byId.get(entry), metric});
    (byId.get(entry).verdicts[metric].ranks ??= []).push(rank);
  }
  return model;
}

/** @param {?Model} model @param {Form} form @param {string} metric @returns {?Verdict} */
function verdictOf(model, form, metric) {
  return model?.entries.get(form.name)?.verdicts[metric];
}

/** Gives the forms their `pressure` and the CPU its `ports`, which only the heat map needs. @param {Cpu} cpu */
function linkPressure(cpu) {
  if (cpu.ports) return;
  const pressures = new Map();
  for (const [ids, rows] of groupBy(readTable('pressure'), (row) => row.forms)) {
    const pressure = new Map(rows.map((row) => [row.port, row.uops]));
    for (const id of ids.split(',')) pressures.set(Number(id), pressure);
  }
  for (const form of cpu.forms) form.pressure = pressures.get(form.id) ?? new Map();
  cpu.ports = [...new Set(cpu.forms.flatMap((form) => [...form.pressure.keys()]))].sort();
}

/** @returns {Cpu[]} */
function readCpus() {
  const forms = groupBy(readTable('forms'), (form) => form.cpu);
  const classes = new Map(readTable('classes').map((row) => [row.id, row.name]));
  const modelled = groupBy(readTable('modelled'), (entry) => entry.model);
  const models = groupBy(readTable('models'), (model) => model.cpu);
  const verdicts = readTable('verdicts');
  return readTable('cpus').map((cpu) => {
    cpu.forms = (forms.get(cpu.id) ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
    const curves = groupBy(rowsOf('curves', cpu.id), (point) => point.fact);
    cpu.facts = rowsOf('facts', cpu.id).map((fact) => Object.assign(fact, {points: curves.get(fact.name) ?? []}));
    cpu.models = (models.get(cpu.id) ?? [])
      .map((model) => linkModel(model, classes, modelled.get(model.id) ?? [], verdicts));
    return cpu;
  });
}

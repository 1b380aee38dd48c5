// The views: which forms the filters let through, and the columns and rows of each.

/** @typedef {{cpu: Cpu, model: ?Model, baseline: ?Model}} Subject */

/** Whether a model fixed or broke a form. @param {Form} form @param {Subject} subject @returns {?string} */
function changeOf(form, subject) {
  const changes = (state.metric ? [state.metric] : METRICS).map((metric) => {
    const [before, after] = [subject.baseline, subject.model]
      .map((model) => model.entries.get(form.name)?.verdicts[metric]?.verdict);
    if (before === 'differs' && after === 'agrees') return 'fixed';
    return before && before !== 'differs' && after === 'differs' ? 'broken' : null;
  });
  return ['broken', 'fixed'].find((change) => changes.includes(change)) ?? null;
}

/** Every word must be found; `*` and `?` are wildcards. @param {Subject} subject @returns {function(Form): boolean} */
function queryFilter({model}) {
  const words = state.query.toLowerCase().replaceAll(',', ', ').split(/\s+/).filter(Boolean);
  const tests = words.map((word) => {
    if (word.startsWith('class:')) return (form, entry) => String(entry?.class) === word.slice(6);
    const source = word.replace(/[^\w*?]/g, '\\$&').replace(/\*+/g, '.*').replaceAll('?', '.');
    const anywhere = new RegExp(source, 'i');
    const atStart = new RegExp(`^${source}`, 'i');
    return (form, entry) => anywhere.test(form.name) || form.ports?.toLowerCase().includes(word) ||
      atStart.test(entry?.opcode ?? '') || (word.length > 5 && atStart.test(entry?.className ?? ''));
  });
  return (form) => tests.every((test) => test(form, model?.entries.get(form.name)));
}

/** Names that start with the search come first. @param {Subject} subject @returns {Form[]} */
function filteredForms(subject) {
  const hasVerdict = (form) => (state.metric ? [state.metric] : METRICS)
    .some((metric) => subject.model.entries.get(form.name)?.verdicts[metric]?.verdict === state.verdict);
  const isOfForms = state.tab === 'forms';
  const matchesQuery = queryFilter(subject);
  const forms = subject.cpu.forms.filter((form) => (!state.isa || form.isa === state.isa) &&
    (state.status === 'all' || (state.status ? form.status === state.status : form.status !== 'skipped')) &&
    (!isOfForms || !subject.model || !state.verdict || hasVerdict(form)) &&
    (!isOfForms || !subject.baseline || changeOf(form, subject)) && matchesQuery(form));
  const start = state.query.trim().toLowerCase();
  const groups = groupBy(forms, (form) => (form.name.startsWith(start) ? 0 : 1));
  return [groups.get(0) ?? [], groups.get(1) ?? []].flat();
}

/** @type {Column} */
const FORM_COLUMN = {title: 'form', width: 'minmax(180px, 3fr)', kind: 'name', value: (form) => form.name};

/** @param {Subject} subject @param {Form[]} forms */
function formsView(subject, forms) {
  const resultOf = (form, metric) => subject.model?.entries.get(form.name)?.verdicts[metric];
  const tone = (metric) => (form) => (resultOf(form, metric)?.verdict === 'differs' ? 'differs' : null);
  const modelled = (metric, title) => subject.model && {title, width: '76px', kind: 'number',
    value: (form) => resultOf(form, metric)?.modelled, tone: (form) => resultOf(form, metric)?.verdict};
  // A figure that is not ok has the colour of its own status, and shows the reason when pointed at.
  const judged = (name, column) => ({...column, hint: (form) => form[`${name}Reason`],
    tone: (form) => (form[`${name}Status`] === 'ok' ? column.tone?.(form) : form[`${name}Status`])});
  const status = (form) => (subject.baseline ? changeOf(form, subject) : form.status);
  return {noun: 'form', rows: forms, columns: [
    FORM_COLUMN,
    {title: 'ISA set', width: 'minmax(70px, 1fr)', value: (form) => form.isa},
    judged('latency', {title: 'latency', width: '108px', kind: 'number', value: (form) => form.latencyMax, text: latencyRange}),
    modelled('latency', 'LLVM lat'),
    judged('throughput', {title: 'throughput', width: '96px', kind: 'number', value: (form) => form.throughput}),
    modelled('throughput', 'LLVM tp'),
    judged('ports', {title: 'uops', width: '56px', kind: 'number', value: (form) => form.uops, tone: tone('uops')}),
    judged('ports', {title: 'ports', width: 'minmax(90px, 2fr)', kind: 'name', value: (form) => form.ports, tone: tone('ports')}),
    {title: subject.baseline ? 'change' : 'status', width: '70px', value: status, tone: status},
  ].filter(Boolean)};
}

/** A core fact has no forms, so any filter hides it. @param {Subject} subject @param {Form[]} forms */
function findingsView({model}, forms) {
  const names = new Set(forms.map((form) => form.name));
  const isShown = (finding) => (finding.entry ?
    finding.members.some(({entry, metric}) => names.has(entry.form) && [metric, ''].includes(state.metric)) :
    !state.query && !state.metric && !state.isa);
  const whole = (title, width, key) => ({title, width, kind: 'number', value: (row) => row[key], text: (row) => String(row[key])});
  return {
    noun: 'finding',
    rows: model.findings.filter(isShown),
    columns: [
      whole('rank', '52px', 'rank'),
      {title: 'cost', width: '60px', kind: 'number', value: (row) => row.score, text: (row) => row.score?.toFixed(3) ?? '',
        hint: () => `Cycles of error for 100 instructions of ${model.usage}`},
      {title: 'cause', width: 'minmax(240px, 6fr)', value: (row) => row.cause.replace(/^The model /, '').replaceAll('`', '')},
      {title: 'file', width: 'minmax(110px, 2fr)', kind: 'name', value: (row) => row.file},
      whole('forms', '58px', 'differing'),
    ],
  };
}

/** @param {Subject} subject @param {Form[]} forms */
function portsView({cpu}, forms) {
  linkPressure(cpu);
  const withPorts = forms.filter((form) => form.pressure.size > 0);
  const patterns = groupBy(withPorts, (form) => form.ports);
  const plainest = (group) => group.reduce((best, form) => (form.name.length < best.name.length ? form : best));
  const heat = (port) => ({
    title: port, width: 'minmax(34px, 52px)', kind: 'heat', value: (form) => form.pressure.get(port),
    text: (form) => (form.pressure.has(port) ? String(Number(form.pressure.get(port).toPrecision(2))).replace(/^0/, '') : ''),
    style: (form) => (form.pressure.has(port) ?
      `background: rgb(var(--heat) / ${Math.min(0.7, 0.08 + 0.42 * form.pressure.get(port))})` : null),
  });
  const size = (form) => patterns.get(form.ports).length;
  if (state.grouping) return {noun: 'form', rows: withPorts, columns: [FORM_COLUMN, ...cpu.ports.map(heat)]};
  return {
    noun: 'pattern',
    rows: [...patterns.values()].sort((a, b) => b.length - a.length).map(plainest),
    columns: [
      {...FORM_COLUMN, title: 'example', width: 'minmax(170px, 3fr)'},
      {title: 'forms', width: '58px', kind: 'number', value: size, text: (form) => String(size(form))},
      ...cpu.ports.map(heat),
    ],
  };
}

const VIEWS = {
  forms: {title: 'Forms', build: formsView, exists: (subject) => subject.cpu.forms.length > 0},
  findings: {title: 'LLVM findings', build: findingsView, exists: (subject) => subject.model},
  ports: {title: 'Port heat map', build: portsView, exists: (subject) => subject.cpu.forms.some((form) => form.ports)},
  core: {title: 'Core', build: coreView, exists: ({cpu}) => cpu.facts.length + rowsOf('instruments', cpu.id).length > 0},
};

// The views: the rows and columns of each, and what its panel shows.

/**
 * `choiceOf` gives the changes that choose a row. `panel` takes the rows as sorted, and gives the one to mark and
 * what to say of it. `forms` are those that the plots show.
 * @typedef {{noun: string, rows: Array, columns: Column[], legend: Child, forms?: Form[],
 *   choiceOf: function(*): Changes, panel: function(Array): [*, Child]}} View
 */

/** @type {Column} */
const FORM_COLUMN = {title: 'form', width: 190, grows: 3, kind: 'name', value: (form) => form.name};

/** @param {...Child} text @returns {HTMLElement} */
function absence(...text) {
  return make('p', {class: 'uncertain'}, text);
}

/**
 * The panel for the form that the address names, or else the first row.
 * @param {Subject} subject @param {Form[]} rows @param {?Model} [baseline] @returns {[?Form, Child]}
 */
function formPanel({cpu, model}, rows, baseline) {
  const form = state.form ? cpu.forms.find((other) => other.name === state.form) : rows[0];
  if (!form) {
    return [null, state.form && absence(`This CPU has no form “${state.form}”. `,
      link('Search for it', {...NO_FILTERS, query: state.form, form: ''}))];
  }
  return [form, [!rows.includes(form) && absence('This view has no row for it. ', link('Show it among all forms', toForm(form))),
    baseline && changeSection(form, model, baseline), formDetail(form, model)]];
}

/** @param {Subject} subject @param {Map<Form, number>} found @param {Filters} filters @returns {View} */
function formsView(subject, found, filters) {
  const {model} = subject;
  /** @type {function(string, string): Column} */
  const modelled = (metric, title) => model && {title, width: 76, kind: 'number', spare: 3,
    about: `The model's ${metric}, in cycles`, value: (form) => verdictOf(model, form, metric)?.modelled,
    tone: (form) => verdictOf(model, form, metric)?.verdict,
    hint: (form) => model.entries.get(form.name)?.problem ?? verdictOf(model, form, metric)?.reason};
  /** @type {function(string, string, Partial<Column>): Column} */
  const measured = (name, key, column) => ({title: name, width: 0, kind: 'number', value: (form) => form[key], ...column,
    text: (form) => readingOf(form, name).text ?? '?', hint: (form) => readingOf(form, name).reason,
    tone: (form) => {
      const {status} = readingOf(form, name);
      const differs = ['uops', 'ports'].includes(name) && verdictOf(model, form, name)?.verdict === 'differs';
      return status !== 'ok' ? status : differs ? 'disputed' : null;
    }});
  const status = (form) => (filters.baseline ? changeOf(form, subject, filters) : form.status);
  return {
    noun: 'form',
    rows: applyFilters([...found.keys()], subject, filters),
    columns: [
      FORM_COLUMN,
      {title: 'ISA set', width: 66, grows: 1, spare: 4, value: (form) => form.isa},
      measured('latency', 'latencyMax', {width: 108, about: `Cycles, over the pairs of operands. ${LEFT_OUT_OF_RANGE}`}),
      modelled('latency', 'LLVM lat'),
      measured('throughput', 'throughput', {width: 98, about: 'Cycles for each instruction'}),
      modelled('throughput', 'LLVM tp'),
      measured('uops', 'uops', {width: 52, spare: 1, about: 'Dispatch slots'}),
      measured('ports', 'ports', {width: 130, grows: 3, kind: 'name wraps', about: 'Uops, and the ports that each can use'}),
      {title: filters.baseline ? 'change' : 'status', width: 70, spare: filters.baseline ? 0 : 2, value: status, tone: status,
        hint: whyStatus},
    ].filter(Boolean),
    legend: [make('span', {}, 'Latency and throughput are in cycles. Choose a row for the reason behind a ? or a colour.'),
      swatch('unstable', model ? 'unstable, or uncertain' : 'unstable'),
      swatch('failed', model ? 'failed, or LLVM is wrong' : 'failed'),
      model && [swatch('agrees', 'LLVM agrees'), make('span', {class: 'disputed'}, 'LLVM has others')],
      Boolean(filters.baseline) && [swatch('fixed', 'fixed: only the baseline is wrong'), swatch('broken', 'broken: only this model is')]],
    choiceOf: (form) => ({form: form.name}),
    panel: (rows) => formPanel(subject, rows, baselineOf(subject, filters)),
  };
}

/**
 * A search finds a finding by its forms or by its words. One for a whole instruction is for that alone.
 * @param {Subject} subject @param {Map<Form, number>} found @param {Filters} filters @returns {View}
 */
function findingsView(subject, found, filters) {
  const {model} = subject;
  const wanted = /\S[ _]\S/.test(state.query) ? nearest(found, WHOLE) : [];
  const forms = applyFilters(wanted.length > 0 ? wanted : [...found.keys()], subject, filters);
  const names = new Set(forms.map((form) => form.name));
  const hasWords = !filters.metric && !filters.isa && nearest(found, NAMED).length === 0 ? textFilter(state.query) : () => false;
  const isShown = (finding) => finding.members.some(({entry, metric}) => names.has(entry.form) && [metric, ''].includes(filters.metric)) ||
    hasWords(`${finding.cause} ${finding.file}`);
  const cost = `Cycles of error in 100 instructions of ${model.usage ?? 'real code'}`;
  return {
    noun: 'finding',
    rows: model.findings.filter(isShown),
    forms,
    columns: [
      {title: 'rank', width: 50, kind: 'number', value: (row) => row.rank, text: (row) => String(row.rank)},
      {title: 'cause', width: 230, grows: 6, kind: 'sentence', value: (row) => row.cause.replaceAll('`', '')},
      {title: 'cost', width: 58, kind: 'number', spare: 1, about: cost, value: (row) => row.score,
        text: (row) => row.score?.toFixed(3) ?? '–', hint: (row) => (row.score == null ? 'The size of a buffer has no cost' : cost)},
      {title: 'forms', width: 62, kind: 'number', spare: 2, value: (row) => row.differing, text: (row) => String(row.differing || '–')},
      {title: 'file', width: 180, kind: 'name', spare: 3, value: (row) => row.file},
    ],
    legend: make('span', {}, `Cost: ${cost.replace('C', 'c')}.`),
    choiceOf: (finding) => ({finding: finding.rank}),
    panel: (rows) => {
      const finding = state.finding ? model.findings.find((other) => String(other.rank) === state.finding) : rows[0];
      return [finding, finding ? findingDetail(finding, model) :
        state.finding && absence(`${model.label} has no finding ${state.finding}.`)];
    },
  };
}

/** @param {number} uops @returns {string} */
function heatStyle(uops) {
  return `background: rgb(var(--heat) / ${Math.min(0.7, 0.08 + 0.42 * uops)})`;
}

/** @param {Form[]} forms of one pattern @returns {Child[]} */
function patternDetail(forms) {
  return [make('h2', {}, forms[0].ports),
    make('p', {}, link(`List ${counted(forms.length, 'form')} with their figures`, toGroup(`ports:${forms[0].ports}`))),
    make('div', {class: 'links name'}, forms.map((form) => link(form.name, toForm(form))))];
}

/** @param {Subject} subject @param {Map<Form, number>} found @param {Filters} filters @returns {View} */
function portsView(subject, found, filters) {
  linkPressure(subject.cpu);
  const forms = applyFilters([...found.keys()], subject, filters).filter((form) => form.pressure.size > 0);
  const patterns = groupBy(forms, (form) => form.ports);
  const plainest = (group) => (state.query ? group[0] : group.reduce((best, form) => (obscurity(form.name) < obscurity(best.name) ? form : best)));
  /** @type {Column[]} */
  const heats = subject.cpu.ports.map((port) => ({
    title: port, width: 32, grows: 1, kind: 'heat', value: (form) => form.pressure.get(port),
    text: (form) => (form.pressure.has(port) ? String(Number(form.pressure.get(port).toPrecision(2))).replace(/^0/, '') : ''),
    style: (form) => (form.pressure.has(port) ? heatStyle(form.pressure.get(port)) : null),
  }));
  const common = {
    legend: [make('span', {}, 'Uops that one instruction gives each port, on average:'),
      [0.1, 0.25, 0.5, 1, 1.5].map((uops) => make('span', {class: 'heat', style: heatStyle(uops)}, uops, uops > 1 && ' or more'))],
    choiceOf: (form) => ({form: form.name}),
  };
  const first = {...FORM_COLUMN, width: 160, grows: 6};
  if (filters.grouping) {
    return {...common, noun: 'form', rows: forms, columns: [first, ...heats], panel: (rows) => formPanel(subject, rows)};
  }
  const size = (form) => patterns.get(form.ports).length;
  return {
    ...common,
    noun: 'pattern',
    rows: [...patterns.values()].sort((a, b) => (state.query ? 0 : b.length - a.length)).map(plainest),
    columns: [{...first, title: 'example', hint: (form) => form.ports},
      {title: 'forms', width: 62, kind: 'number', spare: 1, value: size, text: (form) => String(size(form))}, ...heats],
    panel: (rows) => {
      const chosen = state.form ? forms.find((form) => form.name === state.form) : rows[0];
      return chosen ? [rows.find((row) => row.ports === chosen.ports), patternDetail(patterns.get(chosen.ports))] :
        formPanel(subject, []);
    },
  };
}

/** @type {Object<string, {title: string, build: function(Subject, Map<Form, number>, Filters): View, exists: function(Subject): *}>} */
const VIEWS = {
  forms: {title: 'Forms', build: formsView, exists: (subject) => subject.cpu.forms.length > 0},
  findings: {title: 'LLVM findings', build: findingsView, exists: (subject) => subject.model},
  ports: {title: 'Port heat map', build: portsView, exists: (subject) => subject.cpu.forms.some((form) => form.ports)},
  core: {title: 'Core', build: coreView, exists: ({cpu}) => cpu.facts.length + rowsOf('instruments', cpu.id).length > 0},
};

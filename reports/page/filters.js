// The controls that narrow a view. One that is not shown, or has no such option, does nothing.

/** @typedef {{cpu: Cpu, model: ?Model}} Subject */
/** @typedef {Object<string, string>} Filters the value of each control that is shown */
/**
 * The first option is the default, and `neutral` the one that lets everything through, if that is another.
 * @typedef {{tabs: string[], neutral?: string, options: function(Subject): Array<[string, string]>}} Control
 */

/** @param {string} title @param {string[]} names @returns {Array<[string, string]>} */
function anyOr(title, names) {
  return ['', ...names].map((name) => [name, name || title]);
}

/** A control is shown on its tabs, if it has more than one option. @type {Object<string, Control>} */
const CONTROLS = {
  isa: {tabs: ['forms', 'findings', 'ports'],
    options: ({cpu}) => anyOr('Any ISA set', [...new Set(isaSetsOf(cpu).flatMap(isaFamilies))].sort())},
  status: {tabs: ['forms'], neutral: 'all', options: () => anyOr('Not skipped', ['all', 'ok', 'unstable', 'failed', 'skipped'])
    .map(([key, text]) => [key, key === 'all' ? 'Any status' : text])},
  metric: {tabs: ['forms', 'findings'], options: ({model}) => anyOr('Any metric', model ? [...METRICS, ...BEHAVIOURS] : [])},
  verdict: {tabs: ['forms'], options: ({model}) => anyOr('Any verdict', model ? VERDICTS : [])},
  baseline: {tabs: ['forms'], options: ({cpu, model}) => [null, ...cpu.models.filter((other) => other !== model)]
    .map((other) => (other ? [String(other.id), `Changed since ${other.label}`] : ['', 'No baseline']))},
  grouping: {tabs: ['ports'], options: () => [['', 'A row for each pattern'], ['form', 'A row for each form']]},
};

/** The state that shows every row of a tab. */
const NO_FILTERS = {query: '', isa: '', status: '', metric: '', verdict: '', baseline: '', only: ''};

/** @param {Subject} subject @returns {Filters} */
function activeFilters(subject) {
  const filters = state.tab === 'forms' && readGroup(state.only, subject) ? {only: state.only} : {};
  for (const [id, control] of Object.entries(CONTROLS)) {
    const options = control.tabs.includes(state.tab) ? control.options(subject) : [];
    if (options.length > 1) filters[id] = options.some(([key]) => key === state[id]) ? state[id] : '';
  }
  return filters;
}

/**
 * Forms that belong together: `class:ID`, `ports:PATTERN`, `finding:RANK`, or `spot:METRIC:X:Y` of a plot.
 * @param {string} key @param {Subject} subject @returns {?{title: string, holds: function(Form): boolean}}
 */
function readGroup(key, {model}) {
  const [kind, name, x, y] = key.split(':');
  if (kind === 'ports') return {title: `ports ${name}`, holds: (form) => form.ports === name};
  if (!model) return null;
  if (kind === 'class') return {title: 'one class', holds: (form) => String(model.entries.get(form.name)?.class) === name};
  if (kind === 'finding') {
    const names = new Set(model.findings[Number(name) - 1]?.members.map(({entry}) => entry.form));
    return {title: `finding ${name}`, holds: (form) => names.has(form.name)};
  }
  if (kind !== 'spot' || !Object.hasOwn(PLOT_ORIGINS, name)) return null;
  const about = (power) => (Number(power) === PLOT_ORIGINS[name] ? 0 : Number((2 ** Number(power)).toPrecision(2)));
  return {title: `${name} near ${about(x)}, modelled ${about(y)}`,
    holds: (form) => spotOf(verdictOf(model, form, name))?.join(':') === `${x}:${y}`};
}

/** The changes that list a group, within the search and the ISA set. @param {string} only @returns {Changes} */
function toGroup(only) {
  return {...NO_FILTERS, query: state.query, isa: state.isa, tab: 'forms', only, sort: '', form: ''};
}

/** The changes that show a form among all others. @param {Form} form @returns {Changes} */
function toForm(form) {
  return {...NO_FILTERS, tab: 'forms', sort: '', form: form.name, status: form.status === 'skipped' ? 'all' : ''};
}

/** @param {Subject} subject @param {Filters} filters @returns {?Model} */
function baselineOf({cpu}, filters) {
  return cpu.models.find((other) => String(other.id) === filters.baseline);
}

/** @param {Form} form @param {string} metric @param {Model} model @param {Model} baseline @returns {?string} fixed or broken */
function changeIn(form, metric, model, baseline) {
  const [before, after] = [baseline, model].map((one) => verdictOf(one, form, metric)?.verdict);
  if (before === 'differs' && after === 'agrees') return 'fixed';
  return before && before !== 'differs' && after === 'differs' ? 'broken' : null;
}

/** Whether the model fixed or broke a form. @param {Form} form @param {Subject} subject @param {Filters} filters @returns {?string} */
function changeOf(form, subject, filters) {
  const changes = (filters.metric ? [filters.metric] : [...METRICS, ...BEHAVIOURS])
    .map((metric) => changeIn(form, metric, subject.model, baselineOf(subject, filters)));
  return ['broken', 'fixed'].find((change) => changes.includes(change)) ?? null;
}

/** @param {Form[]} forms @param {Subject} subject @param {Filters} filters @returns {Form[]} */
function applyFilters(forms, subject, filters) {
  const {isa, status = 'all', metric, verdict, baseline, only} = filters;
  const sets = new Set(isa && isaSetsOf(subject.cpu).filter((set) => isaFamilies(set).includes(isa)));
  const group = only && readGroup(only, subject);
  const hasVerdict = (form) => (metric ? [metric] : [...METRICS, ...BEHAVIOURS])
    .some((name) => verdictOf(subject.model, form, name)?.verdict === verdict);
  return forms.filter((form) => (!isa || sets.has(form.isa)) && (!group || group.holds(form)) &&
    (status === 'all' || (status ? form.status === status : form.status !== 'skipped')) &&
    (!verdict || hasVerdict(form)) && (!baseline || changeOf(form, subject, filters)));
}

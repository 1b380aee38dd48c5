// Draws the page from its state.

/** @type {{cpus?: Cpu[], list?: List, plots?: Scatter[], view?: View, drawn?: string, firstModel?: number, lacksFindings?: boolean}} */
const page = {};

/** @param {string} id @returns {HTMLInputElement} */
function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @returns {Subject} */
function currentSubject() {
  const modelId = Number(state.model) || page.firstModel;
  const cpu = page.cpus.find((other) => other.id === Number(state.cpu)) ??
    page.cpus.find((other) => other.models.some((model) => model.id === modelId)) ?? page.cpus[0];
  return {cpu, model: cpu.models.find((other) => other.id === modelId) ?? cpu.models.at(-1)};
}

/** @param {string} id @param {Array<Array>} options values and their texts; none hides it @param {*} value */
function fillSelect(id, options, value) {
  control(id).hidden = options.length === 0;
  control(id).replaceChildren(...options.map(([key, text]) => make('option', {value: key}, text)));
  control(id).value = value ?? '';
}

/** @param {Subject} subject */
function drawHeader(subject) {
  const {cpu, model} = subject;
  byId('tabs').replaceChildren(...Object.entries(VIEWS).filter(([, view]) => view.exists(subject)).map(([tab, view]) =>
    make('button', {'aria-current': tab === state.tab, 'data-key': `tab ${tab}`,
      'onclick': () => go({tab, sort: '', finding: '', form: '', fact: '', only: '',
        query: (tab === 'core') === (state.tab === 'core') ? state.query : ''})}, view.title)));
  byId('machine').textContent = [`${cpu.name} (${cpu.uarch})`, cpu.microcode && `microcode ${cpu.microcode}`,
    cpu.host, `${cpu.meter} meter`, cpu.checkError != null && `self-check error ${cpu.checkError.toFixed(1)}%`,
    cpu.date].filter(Boolean).join(' · ');
  document.title = `opsweep: ${cpu.name} (${cpu.uarch})`;
  fillSelect('cpu', page.cpus.length > 1 ? page.cpus.map((other) => [other.id, `${other.uarch}: ${other.name}`]) : [], cpu.id);
  fillSelect('model', cpu.models.map((other) => [other.id, other.label]), model?.id);
}

/** @param {Subject} subject @param {Filters} filters */
function drawFilters(subject, filters) {
  control('query').placeholder = state.tab === 'core' ? 'Search facts (press /)' : 'Instruction, ISA set, port or LLVM name (press /)';
  if (control('query').value !== state.query) control('query').value = state.query;
  for (const [id, {options}] of Object.entries(CONTROLS)) fillSelect(id, id in filters ? options(subject) : [], filters[id]);
  byId('only').hidden = !filters.only;
  byId('only').textContent = filters.only ? `Only ${readGroup(filters.only, subject).title} ✕` : '';
}

/** @param {Subject} subject */
function drawView(subject) {
  const filters = activeFilters(subject);
  const found = search(state.query, subject);
  const view = VIEWS[state.tab].build(subject, found, filters);
  const strays = [state.cpu && state.cpu !== String(subject.cpu.id) && 'CPU',
    state.model && state.model !== String(subject.model?.id) && 'model'].filter(Boolean);
  const notice = [page.lacksFindings && make('p', {}, 'This CPU has no findings here: `opsweep compare --html FILE` writes a page with them.'),
    strays.map((kind) => make('p', {}, `The address names a ${kind} that this page does not have.`)),
    explainAbsence(subject, found, filters, view)];
  page.view = view;
  drawFilters(subject, filters);
  byId('notice').replaceChildren(...make('div', {}, notice).childNodes);
  byId('overview').hidden = !view.forms?.length;
  if (view.forms) {
    byId('overview').replaceChildren(...page.plots.map((plot) => plot.element), verdictBars(view.forms, subject.model));
    for (const plot of page.plots) plot.show(view.forms, subject.model);
  }
  byId('curves').replaceChildren(...(state.tab === 'core' ? curveGallery(view.rows) : []));
  byId('count').textContent = counted(view.rows.length, view.noun);
  byId('legend').replaceChildren(make('div', {}, view.legend));
  page.list.show(view.columns, view.rows, state.sort);
}

function draw() {
  const subject = currentSubject();
  const prefersDark = matchMedia('(prefers-color-scheme: dark)').matches;
  document.documentElement.dataset.theme = state.theme || (prefersDark ? 'dark' : 'light');
  page.lacksFindings = state.tab === 'findings' && !subject.model;
  if (!Object.hasOwn(VIEWS, state.tab) || !VIEWS[state.tab].exists(subject)) state.tab = VIEWS.forms.exists(subject) ? 'forms' : 'core';
  // Choosing a row leaves the list where it is.
  const drawn = JSON.stringify({...state, form: '', finding: '', fact: '', prefersDark, lacksFindings: page.lacksFindings});
  const wasInPanel = ['detail', 'notice'].some((id) => byId(id).contains(document.activeElement));
  if (drawn !== page.drawn) {
    keepingFocus(() => {
      drawHeader(subject);
      drawView(subject);
    });
  }
  page.drawn = drawn;
  const [row, content] = page.view.panel(page.list.rows);
  byId('detail').replaceChildren(make('div', {}, content));
  byId('detail').scrollTop = 0;
  page.list.mark(row);
  if (wasInPanel && document.activeElement === document.body) byId('list').focus();
}

/** On a narrow screen the panel is below the list, and must be brought into sight. @param {Changes} choice */
function choose(choice) {
  const isBelow = byId('detail').offsetTop > byId('list').offsetTop + byId('list').offsetHeight / 2;
  go(choice, isBelow ? null : 'choosing');
  if (isBelow) byId('detail').scrollIntoView();
}

function listen() {
  const unchosen = {form: '', finding: '', fact: ''};
  for (const id of Object.keys(CONTROLS)) control(id).oninput = () => go({[id]: control(id).value, ...unchosen});
  control('query').oninput = () => go({query: control('query').value, sort: '', ...unchosen}, 'typing');
  control('query').onkeydown = (event) => page.list.step(event);
  // A form's name means the same everywhere, and a finding's rank or a group's key does not.
  control('cpu').oninput = () => go({cpu: control('cpu').value, model: '', finding: '', only: ''});
  control('model').oninput = () => go({model: control('model').value, finding: '', only: ''});
  byId('only').onclick = () => {
    go({only: ''});
    byId('list').focus();
  };
  byId('theme').onclick = () => go({theme: document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark'}, 'theme');
  document.onkeydown = (event) => {
    if (event.key !== '/' || event.target === byId('query')) return;
    event.preventDefault();
    control('query').focus();
    control('query').select();
  };
  matchMedia('(prefers-color-scheme: dark)').onchange = draw;
  onhashchange = readAddress;
}

function build() {
  page.firstModel = readTable('about')[0].firstModel;
  if (page.firstModel) DEFAULTS.tab = 'findings';
  page.cpus = readCpus();
  page.plots = Object.keys(PLOT_ORIGINS).map((metric) => new Scatter(metric));
  page.list = new List(byId('list'),
    (row, isClicked) => (isClicked ? choose(page.view.choiceOf(row)) : go(page.view.choiceOf(row), 'choosing')),
    (sort) => go({sort, form: '', finding: '', fact: ''}, 'sorting'));
  listen();
  readAddress();
}

/** An open frame holds back the load event, so that whatever prints or captures the page sees it whole. */
async function start() {
  const frame = /** @type {HTMLIFrameElement} */ (document.body.appendChild(make('iframe', {hidden: ''})));
  frame.contentDocument.open();
  try {
    await loadTables();
    build();
  } catch (error) {
    byId('detail').textContent = `The page cannot read its data (${error}). It needs a browser of 2023 or later.`;
    throw error;
  } finally {
    frame.contentDocument.close();
    frame.remove();
  }
}

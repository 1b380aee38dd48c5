// Shows what `opsweep analyze --format json` prints. docs/analyze.md describes its members.

/**
 * @typedef {{address: ?number, text: string, form: string, times: number, uops: ?number, ports: ?string,
 *   latency: ?number, traits: string[], is_limiting: boolean, pressure: Object<string, number>}} Instruction
 * @typedef {{instruction: number, cycles: number, through: string, passes: number}} Link
 * @typedef {{instruction: number, pass: number, dispatched: number, ready: number, issued: number,
 *   finished: number, retired: number, ports: ?string}} Entry
 * @typedef {{name: string, status: string, predicted: ?number, bottleneck: ?string, cycles: (?number|undefined),
 *   error_percent: (?number|undefined), next_limit: ?string, next_cycles: ?number, uarch: string, cpu: string,
 *   run_id: number, error: ?string, per: string, advice: string,
 *   limits: {name: string, cause: ?string, cycles: number}[], instructions: Instruction[], chain: Link[],
 *   pressure: Object<string, number>, assumptions: {text: string, is_doubt: boolean}[], timeline: Entry[]}} Analysis
 */

/** @param {?number} percent @returns {string} */
function signed(percent) {
  return percent == null ? '' : `${percent > 0 ? '+' : ''}${percent.toFixed(1)}%`;
}

/** @param {Instruction} instruction @returns {HTMLElement} */
function code({text, form, traits}) {
  return make('span', {class: traits.includes('chain') ? 'name critical' : 'name', title: `${text}\n${form}`}, text);
}

/** @param {Analysis} analysis */
function showTiles(analysis) {
  const tile = (title, value, look) => value && make('div', {}, title, make('b', {class: look}, value));
  return make('div', {class: 'tiles'}, [
    tile(`cycles a ${analysis.per}`, figure(analysis.predicted)),
    tile('bottleneck', analysis.bottleneck, 'critical'),
    tile('measured', figure(analysis.cycles)),
    tile('error', signed(analysis.error_percent)),
    tile('status', analysis.status, analysis.status),
  ].filter(Boolean));
}

/** @param {Analysis} analysis */
function showLimits({limits}) {
  return make('div', {class: 'limits'}, limits.map(({name, cause, cycles}, rank) => [
    make('span', {}, name, cause && make('span', {class: 'faint'}, ` (${cause})`)),
    make('span', {class: 'number'}, figure(cycles)),
    make('span', {class: rank === 0 ? 'critical' : null},
      make('i', {style: `width: ${100 * cycles / limits[0].cycles}%`})),
  ]));
}

/**
 * @param {Instruction[]} instructions @param {Child[]} headings
 * @param {function(Instruction): Child[]} cellsOf @param {Child} [lastRow]
 */
function listInstructions(instructions, headings, cellsOf, lastRow) {
  return make('div', {class: 'scrolls'}, make('table', {},
    make('tr', {}, make('th', {}, 'at'), make('th', {}, 'instruction'), headings),
    instructions.map((one) => make('tr', {class: one.is_limiting ? 'limiting' : null},
      make('td', {class: 'name faint'}, one.address?.toString(16)), make('td', {}, code(one)), cellsOf(one))),
    lastRow));
}

/** @param {Analysis} analysis */
function showCosts({instructions}) {
  const repeats = instructions.some(({times}) => times > 1);
  const headings = [repeats && 'times', 'uops', 'latency', 'ports', 'notes'];
  return listInstructions(instructions, headings.map((text) => text && make('th', {}, text)), (one) => [
    repeats && make('td', {class: 'number'}, one.times),
    make('td', {class: 'number'}, one.uops ?? '?'), make('td', {class: 'number'}, figure(one.latency)),
    make('td', {class: 'name'}, one.ports ?? '?'), make('td', {class: 'faint'}, one.traits.join(', '))]);
}

/** @param {Analysis} analysis */
function showPressure({instructions, pressure, predicted}) {
  const busy = Object.keys(pressure).filter((port) => pressure[port] > 0);
  const idle = Object.keys(pressure).filter((port) => !busy.includes(port));
  const heats = (cycles) => busy.map((port) => make('td', {class: 'heat',
    style: cycles[port] ? `background: rgb(var(--heat) / ${0.08 + 0.6 * Math.min(1, cycles[port] / predicted)})` : null,
  }, cycles[port] ? figure(cycles[port]) : null));
  return [
    listInstructions(instructions, busy.map((port) => make('th', {class: 'heat'}, port)), (one) => heats(one.pressure),
      make('tr', {class: 'total'}, make('td', {colspan: 2}, 'in all'), heats(pressure))),
    idle.length > 0 && make('p', {class: 'faint'}, `Idle: ${idle.join(', ')}`),
  ];
}

/** @param {Analysis} analysis */
function showChain({chain, instructions, per}) {
  if (chain.length === 0) return make('p', {class: 'faint'}, `Nothing that takes time is carried to the next ${per}.`);
  return make('div', {class: 'scrolls chain'}, table(['instruction', 'cycles', 'hands on'],
    chain.map((link, at) => {
      const {passes} = chain[(at + 1) % chain.length];
      const when = passes === 0 ? '' : passes === 1 ? `, to the next ${per}` : `, ${passes} passes on`;
      return [code(instructions[link.instruction]), figure(link.cycles), link.through + when];
    })));
}

/** @param {Analysis} analysis @param {number} room in pixels */
function showAnalysis(analysis, room) {
  const section = (title, ...content) => [make('h3', {}, title), content];
  return make('article', {}, make('h2', {}, analysis.name),
    make('p', {class: 'faint'}, `${analysis.cpu} (${analysis.uarch}), run ${analysis.run_id}`),
    showTiles(analysis), analysis.error && make('p', {class: 'failed'}, analysis.error),
    analysis.predicted !== null && [
      section('Limits, in cycles', showLimits(analysis), make('p', {}, analysis.advice)),
      section('Instructions', showCosts(analysis)),
      section('Critical chain', showChain(analysis)),
      section('Port pressure, in cycles', showPressure(analysis)),
      analysis.timeline.length > 0 && section('Timeline', drawTimeline(analysis, room)),
      section('Assumed or unknown', make('ul', {}, analysis.assumptions.map(({text, is_doubt}) =>
        make('li', {class: is_doubt ? 'uncertain' : null}, text)))),
    ]);
}

/** @param {Analysis[][]} loops each has an analysis for each CPU @param {function(number): void} choose @returns {HTMLElement} */
function listLoops(loops, choose) {
  const isMeasured = 'cycles' in loops[0][0];
  const list = table(['loop', 'CPU', 'status', 'predicted', ...(isMeasured ? ['measured', 'error'] : []), 'bottleneck'],
    loops.flat().map((one) => [make('span', {class: 'name'}, one.name), `${one.cpu} (${one.uarch})`,
      make('span', {class: one.status}, one.status), figure(one.predicted),
      ...(isMeasured ? [figure(one.cycles), signed(one.error_percent)] : []), one.bottleneck]));
  [...list.querySelectorAll('tr')].slice(1).forEach((row, at) => {
    row.dataset.loop = String(Math.floor(at / loops[0].length));
    row.tabIndex = 0;
    row.onclick = row.onfocus = () => choose(Number(row.dataset.loop));
  });
  return list;
}

function start() {
  const {loops, leftOut} = JSON.parse(byId('data').textContent);
  const root = document.documentElement;
  root.dataset.theme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  byId('theme').onclick = () => {
    root.dataset.theme = root.dataset.theme === 'dark' ? 'light' : 'dark';
  };
  const choose = (chosen) => {
    const columns = Math.max(1, Math.min(loops[chosen].length, Math.floor(root.clientWidth / 712)));
    const room = 0.58 * root.clientWidth / columns - 60;
    byId('analyses').replaceChildren(...loops[chosen].map((one) => showAnalysis(one, room)));
    for (const row of byId('loops').querySelectorAll('tr')) {
      row.setAttribute('aria-current', String(row.dataset.loop === String(chosen)));
    }
  };
  byId('machine').textContent = counted(loops.length, 'loop') + (leftOut ? `, and ${leftOut} more left out` : '');
  byId('loops').append(listLoops(loops, choose));
  byId('loops').hidden = loops.flat().length === 1;
  choose(0);
}

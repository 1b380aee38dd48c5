// The figures that belong to no instruction, their curves, and the run's instruments.

/** @typedef {{x: number, isBaseline: number, cycles: number, low: number, high: number,
 *   readings: number}} CurvePoint */
/** @typedef {{cpu: number, run: number, name: string, value: ?number, unit: string, status: string,
 *   reason: ?string, hasKnee: number, xUnit: string, points: CurvePoint[]}} Fact */

/** @param {number} value @param {string} unit @returns {string} */
function amount(value, unit) {
  if (unit === 'boolean') return value ? 'yes' : 'no';
  if (unit !== 'bytes' || value < 1024) return String(Number(figure(value)));
  const [divisor, suffix] = value < 2 ** 20 ? [2 ** 10, 'KiB'] : [2 ** 20, 'MiB'];
  return `${Number((value / divisor).toPrecision(3))} ${suffix}`;
}

/** @param {Fact} fact @returns {string} */
function factValue(fact) {
  if (fact.value == null) return 'unknown';
  const text = amount(fact.value, fact.unit);
  return /[a-z]/i.test(text) ? text : `${text} ${fact.unit}`;
}

/** @param {Fact} fact @returns {boolean} */
function hasCurve(fact) {
  return Boolean(fact.hasKnee) && fact.points.length > 1;
}

/** Cycles against a logarithmic x, with the fact's value marked. @param {Fact} fact @returns {HTMLElement} */
function curvePlot(fact) {
  const [left, right, top, bottom] = [40, 290, 16, 126];
  const scaled = (x) => Math.log2(Math.max(x, 0.5));
  const xs = fact.points.map((point) => point.x);
  const [first, last] = [Math.min(...xs), Math.max(...xs)];
  const most = 1.05 * Math.max(1e-3, ...fact.points.map((point) => point.cycles));
  const across = (x) => left + (right - left) * (scaled(x) - scaled(first)) / (scaled(last) - scaled(first) || 1);
  const down = (cycles) => bottom - (bottom - top) * Math.min(1, Math.max(0, cycles / most));
  const label = (x, y, anchor, text, kind = null) => make('svg:text', {x, y, 'text-anchor': anchor, 'class': kind}, text);
  const series = (points) => make('svg:g', {class: points[0].isBaseline ? 'baseline' : 'curve'},
    make('svg:polyline', {points: points.map((point) => `${across(point.x)},${down(point.cycles)}`).join(' ')}),
    points.map((point) => [
      make('svg:line', {x1: across(point.x), x2: across(point.x), y1: down(point.low), y2: down(point.high)}),
      make('svg:circle', {cx: across(point.x), cy: down(point.cycles), r: 1.8},
        make('svg:title', {}, `${amount(point.x, fact.xUnit)}: ${figure(point.cycles)} cycles`))]));
  const knee = fact.value != null && Math.min(right, Math.max(left, across(fact.value)));
  return make('svg:svg', {'viewBox': '0 0 300 144', 'class': 'plot', 'role': 'img', 'aria-label': `The curve of ${fact.name}`},
    [0, 0.5, 1].map((share) => [
      make('svg:line', {x1: left, x2: right, y1: down(share * most), y2: down(share * most)}),
      label(left - 4, down(share * most) + 3, 'end', Number((share * most).toPrecision(3)))]),
    label(left - 4, 8, 'end', 'cycles'),
    label(left, 140, 'start', amount(first, fact.xUnit)),
    label((left + right) / 2, 140, 'middle', `${fact.xUnit}, on a log scale`),
    label(right, 140, 'end', amount(last, fact.xUnit)),
    [...groupBy(fact.points, (point) => point.isBaseline).values()].map(series),
    knee && [make('svg:line', {class: 'knee', x1: knee, x2: knee, y1: top - 4, y2: bottom}),
      label(Math.min(right - 20, Math.max(left + 20, knee)), 8, 'middle', amount(fact.value, fact.unit), 'knee')]);
}

/** @param {Fact[]} facts @returns {HTMLElement[]} */
function curveGallery(facts) {
  return facts.filter(hasCurve).map((fact) => make('figure', {onclick: () => choose({fact: fact.name})},
    make('figcaption', {class: fact.status, title: fact.reason}, fact.name), curvePlot(fact)));
}

/** @param {Subject} subject @returns {View} */
function coreView({cpu}) {
  const isFound = textFilter(state.query.replaceAll('_', ' '));
  const hint = (fact) => fact.reason;
  return {
    noun: 'fact',
    rows: cpu.facts.filter((fact) => isFound(fact.name)),
    columns: [
      {title: 'fact', width: 230, grows: 2, kind: 'name', value: (fact) => fact.name},
      {title: 'value', width: 170, kind: 'number', value: (fact) => fact.value, text: factValue, hint},
      {title: 'status', width: 76, value: (fact) => fact.status, tone: (fact) => fact.status, hint},
      {title: 'reason', width: 120, grows: 3, spare: 1, value: (fact) => fact.reason},
    ],
    legend: [swatch('curve', 'cycles, with their range'), swatch('skipped', 'baseline'), swatch('differs', 'the knee'),
      swatch('unstable', 'did not settle')],
    choiceOf: (fact) => ({fact: fact.name}),
    panel: (rows) => {
      const fact = state.fact ? cpu.facts.find((other) => other.name === state.fact) : rows[0];
      return [fact, [fact ? factDetail(fact) : state.fact && absence(`This CPU has no fact “${state.fact}”.`), instrumentSection(cpu)]];
    },
  };
}

/** @param {Fact} fact @returns {Child[]} */
function factDetail(fact) {
  const place = (point) => amount(point.x, fact.xUnit) + (point.isBaseline ? ' (baseline)' : '');
  return [
    make('h2', {}, fact.name),
    make('p', {class: 'faint'}, `From run ${fact.run}. The manual's core.md says what each fact means.`),
    make('div', {class: 'tiles'}, tile('value', {text: factValue(fact), status: fact.status, reason: fact.reason})),
    hasCurve(fact) && [make('h3', {}, 'The curve, and its knee'), curvePlot(fact)],
    fact.points.length > 0 && make('details', {}, make('summary', {}, counted(fact.points.length, 'point')),
      table([fact.xUnit, 'cycles', 'range', 'readings'], fact.points.map((point) =>
        [place(point), figure(point.cycles), `${figure(point.low)} – ${figure(point.high)}`, point.readings]))),
  ];
}

/** @param {Cpu} cpu @returns {Child} */
function instrumentSection(cpu) {
  const roles = groupBy(rowsOf('instruments', cpu.id), (row) => row.role);
  const chosen = (rows) => rows.filter((row) => row.isChosen).length;
  return roles.size > 0 && [make('h3', {}, `The instruments of run ${cpu.id}`), [...roles].map(([role, rows]) =>
    make('details', {},
      make('summary', {class: chosen(rows) ? null : 'failed'}, `${role}: ${chosen(rows)} of ${rows.length} chosen`),
      table(['candidate', 'cycles', ''], rows.map((row) =>
        [make('span', {class: row.isChosen ? 'name agrees' : 'name'}, row.candidate), figure(row.reading), row.reason]))))];
}

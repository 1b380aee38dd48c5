// Draws a few passes of a loop, cycle by cycle.

const ROW_HEIGHT = 18;
const PHASES = [
  ['waits', 'waits for its inputs', 'dispatched', 'ready'],
  ['ready', 'waits for a port', 'ready', 'issued'],
  ['done', 'waits to retire', 'finished', 'retired'],
  ['runs', 'runs', 'issued', 'finished'],
];

/**
 * The row whose result the critical chain hands to this one, or -1.
 * @param {Analysis} analysis @param {number} row @returns {number}
 */
function findChainSource({chain, timeline}, row) {
  const {instruction, pass} = timeline[row];
  const at = chain.findIndex((link) => link.instruction === instruction);
  if (at < 0) return -1;
  return timeline.slice(0, row).findLastIndex((entry) =>
    entry.instruction === chain.at(at - 1).instruction && entry.pass === pass - chain[at].passes);
}

/** @param {Analysis} analysis @param {number} row @param {function(number): number} across */
function drawEntry(analysis, row, across) {
  const entry = analysis.timeline[row];
  const {text, traits} = analysis.instructions[entry.instruction];
  const times = ['dispatched', 'ready', 'issued', 'finished', 'retired']
    .map((event) => `${event} ${figure(entry[event])}`).join(', ');
  const bars = PHASES.map(([phase, , from, to]) => {
    const width = Math.max(across(entry[to]) - across(entry[from]), phase === 'runs' ? 2 : 0);
    const look = phase === 'runs' && traits.includes('chain') ? 'critical' : phase;
    return width > 0 &&
      make('svg:rect', {class: `phase ${look}`, x: across(entry[from]), y: 4, width, height: ROW_HEIGHT - 8});
  });
  return make('svg:g', {transform: `translate(0 ${(row + 1) * ROW_HEIGHT})`},
    make('svg:title', {}, `${text}\n${times}${entry.ports ? `, on ${entry.ports}` : ''}`), bars);
}

/** @param {Analysis} analysis @param {number} room in pixels @returns {HTMLElement[]} */
function drawTimeline(analysis, room) {
  const {timeline, instructions} = analysis;
  const cycles = Math.ceil(Math.max(1, ...timeline.map((entry) => entry.retired)));
  const scale = Math.max(Math.min(4, 20000 / cycles), Math.min(48, room / cycles));
  const across = (cycle) => 4 + cycle * scale;
  const middle = (row) => (row + 1.5) * ROW_HEIGHT;
  const width = across(cycles) + 24;
  const height = (timeline.length + 1) * ROW_HEIGHT;

  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(28 / scale)));
  const step = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude * scale >= 28);
  const ticks = Array.from({length: Math.floor(cycles / step) + 1}, (_, i) => [
    make('svg:line', {x1: across(i * step), x2: across(i * step), y1: ROW_HEIGHT - 4, y2: height}),
    make('svg:text', {x: across(i * step) - 3, y: 10}, i * step)]);
  const stripes = timeline.map((entry, row) => entry.pass % 2 === 1 &&
    make('svg:rect', {class: 'odd', y: (row + 1) * ROW_HEIGHT, width, height: ROW_HEIGHT}));
  const links = timeline.map((entry, row) => {
    const source = findChainSource(analysis, row);
    return source >= 0 && make('svg:path', {class: 'link',
      d: `M${across(timeline[source].finished)} ${middle(source)}V${middle(row)}H${across(entry.issued)}`});
  });
  const labels = timeline.map(({instruction, pass}) => {
    const {text, traits} = instructions[instruction];
    return make('div', {class: `${pass % 2 ? 'odd' : ''} ${traits.includes('chain') ? 'critical' : ''}`, title: text},
      `${pass + 1}  ${text}`);
  });
  const key = (look, meaning) => make('span', {}, make('i', {class: `phase ${look}`}), meaning);
  return [
    make('p', {class: 'legend faint'}, PHASES.map(([phase, meaning]) => key(phase, meaning)),
      key('critical', 'runs, on the critical chain')),
    make('div', {class: 'timeline'}, make('div', {class: 'labels'}, labels),
      make('div', {class: 'scrolls'},
        make('svg:svg', {width, height, role: 'img', 'aria-label': 'Timeline, in cycles'},
          stripes, ticks, timeline.map((_, row) => drawEntry(analysis, row, across)), links))),
  ];
}

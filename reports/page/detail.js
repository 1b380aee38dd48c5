// The panel for one form.

/** A figure as it is shown. One that is unknown, a bound or not ok has a reason. @typedef {{text: ?string, status: ?string, reason: ?string}} Reading */

const LEFT_OUT_OF_RANGE = 'The range leaves out bounds, idioms, special data, and paths through the content of memory.';
const FIGURES = ['latency', 'throughput', 'uops', 'ports'];

/** @param {Form} form @returns {?string} */
function latencyRange(form) {
  if (form.latencyMin == null) return null;
  const isSingle = form.latencyMax - form.latencyMin < 0.1 + 0.02 * form.latencyMax;
  return isSingle ? figure(form.latencyMax) : `${figure(form.latencyMin)} – ${figure(form.latencyMax)}`;
}

/** @param {Form} form @param {string} name one of FIGURES @returns {Reading} */
function readingOf(form, name) {
  const judged = name === 'uops' ? 'ports' : name;
  const status = form[`${judged}Status`];
  const needsNoPort = form.uops != null && form.portsReason == null;
  const text = {
    latency: () => latencyRange(form) ?? (/waits for|does not wait/.test(form.latencyReason) && status === 'ok' ? 'none' : null),
    throughput: () => figure(form.throughput) || null,
    uops: () => (form.uops == null ? null : `${{'at least': '≥', 'at most': '≤'}[form.uopsBound] ?? ''}${Number(figure(form.uops))}`),
    ports: () => form.ports ?? (needsNoPort ? 'none' : null),
  }[name]();
  const isPlain = name === 'uops' && text && status === 'ok' && !form.uopsBound;
  const unexplained = text ? (status === 'ok' || !status ? null : 'no reason was recorded') :
    form.status === 'skipped' ? form.note : 'no run has measured it';
  return {text, status, reason: isPlain ? null : form[`${judged}Reason`] ?? unexplained};
}

/** @param {Form} form @returns {?string} why its status is not ok */
function whyStatus(form) {
  if (form.status === 'ok' || form.status === 'skipped') return form.note;
  return ['latency', 'throughput', 'ports'].filter((name) => form[`${name}Status`] === form.status)
    .map((name) => `${name}: ${readingOf(form, name).reason}`).join('; ') || form.note;
}

/** @param {string} data @returns {string} */
function dataSuffix(data) {
  return data === 'ordinary' ? '' : ` (${data})`;
}

/** @param {string} title @param {Reading} reading @returns {HTMLElement} */
function tile(title, {text, status, reason}) {
  const isDoubted = status && status !== 'ok';
  return make('div', {}, make('span', {class: 'faint'}, title), make('b', {class: status}, text ?? 'unknown'),
    reason && make('small', {class: isDoubted ? status : 'faint'}, isDoubted && `${status}: `, reason));
}

/** @param {Pair} pair @returns {?string} */
function whyPair(pair) {
  if (pair.reason) return pair.reason;
  if (pair.isBound && pair.cycles != null) return 'only a longer chain could be timed, and what the rest of it takes is not known';
  return pair.quality === 'good' && pair.cycles != null ? null : pair.quality ?? 'it has no result';
}

/** Sources down, destinations across, and each reason as a note below. @param {Pair[]} pairs @param {?Entry} entry @returns {Child[]} */
function latencyMatrix(pairs, entry) {
  const modelled = entry ? rowsOf('modelledPairs', entry.id) : [];
  const destinations = [...new Set(pairs.map((pair) => pair.destination))];
  const notes = [...new Set(pairs.map(whyPair))].filter(Boolean);
  const cell = (pair) => {
    if (!pair) return '';
    const model = modelled.find((other) => ['source', 'destination', 'data'].every((key) => other[key] === pair[key]));
    const why = whyPair(pair);
    return [
      make('span', {class: pair.quality === 'good' ? null : 'unstable', title: why},
        pair.cycles == null ? 'none' : `${pair.isBound ? '≤ ' : ''}${figure(pair.cycles)}`),
      why && make('sup', {class: 'faint'}, ` (${notes.indexOf(why) + 1})`),
      !pair.isOfMemory && model?.modelled != null &&
        make('small', {class: model.verdict, title: model.reason}, `LLVM ${model.modelled}`),
    ];
  };
  const sources = groupBy(pairs, (pair) => pair.source + dataSuffix(pair.data));
  return [table(['from \\ to', ...destinations], [...sources].map(([source, row]) =>
    [source, ...destinations.map((name) => cell(row.find((pair) => pair.destination === name)))])),
  notes.length > 0 && make('ol', {class: 'faint'}, notes.map((note) => make('li', {}, note)))];
}

/** @param {string} title @param {Pair|Throughput} result @param {boolean} isOpen @returns {Child} */
function jobDetails(title, {job: id, data, quality, reason}, isOpen) {
  /** @type {Job[]} */
  const [job] = rowsOf('jobs', id);
  if (!job) return null;
  const isDoubted = quality && quality !== 'good';
  return make('details', {open: isOpen ? '' : null},
    make('summary', {class: isDoubted ? 'unstable' : null}, title, dataSuffix(data), sampleStrip(job),
      isDoubted && make('p', {}, reason ?? quality)),
    make('pre', {}, job.code),
    make('p', {class: 'faint'}, `Job ${job.id}, with ${job.copies} of the form in its body.`));
}

/** What was measured and what is modelled, spaced so that ports can wrap. @param {Verdict} result @returns {string[]} */
function bothSides({measured, modelled}) {
  return [measured, modelled].map((value) => (value === '' ? 'none' : figure(value).replaceAll('+', ' + ')));
}

/** A model gives a busy unit as cycles on its port, so both sides of a verdict do. */
const PORTS_UNIT = 'in busy cycles, not uops';
const LONGEST_CLASS_NAME = 60;

/** @param {Entry} entry @param {Model} model @returns {Child[]} */
function modelSection(entry, model) {
  const verdictCell = (result) => [make('span', {class: result.verdict}, result.verdict),
    (result.ranks ?? []).map((rank) => [' ', link(`#${rank}`, {...NO_FILTERS, tab: 'findings', finding: rank, sort: ''})])];
  const results = [...METRICS, ...BEHAVIOURS].map((metric) => entry.verdicts[metric]).filter(Boolean);
  return [
    make('h3', {}, `Against ${model.label}`),
    entry.opcode && make('p', {class: 'name'}, entry.opcode, entry.className && ' in ',
      entry.className && link(entry.className.length > LONGEST_CLASS_NAME ? 'a class that lists its opcodes' : entry.className,
        {...toGroup(`class:${entry.class}`), query: '', isa: '', form: entry.form})),
    entry.problem ? make('p', {class: 'faint'}, `Unmodelled: ${entry.problem}.`) :
      table(['', 'measured', 'modelled', ''], results.map((result) => [
        [result.metric, make('small', {class: 'faint'}, {latency: result.detail, ports: PORTS_UNIT}[result.metric])],
        ...bothSides(result),
        verdictCell(result)])),
    results.filter((result) => result.reason)
      .map((result) => make('p', {class: 'faint'}, `${result.metric}: ${result.reason}.`)),
    results.filter((result) => result.condition)
      .map((result) => make('p', {class: 'faint'}, `${result.metric}: the measurement holds only ${result.condition}.`)),
  ];
}

/** @param {Form} form @param {Model} model @param {Model} baseline @returns {Child[]} a sentence for each metric that changed */
function changeSection(form, model, baseline) {
  return [...METRICS, ...BEHAVIOURS].map((metric) => {
    const change = changeIn(form, metric, model, baseline);
    if (!change) return null;
    const [[, before], [measured, after]] = [baseline, model].map((one) => bothSides(verdictOf(one, form, metric)));
    return make('p', {class: change},
      `${metric}, ${change}: ${baseline.label} had ${before || 'no figure'}, ${model.label} has ${after}, and it measures ${measured}.`);
  });
}

/** @param {Form} form @param {?Model} model @returns {Child[]} */
function formDetail(form, model) {
  const entry = model?.entries.get(form.name);
  const pairs = rowsOf('pairs', form.id);
  const jobs = [
    ...rowsOf('throughputs', form.id).map((row, i) => jobDetails('throughput', row, i === 0)),
    ...pairs.map((pair) => jobDetails(`${pair.source} → ${pair.destination}`, pair, false)),
  ].filter(Boolean);
  const isOutOfRange = ({cycles}) => cycles != null && form.latencyMax != null &&
    (cycles > form.latencyMax + 0.5 || cycles < form.latencyMin - 0.5);
  const isSkipped = form.status === 'skipped';
  const titles = {latency: 'latency, in cycles', throughput: 'throughput, in cycles'};
  return [
    make('h2', {}, form.name),
    make('p', {class: 'faint'}, [form.assembly, form.encoding, form.isa, `run ${form.run}`].filter(Boolean).join(' · ')),
    form.note && make('p', {class: 'uncertain'}, isSkipped && 'skipped: ', form.note),
    !isSkipped && make('div', {class: 'tiles'}, FIGURES.map((name) => tile(titles[name] ?? name, readingOf(form, name)))),
    pairs.length > 0 && [make('h3', {}, 'Latency, in cycles'), latencyMatrix(pairs, entry),
      pairs.some(isOutOfRange) && make('p', {class: 'faint'}, LEFT_OUT_OF_RANGE)],
    entry && modelSection(entry, model),
    jobs.length > 0 && [make('h3', {}, 'Samples and measured code'),
      make('p', {class: 'faint'}, 'Cycles for one copy, with any helpers: ● kept, ○ rejected.'), jobs],
    !form.isSnippet && copyable('Measure it again',
      `opsweep sweep --filter ${shellQuoted(form.name)}\nopsweep show ${shellQuoted(form.name)}`, true),
  ];
}

// The side panel: one form, or one finding.

/** @param {Form} form @returns {string} */
function latencyRange(form) {
  if (form.latencyMin == null) return '';
  const isSingle = form.latencyMax - form.latencyMin < 0.1 + 0.02 * form.latencyMax;
  return isSingle ? figure(form.latencyMax) : `${figure(form.latencyMin)} – ${figure(form.latencyMax)}`;
}

/** @param {string} data @returns {string} */
function dataSuffix(data) {
  return data === 'ordinary' ? '' : ` (${data})`;
}

/** @param {string} name @param {?string} text @param {?string} status @returns {Child} */
function tile(name, text, status) {
  return Boolean(text) && make('div', {}, make('span', {class: 'faint'}, name), make('b', {class: status}, text));
}

/** Why a figure is not ok, or is unknown. @param {string} name @param {?string} status @param {?string} reason @returns {Child} */
function remark(name, status, reason) {
  return Boolean(reason) && make('p', {class: status === 'ok' ? 'faint' : status},
    `${name}${status === 'ok' ? '' : `, ${status}`}: ${reason}.`);
}

/** Sources down, destinations across. @param {Pair[]} pairs @param {?Entry} entry */
function latencyMatrix(pairs, entry) {
  const modelled = entry ? rowsOf('modelledPairs', entry.id) : [];
  const destinations = [...new Set(pairs.map((pair) => pair.destination))];
  const cell = (pair) => {
    if (!pair) return '';
    const model = modelled.find((other) => ['source', 'destination', 'data'].every((key) => other[key] === pair[key]));
    return [
      make('span', {class: pair.quality === 'good' ? null : 'unstable', title: pair.reason ?? pair.quality},
        pair.cycles == null ? 'none' : `${pair.isBound ? '≤ ' : ''}${figure(pair.cycles)}`),
      !pair.isOfMemory && model?.modelled != null &&
        make('small', {class: model.verdict, title: model.reason}, `LLVM ${model.modelled}`),
    ];
  };
  const sources = groupBy(pairs, (pair) => pair.source + dataSuffix(pair.data));
  return table(['from \\ to', ...destinations], [...sources].map(([source, row]) =>
    [source, ...destinations.map((name) => cell(row.find((pair) => pair.destination === name)))]));
}

/** @param {string} title @param {?number} id @param {boolean} isOpen */
function jobDetails(title, id, isOpen) {
  const [job] = rowsOf('jobs', id);
  if (!job) return null;
  return make('details', {open: isOpen ? '' : null}, make('summary', {}, title, sampleStrip(job)),
    make('pre', {}, job.code),
    make('p', {class: 'faint'}, `Job ${job.id}, with ${job.copies} of the form in its body. Samples are cycles for one, with any helpers.`));
}

/** @param {Entry} entry @param {Model} model */
function modelSection(entry, model) {
  const verdictCell = (result) => [make('span', {class: result.verdict}, result.verdict),
    (result.ranks ?? []).map((rank) => [' ', link(`#${rank}`, {tab: 'findings', finding: rank, form: ''})])];
  const results = [...METRICS, ...BEHAVIOURS].map((metric) => entry.verdicts[metric]).filter(Boolean);
  return [
    make('h3', {}, `Against ${model.label}`),
    entry.opcode && make('p', {class: 'name'}, entry.opcode, entry.className && ' in ',
      link(briefly(entry.className), {tab: 'forms', query: `class:${entry.class}`, verdict: '', isa: ''})),
    entry.problem ? make('p', {class: 'faint'}, `Unmodelled: ${entry.problem}.`) :
      table(['', 'measured', 'modelled', ''], results.map((result) => [
        [result.metric, result.metric === 'latency' && make('small', {class: 'faint'}, result.detail)],
        ...[result.measured, result.modelled].map((value) => figure(value).replaceAll('+', ' + ')),
        verdictCell(result)])),
    results.filter((result) => result.reason)
      .map((result) => make('p', {class: 'faint'}, `${result.metric}: ${result.reason}.`)),
    results.filter((result) => result.condition)
      .map((result) => make('p', {class: 'faint'}, `${result.metric}: the measurement holds only ${result.condition}.`)),
  ];
}

/** @param {string} name @returns {string} */
function briefly(name) {
  return name.length > 44 ? `${name.slice(0, 41)}...` : name;
}

/** @param {Form} form @param {?Model} model @returns {Child[]} */
function formDetail(form, model) {
  const entry = model?.entries.get(form.name);
  const pairs = rowsOf('pairs', form.id);
  const jobs = [
    ...rowsOf('throughputs', form.id).map((row, i) => jobDetails(`throughput${dataSuffix(row.data)}`, row.job, i === 0)),
    ...pairs.map((pair) => jobDetails(`${pair.source} → ${pair.destination}${dataSuffix(pair.data)}`, pair.job, false)),
  ].filter(Boolean);
  return [
    make('h2', {}, form.name),
    make('p', {class: 'faint'}, [form.assembly, form.encoding, form.isa, `run ${form.run}`].filter(Boolean).join(' · ')),
    (form.note || form.status !== 'ok') && make('p', {class: 'uncertain'},
      [form.status !== 'ok' && form.status, form.note].filter(Boolean).join(': ')),
    make('div', {class: 'tiles'}, tile('latency', latencyRange(form), form.latencyStatus),
      tile('throughput', figure(form.throughput), form.throughputStatus),
      tile('uops', figure(form.uops), form.portsStatus), tile('ports', form.ports, form.portsStatus)),
    ['latency', 'throughput', 'ports'].map((name) => remark(name, form[`${name}Status`], form[`${name}Reason`])),
    pairs.length > 0 && [make('h3', {}, 'Latency, in cycles'), latencyMatrix(pairs, entry)],
    entry && modelSection(entry, model),
    jobs.length > 0 && [make('h3', {}, 'Samples and measured code'), jobs],
    !form.isSnippet && copyable('Measure it again',
      `opsweep sweep --filter ${shellQuoted(form.name)}\nopsweep show ${shellQuoted(form.name)}`),
  ];
}

const MOST_MEMBERS_LISTED = 300;

/** @param {string} title @param {string} tone @param {Array<{entry: Entry, metric: string}>} members @returns {Child} */
function memberTable(title, tone, members) {
  const forms = new Set(members.map((member) => member.entry)).size;
  return forms > 0 && make('details', {open: tone === 'differs' ? '' : null},
    make('summary', {class: tone}, `${title}: ${counted(forms, 'form')}`),
    table(['form', 'metric', 'measured', 'modelled'], members.slice(0, MOST_MEMBERS_LISTED).map(({entry, metric}) => [
      make('span', {class: 'name'}, link(entry.form, {form: entry.form})), metric,
      figure(entry.verdicts[metric].measured), figure(entry.verdicts[metric].modelled)])),
    members.length > MOST_MEMBERS_LISTED &&
      make('p', {class: 'faint'}, `The first ${MOST_MEMBERS_LISTED} of ${members.length}; the view model_finding_forms has them all.`));
}

/** @param {Finding} finding @param {Model} model @returns {Child[]} */
function findingMembers({entry: example, metric, members, advice}, model) {
  const classes = new Set(members.map((member) => member.entry.class));
  const others = (verdict) => [...model.entries.values()]
    .filter((entry) => classes.has(entry.class) && entry.verdicts[metric]?.verdict === verdict).map((entry) => ({entry, metric}));
  const result = example.verdicts[metric];
  return [
    make('h3', {}, `Forms of ${classes.size === 1 ? briefly(example.className) : `its ${classes.size} classes`}`),
    make('p', {}, `The ${metric} of `, link(example.form, {form: example.form}), result.detail && ` (${result.detail})`,
      ` measures ${figure(result.measured)}, and the model has ${figure(result.modelled)}. `,
      advice === 'edit' ? 'One change fits all the forms of a class.' : 'No one change fits all the forms of a class.'),
    ['agrees', 'uncertain'].map((verdict) => memberTable(verdict, verdict, others(verdict))),
    memberTable('differs', 'differs', members),
  ];
}

/** @param {Finding} finding @param {Model} model @returns {Child[]} */
function findingDetail(finding, model) {
  const evidence = rowsOf('evidence', model.id).find((row) => row.rank === finding.rank);
  return [
    make('h2', {}, `#${finding.rank} ${finding.file ?? ''}`),
    make('p', {}, finding.cause.replaceAll('`', ''), finding.condition && ` The measurement holds only ${finding.condition}.`),
    model.note && make('p', {class: 'faint'}, model.note),
    evidence ? copyable('Evidence and reproducer, for an LLVM issue', evidence.text) :
      copyable('This prints the evidence and reproducer',
        `opsweep compare --model ${shellQuoted(model.label)} --finding ${finding.rank}`),
    finding.entry && findingMembers(finding, model),
  ];
}

// The panel for one finding.

const MOST_MEMBERS_LISTED = 50;

/** @param {Entry} entry @returns {HTMLElement} */
function formLink(entry) {
  return link(entry.form, {...NO_FILTERS, tab: 'forms', sort: '', form: entry.form});
}

/** @param {string} title @param {string} tone @param {Array<{entry: Entry, metric: string}>} members @returns {Child} */
function memberTable(title, tone, members) {
  const forms = new Set(members.map((member) => member.entry)).size;
  return forms > 0 && make('details', {open: tone === 'differs' ? '' : null},
    make('summary', {class: tone}, `${title}: ${counted(forms, 'form')}`),
    table(['form', 'measured', 'modelled'], members.slice(0, MOST_MEMBERS_LISTED).map(({entry, metric}) => [
      [make('span', {class: 'name'}, formLink(entry)), make('small', {class: 'faint'}, metric, metric === 'ports' && `, ${PORTS_UNIT}`)],
      ...bothSides(entry.verdicts[metric])])),
    members.length > MOST_MEMBERS_LISTED &&
      make('p', {class: 'faint'}, `The first ${MOST_MEMBERS_LISTED} of their ${members.length} verdicts.`));
}

/** @param {Finding} finding @param {Model} model @returns {Child[]} */
function findingMembers({entry: example, metric, members, advice, rank, differing}, model) {
  const classes = new Set(members.map((member) => member.entry.class));
  const others = (verdict) => [...model.entries.values()]
    .filter((entry) => classes.has(entry.class) && entry.verdicts[metric]?.verdict === verdict).map((entry) => ({entry, metric}));
  return [
    make('h3', {}, `The forms of its ${classes.size === 1 ? 'class' : `${classes.size} classes`}`),
    classes.size === 1 && example.className.length <= LONGEST_CLASS_NAME && make('p', {class: 'name'}, example.className),
    make('p', {}, advice === 'edit' ? 'One change fits all the forms of a class. ' : 'No one change fits all the forms of a class. ',
      link(`List the ${counted(differing, 'form')} of this finding`, {...toGroup(`finding:${rank}`), query: '', isa: ''})),
    ['agrees', 'uncertain'].map((verdict) => memberTable(verdict, verdict, others(verdict))),
    memberTable('differs', 'differs', members),
  ];
}

/** @param {Finding} finding @returns {HTMLElement} */
function findingExample({entry, metric}) {
  const {detail} = entry.verdicts[metric];
  const [measured, modelled] = bothSides(entry.verdicts[metric]);
  return make('p', {}, `For example, the ${metric} of `, formLink(entry),
    metric === 'ports' ? `, ${PORTS_UNIT},` : detail && ` (${detail})`, ` measures ${measured}, and the model has ${modelled}.`);
}

/** The page holds these for the first findings, and for the others the commands that write them. @param {Finding} finding @param {Model} model @returns {Child[]} */
function findingTexts({rank, entry}, model) {
  /** @type {?Evidence} */
  const evidence = rowsOf('evidence', model.id).find((row) => row.rank === rank);
  const chosen = `--model ${shellQuoted(model.label)} --run ${model.run} --finding ${rank}`;
  const reproducer = evidence?.issue.match(/^```c\n([^]*)^```$/m)?.[1];
  const remark = (text) => make('p', {class: 'faint'}, text);
  return [
    evidence?.records.trim() && copyable('Patch, as TableGen', evidence.records.trimStart(), false,
      remark(entry ? 'These records belong in the model, in place of any of the same name and any InstRW for their opcodes.' :
        'The model has this figure already: change its value.')),
    copyable('Command for the whole patch', `opsweep export --to llvm-patch ${chosen} --llvm-src DIR`, !evidence?.records.trim(),
      remark('It edits the sources in DIR where they are wrong, and writes a diff.')),
    entry ? reproducer && copyable('Reproducer, in C', reproducer, false) :
      copyable('Command that measures it again', 'opsweep core --again', false),
    evidence ? make('div', {class: 'prose'}, copyable('Issue text, in Markdown', evidence.issue, false)) :
      copyable(`Command for the issue text${entry ? ' and the reproducer' : ''}`, `opsweep compare ${chosen}`, true),
  ].filter(Boolean);
}

/** @param {Finding} finding @param {Model} model @returns {Child[]} */
function findingDetail(finding, model) {
  return [
    make('h2', {class: 'sentence'}, finding.cause.split('`').map((part, i) => (i % 2 ? make('code', {}, part) : part))),
    make('p', {class: 'faint'}, [`Finding ${finding.rank} of ${model.label}`, finding.file].filter(Boolean).join(' · ')),
    finding.entry && findingExample(finding),
    finding.condition && make('p', {class: 'uncertain'}, `The measurement holds only ${finding.condition}.`),
    model.note && make('p', {class: 'faint'}, model.note),
    findingTexts(finding, model),
    finding.entry && findingMembers(finding, model),
  ];
}

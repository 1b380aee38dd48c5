// Says why a view is empty, or lacks the very form that was searched for.

const MOST_FORMS_NAMED = 4;

/** @param {Form[]} forms @returns {Child[]} */
function nameSome(forms) {
  return [forms.slice(0, MOST_FORMS_NAMED).map((form, i) => [i > 0 && '; ', link(form.name, toForm(form))]),
    forms.length > MOST_FORMS_NAMED && ` and ${forms.length - MOST_FORMS_NAMED} more`];
}

/**
 * The filters that keep rows out: each that does so alone, or else all of them together.
 * @param {Subject} subject @param {Map<Form, number>} found @param {Filters} filters @param {View} view @returns {Child[]}
 */
function blameFilters(subject, found, filters, view) {
  const neutral = (id) => CONTROLS[id]?.neutral ?? '';
  const title = (id) => (id === 'only' ? readGroup(filters.only, subject).title :
    CONTROLS[id].options(subject).find(([key]) => key === filters[id])[1]);
  const blame = (ids) => {
    const changes = Object.fromEntries(ids.map((id) => [id, neutral(id)]));
    const count = VIEWS[state.tab].build(subject, found, {...filters, ...changes}).rows.length - view.rows.length;
    return count > 0 && make('p', {}, `${ids.map((id) => `“${title(id)}”`).join(' with ')} hides ${counted(count, view.noun)}. `,
      link(`Show ${count === 1 ? 'it' : 'them'}`, changes));
  };
  const acting = Object.keys(filters).filter((id) => id !== 'grouping' && filters[id] !== neutral(id));
  const alone = acting.map((id) => blame([id])).filter(Boolean);
  return alone.length > 0 || acting.length < 2 ? alone : [blame(acting)].filter(Boolean);
}

/** @param {Subject} subject @param {Map<Form, number>} found @param {Filters} filters @param {View} view @returns {Child} */
function explainAbsence(subject, found, filters, view) {
  const wanted = nearest(found, NAMED);
  const lacksWanted = state.tab === 'forms' && wanted.length > 0 && applyFilters(wanted, subject, filters).length === 0;
  if (view.rows.length > 0 && !lacksWanted) return null;
  const blamed = blameFilters(subject, lacksWanted ? new Map(wanted.map((form) => [form, 0])) : found, filters,
    {...view, rows: []});
  if (blamed.length > 0) return blamed;
  if (!state.query.trim()) return make('p', {}, `There are no ${view.noun}s.`);
  if (state.tab === 'core' || found.size === 0) {
    return make('p', {}, `No ${state.tab === 'core' ? 'fact' : 'form'} of this CPU matches “${state.query.trim()}”. `,
      link('Clear the search', {query: ''}));
  }
  const forms = wanted.length > 0 ? wanted : [...found.keys()];
  const opening = (form) => (state.tab === 'findings' ? 'No finding is about ' :
    readingOf(form, 'ports').text === 'none' ? 'No port is used by ' : 'No ports are known for ');
  return [...groupBy(forms, opening)].map(([text, group]) => make('p', {}, text, nameSome(group), '.'));
}

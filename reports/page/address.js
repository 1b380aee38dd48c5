// The page's state, which lives in the address after #, and its history.

/** @typedef {Object<string, string|number>} Changes */

const DEFAULTS = {tab: 'forms', cpu: '', model: '', query: '', isa: '', status: '', metric: '', verdict: '', baseline: '',
  only: '', grouping: '', sort: '', form: '', finding: '', fact: '', theme: ''};
/** @type {Object<string, string>} */
const state = {...DEFAULTS};
/** What made the newest entry of the history. @type {?string} */
let lastGesture = null;

/** @param {Changes} changes @returns {string} */
function addressWith(changes) {
  const entries = Object.entries({...state, ...changes}).filter(([key, value]) => value !== DEFAULTS[key]);
  return `#${new URLSearchParams(entries.map(([key, value]) => [key, String(value)]))}`;
}

/** @param {string} text @param {Changes} changes @returns {HTMLElement} */
function link(text, changes) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return make('a', {href: addressWith(changes), onclick}, text);
}

/**
 * Changes the state, so that Back undoes it. A run of one gesture, such as typing, is one step.
 * @param {Changes} changes @param {?string} [gesture]
 */
function go(changes, gesture = null) {
  const before = addressWith({});
  for (const [key, value] of Object.entries(changes)) state[key] = String(value);
  const address = addressWith({});
  if (gesture === 'theme' || (gesture && gesture === lastGesture) || address === before) {
    history.replaceState(null, '', address);
  } else {
    history.pushState(null, '', address);
    lastGesture = gesture;
  }
  draw();
}

/** Back leaves the theme as it is. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const {theme} = state;
  for (const key of Object.keys(DEFAULTS)) state[key] = given.get(key) ?? DEFAULTS[key];
  state.theme = theme || state.theme;
  lastGesture = null;
  draw();
}

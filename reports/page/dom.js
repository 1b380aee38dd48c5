// Builds elements. Text from the database only ever becomes a text node or an attribute's value.

/** @typedef {Node|string|number|null|undefined|boolean|Array<*>} Child */

/**
 * Properties that start with `on` are handlers, and the others attributes.
 * @param {string} tag such as 'td' or 'svg:line'
 * @param {Object<string, *>} properties
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function make(tag, properties = {}, ...children) {
  const element = tag.startsWith('svg:') ?
    document.createElementNS(SVG_NAMESPACE, tag.slice(4)) : document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(.../** @type {Array<*>} */ (children).flat(Infinity).filter((child) => child != null && child !== false));
  return /** @type {HTMLElement} */ (element);
}

const SVG_NAMESPACE = new Range().createContextualFragment('<svg/>').firstElementChild.namespaceURI;

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return document.getElementById(id);
}

/** @param {?(number|string)} value @returns {string} */
function figure(value) {
  if (typeof value !== 'number') return value ?? '';
  return value.toFixed(value >= 100 ? 0 : 2);
}

/** @param {number} count @param {string} noun @returns {string} */
function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {Child[]} headings @param {Child[][]} rows @returns {HTMLElement} */
function table(headings, rows) {
  return make('table', {}, make('tr', {}, headings.map((text) => make('th', {}, text))),
    rows.map((cells) => make('tr', {}, cells.map((cell) => make('td', {}, cell)))));
}

/** @param {string} text @returns {string} */
function shellQuoted(text) {
  return `'${text.replaceAll('\'', '\'\\\'\'')}'`;
}

/** @param {string} text @returns {boolean} whether the browser allowed it */
function copyText(text) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const field = /** @type {HTMLTextAreaElement} */ (make('textarea', {style: 'position: fixed; opacity: 0', readonly: ''}, text));
  document.body.append(field);
  field.select();
  const isCopied = document.execCommand('copy');
  field.remove();
  focused.focus({preventScroll: true});
  return isCopied;
}

/**
 * Text that folds away under its title, with a button that copies all of it.
 * @param {string} title @param {string} text @param {boolean} isOpen @param {...Child} remarks @returns {HTMLElement}
 */
function copyable(title, text, isOpen, ...remarks) {
  const block = make('pre', {tabindex: 0}, text);
  const button = make('button', {'aria-label': `Copy: ${title}`}, 'copy');
  const details = make('details', {class: 'copyable', open: isOpen ? '' : null}, make('summary', {}, button, title), remarks, block);
  button.onclick = () => {
    button.textContent = copyText(text) ? 'copied' : 'selected';
    if (button.textContent === 'copied') return;
    details.setAttribute('open', '');
    getSelection().selectAllChildren(block);
  };
  return details;
}

/** Gives the focus back to the element of the same `data-key`, if `redraw` replaces it. @param {function(): void} redraw */
function keepingFocus(redraw) {
  const key = document.activeElement?.getAttribute('data-key');
  redraw();
  if (!key) return;
  /** @type {?HTMLElement} */ (document.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({preventScroll: true});
}

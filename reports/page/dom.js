// Builds elements. Text from the database only ever becomes a text node or an attribute's value.

/** @typedef {Node|string|number|null|undefined|false} Child */

/**
 * Properties that start with `on` are handlers, and the others attributes.
 * @param {string} tag such as 'td' or 'svg:line'
 * @param {Object<string, *>} properties
 * @param {...(Child|Child[])} children
 * @returns {HTMLElement}
 */
function make(tag, properties = {}, ...children) {
  const element = tag.startsWith('svg:') ?
    document.createElementNS(SVG_NAMESPACE, tag.slice(4)) : document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith('on')) element[name] = value;
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

const SVG_NAMESPACE = new Range().createContextualFragment('<svg/>').firstChild.namespaceURI;

/** @param {string} id */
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

/** @param {Child[]} headings @param {(Child|Child[])[][]} rows */
function table(headings, rows) {
  return make('table', {}, make('tr', {}, headings.map((text) => make('th', {}, text))),
    rows.map((cells) => make('tr', {}, cells.map((cell) => make('td', {}, cell)))));
}

/** @param {string} text @returns {string} */
function shellQuoted(text) {
  return `'${text.replaceAll('\'', '\'\\\'\'')}'`;
}

/** @param {string} title @param {string} text @returns {HTMLElement[]} */
function copyable(title, text) {
  const block = make('pre', {}, text);
  const copy = (event) => {
    getSelection().selectAllChildren(block);
    event.target.textContent = document.execCommand('copy') ? 'copied' : 'selected';
  };
  return [make('h3', {}, title, ' ', make('button', {onclick: copy}, 'copy')), block];
}

// A sortable list that makes elements only for the rows in sight.

/**
 * `width` is the least, in pixels, and `grows` the share of any that are left. Where there is no room, columns with a
 * `spare` go, the greatest first. If that is not enough, the first column gets a line of its own.
 * @typedef {{title: string, width: number, grows?: number, spare?: number, about?: string, kind?: string,
 *   value: function(*): *, text?: function(*): string, tone?: function(*): ?string, style?: function(*): ?string,
 *   hint?: function(*): ?string}} Column
 */

const LINE_HEIGHT = 19;
const ROW_PADDING = 7;
/** Both sides of a row, and a scroll bar, whether or not there is one yet. */
const ROW_MARGINS = 36;

class List {
  /** @param {HTMLElement} element @param {function(*, boolean): void} onChoose @param {function(string): void} onSort */
  constructor(element, onChoose, onSort) {
    this.element = element;
    this.onChoose = onChoose;
    this.onSort = onSort;
    /** @type {Column[]} */
    this.allColumns = [];
    this.columns = this.allColumns;
    this.rows = [];
    this.chosen = null;
    this.order = '';
    this.rowHeight = LINE_HEIGHT;
    this.head = make('div', {class: 'row head', role: 'row'});
    this.body = make('div', {class: 'body'});
    element.append(this.head, this.body);
    element.onscroll = () => this.draw();
    element.onkeydown = (event) => this.step(event);
    new ResizeObserver(() => keepingFocus(() => this.layOut())).observe(element);
  }

  /** @param {Column[]} columns @param {Array} rows @param {string} order a title, after `-` to descend */
  show(columns, rows, order) {
    const sorted = columns.find((column) => column.title === order.replace(/^-/, ''));
    this.allColumns = columns;
    this.order = order;
    this.rows = sorted ? List.sort(rows, sorted, order.startsWith('-') ? -1 : 1) : rows;
    this.element.scrollTop = 0;
    this.layOut();
  }

  /** Rows without a value come last either way. @param {Array} rows @param {Column} column @param {number} sign @returns {Array} */
  static sort(rows, column, sign) {
    const keyed = rows.map((row) => [column.value(row), row]);
    keyed.sort(([a], [b]) => Number(a == null) - Number(b == null) || sign * (Number(a > b) - Number(a < b)));
    return keyed.map(([, row]) => row);
  }

  layOut() {
    const room = this.element.offsetWidth - ROW_MARGINS;
    const fits = () => this.columns.reduce((sum, column) => sum + column.width, 0) <= room;
    this.columns = this.allColumns;
    for (const minor of this.allColumns.filter((column) => column.spare).sort((a, b) => b.spare - a.spare)) {
      if (!fits() && minor.title !== this.order.replace(/^-/, '')) this.columns = this.columns.filter((column) => column !== minor);
    }
    const isStacked = !fits();
    const sentence = this.columns.some((column) => column.kind === 'sentence');
    const lines = !sentence ? 1 : room < 500 ? 6 : room < 1200 ? 3 : 2;
    /** @type {function(Column): string} */
    const track = ({width, grows}) => (isStacked ? `minmax(0, ${width * (grows ? 1.05 : 1)}fr)` :
      grows ? `minmax(${width}px, ${grows}fr)` : `${width}px`);
    const moreLines = !isStacked ? 0 : this.columns.some((column) => column.kind?.includes('wraps')) ? 1.7 : 1;
    this.rowHeight = Math.round((lines + moreLines) * LINE_HEIGHT) + ROW_PADDING;
    this.element.classList.toggle('stacked', isStacked);
    this.element.style.cssText = `--lines: ${lines}; --row-height: ${this.rowHeight}px; ` +
      `--columns: ${this.columns.slice(Number(isStacked)).map(track).join(' ')}`;
    this.head.replaceChildren(...this.columns.map((column) => this.heading(column)));
    this.draw();
  }

  /** @param {Column} column @returns {HTMLElement} */
  heading({title, kind, about}) {
    const direction = {[title]: 'ascending', [`-${title}`]: 'descending'}[this.order];
    const isNumeric = kind === 'number' || kind === 'heat';
    const descends = direction ? direction === 'ascending' : isNumeric;
    return make('button', {
      'class': isNumeric ? kind : null, 'role': 'columnheader', 'title': about ?? title, 'aria-sort': direction,
      'data-key': `column ${title}`, 'onclick': () => this.onSort((descends ? '-' : '') + title),
    }, title);
  }

  draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / this.rowHeight) - 4);
    const count = Math.ceil(this.element.clientHeight / this.rowHeight) + 8;
    this.body.style.height = `${this.rows.length * this.rowHeight}px`;
    this.body.style.paddingTop = `${first * this.rowHeight}px`;
    this.body.replaceChildren(...this.rows.slice(first, first + count).map((row) => make('div', {
      'class': 'row', 'role': 'row', 'aria-selected': row === this.chosen, 'onclick': () => this.onChoose(row, true),
    }, this.columns.map((column) => List.cell(column, row)))));
  }

  /** @param {Column} column @param {*} row @returns {HTMLElement} */
  static cell(column, row) {
    const text = column.text ? column.text(row) : figure(column.value(row));
    return make('span', {
      class: `${column.kind ?? ''} ${column.tone?.(row) ?? ''}`, role: 'gridcell',
      style: column.style?.(row), title: column.hint?.(row) ?? (text.length > 12 ? text.slice(0, 400) : null),
    }, text);
  }

  /** Marks the row, and scrolls to it if it is out of sight. @param {*} row */
  mark(row) {
    const top = this.rows.indexOf(row) * this.rowHeight;
    const lowest = top + this.rowHeight + this.head.offsetHeight - this.element.clientHeight;
    const {scrollTop} = this.element;
    const nearest = Math.min(Math.max(scrollTop, lowest), top);
    this.chosen = row;
    if (top >= 0) this.element.scrollTop = Math.abs(nearest - scrollTop) > this.element.clientHeight ? (top + lowest) / 2 : nearest;
    this.draw();
  }

  /** Moves the mark for a key. In a text field, Home and End keep their own meaning. @param {KeyboardEvent} event */
  step(event) {
    const screen = Math.max(1, Math.floor(this.element.clientHeight / this.rowHeight) - 2);
    const ends = event.target instanceof HTMLInputElement ? {} : {Home: -Infinity, End: Infinity};
    const distance = {ArrowDown: 1, ArrowUp: -1, PageDown: screen, PageUp: -screen, ...ends}[event.key];
    if (!distance || event.altKey || this.rows.length === 0) return;
    event.preventDefault();
    const index = Math.min(this.rows.length - 1, Math.max(0, this.rows.indexOf(this.chosen) + distance));
    this.onChoose(this.rows[index], false);
  }
}

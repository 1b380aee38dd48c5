// Reads the tables that reports/page/tables.c wrote. Each is decoded when it is first looked at.

/** @type {Map<string, string>} each table's JSON */
const stored = new Map();
/** @type {Map<string, {keys: Array, Row: function(new: Object, number)}>} */
const decoded = new Map();

/** @param {string} base64 @returns {Promise<string>} */
function inflate(base64) {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('deflate'))).text();
}

/** @returns {Promise} */
function loadTables() {
  return Promise.all([...document.scripts].filter((element) => element.dataset.table).map(async (element) => {
    stored.set(element.dataset.table, element.type === 'application/json' ? element.text : await inflate(element.text));
  }));
}

/** @param {{areSteps: number, cells: Array, texts: string[]}} column @returns {Array} */
function decodeColumn({areSteps, cells, texts}) {
  let last = 0;
  if (areSteps) return cells.map((step) => (step === null ? null : last += step));
  return cells.map((cell) => (typeof cell === 'string' ? texts[cell === '' ? last++ : Number(cell)] : cell));
}

/**
 * A row holds only its number, and each column is a getter: copying every cell into an object of its own
 * took a third of the time to open the page. `keys` is the first column.
 * @param {string} name
 * @returns {{keys: Array, Row: function(new: Object, number)}}
 */
function tableOf(name) {
  if (decoded.has(name)) return decoded.get(name);
  class Row {
    /** @param {number} row */
    constructor(row) {
      this.row = row;
    }
  }
  const [keys] = Object.entries(JSON.parse(stored.get(name))).map(([title, column]) => {
    const cells = decodeColumn(column);
    Object.defineProperty(Row.prototype, title, {get() { return cells[this.row]; }});
    return cells;
  });
  stored.delete(name);
  decoded.set(name, {keys, Row});
  return decoded.get(name);
}

/** @param {string} table @returns {Array} */
function readTable(table) {
  const {keys, Row} = tableOf(table);
  return keys.map((_, row) => new Row(row));
}

/** The rows whose first column is `key`. @param {string} table @param {?number} key @returns {Array} */
function rowsOf(table, key) {
  const {keys, Row} = tableOf(table);
  const rows = [];
  for (let row = keys.indexOf(key); row >= 0; row = keys.indexOf(key, row + 1)) rows.push(new Row(row));
  return rows;
}

/** @template T @param {Iterable<T>} items @param {function(T): *} keyOf @returns {Map<*, T[]>} */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

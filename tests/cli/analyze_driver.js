// Uses the page of `analyze --html` as a person would, and says what it sees, for analyze_test.c.

/** @returns {string[]} */
function drive() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const first = (selector) => all(`article:first-child ${selector}`);
  const texts = (elements) => elements.map((element) => element.textContent);
  const seen = [`loops: ${texts(all('#machine'))}, ${all('[data-loop]').length} rows`,
    `cpus: ${all('article').length}, tiles: ${texts(first('.tiles b')).slice(0, 2).join(' ')}`];

  const totals = texts(first('.total .heat')).map(Number);
  const busiest = totals.indexOf(Math.max(...totals));
  seen.push(`pressure: ${texts(first('th.heat'))[busiest]} ${totals[busiest].toFixed(2)}`,
    `chain: ${first('.chain .name').length} links, through ${texts(first('.chain td')).at(-1)}`);
  const passes = new Set(texts(first('.labels div')).map((label) => parseInt(label))).size;
  const marked = first('svg .critical').length;
  seen.push(`timeline: ${passes > 1}, marked in each pass: ${marked / passes}, ` +
    `joined: ${first('svg .link').length === marked - 1}`,
  `as text: ${texts(first('h2'))[0].startsWith('</div><img src=x>{{data}}"\\')} ${all('img, b b').length}`,
  `fits: ${document.documentElement.scrollWidth <= innerWidth}`);

  all('[data-loop]').at(-1).click();
  seen.push(`second: ${texts(first('.tiles b'))[0]}`);
  const background = () => getComputedStyle(document.body).backgroundColor;
  const light = background();
  all('#theme')[0].click();
  seen.push(`theme changes: ${background() !== light}`);
  return seen;
}

// Uses the page as a person would, and says what it sees, for page_test.c.

/** @returns {Promise<string[]>} */
async function drive() {
  await until(() => text('#count'));
  const seen = [`opens: ${text('[aria-current=true]')}`];
  const [canvas] = document.querySelectorAll('canvas');
  seen.push(`plotted: ${canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)}`);
  enter('query', 'VPMINSD');
  seen.push(`finding: ${text('#count')}; ${text('#detail').includes('agrees: 1 form')}`);

  press('#tabs button', 'Forms');
  enter('query', '');
  seen.push(`all: ${text('#count')}; few rows: ${count('.body .row') < 100}`);
  press('.head button', 'throughput');
  seen.push(`slowest: ${text('.body .name')}`);
  document.getElementById('list').scrollTop = 1e7;
  document.getElementById('list').dispatchEvent(new Event('scroll'));
  seen.push(`last: ${text('.body .row:last-child .name')}`);
  enter('verdict', 'differs');
  enter('metric', 'ports');
  seen.push(`wrong ports: ${text('#count')} ${text('.body .name')}`);
  enter('verdict', '');
  enter('metric', '');
  enter('query', 'add r64,m64');
  seen.push(`matrix: ${text('#detail table')}`, `command: ${text('#detail .copyable pre').split('\n')[0]}`);
  enter('query', 'img');
  seen.push(`as text: ${text('#detail h2').length} ${count('img, script:not([data-table])')} ${text('#machine').includes('/script')}`);

  enter('query', 'vpmulld');
  seen.push(`reason: ${text('#detail small.unstable')}`, `hint: ${document.querySelector('.body .number.unstable').title}`);

  enter('query', '');
  press('#tabs button', 'Core');
  press('#curves figcaption', 'l1_size');
  const across = (selector, name) => Math.round(document.querySelector(`#detail ${selector}`).getAttribute(name));
  seen.push(`core: ${text('#count')}, ${count('#curves svg')} plotted, ${text('#detail b')}`,
    `knee on its point: ${across('line.knee', 'x1') === across('circle:nth-of-type(2)', 'cx')}`,
    `checked: ${text('#machine').includes('self-check error 1.5%')} ${text('#detail').includes('it fuses')}`);

  press('#tabs button', 'Port');
  seen.push(`ports: ${count('.head .heat')}, coloured: ${count('.heat[style]') > 8}`);
  const background = () => getComputedStyle(document.body).backgroundColor;
  const light = background();
  press('#theme', '');
  seen.push(`theme changes: ${background() !== light}`);

  enter('cpu', [...document.querySelectorAll('#cpu option')].find((option) => !option.selected).value);
  press('#tabs button', 'Forms');
  seen.push(`measured: ${text('#detail pre').includes('imul r')} ${count('#detail circle') > 3}`);
  const strip = [...document.querySelectorAll('#detail svg')][0];
  const [low, high] = [...strip.querySelectorAll('text')].map((label) => label.textContent);
  seen.push(`strip: ${low} ${high} ${strip.querySelector('title').textContent}`);
  return seen;
}

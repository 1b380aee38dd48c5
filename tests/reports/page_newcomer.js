// Asks the page a newcomer's questions, and says what it answers, for page_test.c.

/** @param {string} selector @returns {HTMLElement[]} */
function all(selector) {
  return [...document.querySelectorAll(selector)];
}

/** @param {string} hash @returns {Promise} */
function visit(hash) {
  const isRead = new Promise((resolve) => addEventListener('hashchange', resolve, {once: true}));
  if (hash) location.hash = hash;
  else history.back();
  return isRead;
}

/** @returns {string[]} */
function trySearches() {
  const queries = ['jne', 'sal eax, cl', 'shl $5, %eax', 'shl eax, 1', 'IMUL  R64 ,R64', 'imul r9, r8', 'addq 8(%rdi), %rax',
    'movzwl (%rdi), %eax', 'mov rax, [rdi+rcx*8+16]', 'mov rax, qword ptr [rdi]', 'ADD (R64, M64)', 'ADD_LOCK_M32_I8',
    'VADDPD_Z (ZMM, K, ZMM, M64_1to8)', 'vaddpd zmm0 {k1}, zmm1, [rax]{1to8}', 'avx-512', 'avx2 gather', 'vp(min|max)sd',
    'cpuid or popcnt', 'cpuid popcnt', 'or', 'ADD64rm', '[(', 'rep movsb byte ptr [rdi], byte ptr [rsi]',
    'vcmpltps %ymm0, %ymm1, %ymm2', 'mov rax, [rbp-8]', 'imul r64 r64', 'add r/m64, r64', 'aes-ni',
    ' 4011: 48 0f af c3 \timul %rbx,%rax', 'vpmulld ymm17, ymm1, ymm2', 'popcnt rax, rbx, rcx'];
  const seen = queries.map((query) => {
    enter('query', query);
    return `${query} -> ${text('.body .name')}; ${count('.body .row')}`;
  });
  enter('query', '');
  enter('isa', 'AVX2');
  seen.push(`AVX2 has its gathers: ${text('.body').includes('vpgatherdd') && text('.body').includes('vpermd')}`);
  enter('isa', '');
  return seen;
}

/** @returns {string[]} */
function askWhy() {
  enter('query', 'popcnt');
  const uops = all('.tiles div')[2].textContent;
  enter('query', 'rep movsb');
  const seen = [`why: ${uops}|${text('.tiles small')}`];
  enter('query', 'vmovd');
  seen.push(`bound: ${text('#detail ol')}`);
  enter('query', 'hlt');
  const skipped = text('#notice');
  press('#notice a', 'Show');
  seen.push(`skipped: ${skipped}; then ${text('#detail h2')} ${text('#detail .uncertain')}`);
  press('#tabs button', 'LLVM');
  enter('query', 'imul r64, r64');
  const lacking = text('#notice');
  press('#notice a', 'imul');
  seen.push(`no finding: ${lacking}; then ${text('[aria-current=true]')} ${text('#detail h2')}`);
  enter('query', 'zzz');
  seen.push(`nothing: ${text('#notice')}`);
  press('#notice a', 'Clear');
  const hasUnits = text('#legend').includes('in cycles') && count('#legend .unstable') === 1;
  press('#tabs button', 'Port');
  enter('query', 'mov r64, r64');
  seen.push(`no port: ${text('#notice')}`);
  press('#tabs button', 'Core');
  seen.push(`facts: ${text('#count')}`);
  press('#tabs button', 'Port');
  return [...seen, `legends: ${hasUnits} ${count('#legend .heat') > 2}`];
}

/** @returns {string[]} */
function readFinding() {
  press('#tabs button', 'LLVM');
  enter('query', 'vpminsd');
  const copied = [];
  document.execCommand = () => copied.push(document.querySelector('textarea').value);
  for (const title of ['Patch', 'Reproducer', 'Issue']) document.querySelector(`[aria-label^="Copy: ${title}"]`).click();
  const seen = [`cause first: ${text('#detail div > :first-child') === text('.body .sentence')}`,
    `copied: ${/InstRW.*VPMINSD/.test(copied[0])} ${copied[1].startsWith('//') && !copied[1].includes('```')} ${copied[2].startsWith('## ')}`];
  seen.push(`command: ${all('#detail pre')[1].textContent.replace(/\d+ --llvm.*/, '')}`);
  enter('query', 'dispatch width');
  seen.push(`core fact: ${text('#detail pre').includes('let IssueWidth = 9;')}`);
  enter('query', '');
  return seen;
}

/** @returns {Promise<string[]>} */
async function moveAround() {
  const findings = text('#count');
  press('#tabs button', 'Forms');
  enter('status', 'unstable');
  press('#tabs button', 'LLVM');
  const seen = [`hidden filter: ${text('#count') === findings}`];
  for (const query of ['v', 'vp']) enter('query', query);
  const views = [];
  for (let i = 0; i < 3; i++) {
    await visit('');
    views.push(text('[aria-current=true]') + (byId('status').hidden ? byId('query').value : ` ${byId('status').value}`));
  }
  await visit('#form=filler+300');
  const [row, list] = [all('[aria-selected=true]')[0], byId('list')].map((element) => element.getBoundingClientRect());
  seen.push(`back: ${views.join(', ')}`, `linked row in sight: ${row.top > list.top && row.bottom < list.bottom}`);
  await visit('#form=nonesuch');
  seen.push(`unknown: ${text('#detail')}; ${count('[aria-selected=true]')} marked`);
  await visit('#tab=findings&finding=999');
  return [...seen, `unknown finding: ${text('#detail')}`];
}

/** @returns {string[]} */
function openGroups() {
  press('#tabs button', 'Port');
  press('.body .row', 'add r64, r64');
  const members = all('#detail .links a').map((element) => element.textContent).join('|');
  press('#detail a', 'List');
  const seen = [`pattern: ${members}; then ${text('#count')} ${text('#only')}`];
  press('#tabs button', 'LLVM');
  const [plot] = page.plots;
  const point = plot.points.reduce((best, other) => (other.forms.length > best.forms.length ? other : best));
  const [x, y] = plot.pixel(point.x, point.y);
  const {left, top} = plot.canvas.getBoundingClientRect();
  plot.canvas.dispatchEvent(new MouseEvent('click', {clientX: left + x, clientY: top + y}));
  seen.push(`point: ${point.forms.length > 1 && point.forms.every((form) => text('.body').includes(form.name)) && count('.body .row') < 9}`);
  press('#only', '');
  enter('baseline', all('#baseline option')[1].value);
  seen.push(`baseline: ${count('.body .fixed') > 0 && count('.body .fixed, .body .broken') === count('.body .row')}`);
  seen.push(`change: ${/^\w+, (fixed|broken): old had .+, new has .+, and it measures/.test(text('#detail p'))}`);
  enter('isa', 'I86');
  go({form: 'imul r64, r64'});
  enter('cpu', all('#cpu option')[1].value);
  seen.push(`other CPU: ${text('#detail h2')}, ${text('#count')}, model hidden: ${byId('model').hidden}`);
  enter('cpu', all('#cpu option')[0].value);
  go({...NO_FILTERS, form: ''});
  return seen;
}

/** @returns {string[]} */
function useKeys() {
  const heading = all('.head button').find((element) => element.textContent === 'throughput');
  heading.focus({focusVisible: true});
  heading.click();
  const isOutlined = [...document.styleSheets[0].cssRules].find((rule) => rule.selectorText === ':focus-visible').style.outline;
  const seen = [`focus: ${document.activeElement.dataset.key}, ${isOutlined.match(/solid/)}`];
  byId('query').focus();
  byId('query').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown'}));
  seen.push(`arrows: ${text('#detail h2') === text('.body .row:nth-child(2) .name')}, ${document.activeElement.id}`);
  enter('query', 'add r64, r64');
  seen.push(`search after sorting: ${text('#detail h2')}, ${count('[aria-sort]')}`);
  enter('query', '');
  const cut = all('#tabs button').flatMap((_, i) => {
    all('#tabs button')[i].click();
    return [byId('list'), ...all('.head button')].filter((element) => element.scrollWidth > element.clientWidth)
      .map((element) => element.id || element.textContent);
  });
  return [...seen, `cut headings: ${cut}`];
}

/** @returns {Promise<string[]>} */
async function drive() {
  await until(() => text('#count'));
  return [...trySearches(), ...askWhy(), ...readFinding(), ...await moveAround(), ...openGroups(), ...useKeys()];
}

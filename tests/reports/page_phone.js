// Looks at the page on a narrow screen, for page_test.c.

/** @returns {Promise<string[]>} */
async function drive() {
  await until(() => text('#count'));
  // The browser's window is no narrower than 500 pixels.
  document.body.style.width = '360px';
  enter('query', 'imul');
  const isInSight = (element) => element.getBoundingClientRect().right <= 360 && element.scrollWidth <= element.clientWidth;
  const headings = [...document.querySelectorAll('.head button')].filter(isInSight).map((element) => element.textContent);
  const seen = [`in sight: ${headings.filter((title) => ['throughput', 'ports'].includes(title)).join(' ')}`];
  press('.body .row', 'imul r64');
  seen.push(`panel in sight: ${document.querySelector('#detail h2').getBoundingClientRect().bottom < innerHeight && scrollY > 0}`);
  enter('query', 'add r64, m64');
  const ports = document.querySelector('.body .wraps');
  seen.push(`whole ports: ${isInSight(ports) && ports.scrollHeight <= ports.clientHeight + 1}`);
  enter('query', '');
  const wide = ['Forms', 'LLVM', 'Port', 'Core'].filter((tab) => {
    press('#tabs button', tab);
    return [document.body, byId('list')].some((element) => element.scrollWidth > element.clientWidth);
  });
  return [...seen, `sideways: ${wide}`];
}

// Replaces the page with what its driver saw, for browser.c.

onload = () => {
  const outcome = document.createElement('pre');
  try {
    outcome.textContent = ['SEEN', ...drive(), ''].join('\n');
  } catch (error) {
    outcome.textContent = `SEEN\n${error.stack}`;
  }
  document.body.replaceChildren(outcome);
};

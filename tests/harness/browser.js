// What drivers have to use a page with. At the end it replaces the page with what the driver saw, for browser.c.

/** @param {function(): *} isTrue @returns {Promise} */
async function until(isTrue) {
  for (let tries = 0; !isTrue(); tries++) {
    if (tries === 3000) throw new Error(`never true: ${isTrue}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** @param {string} id @param {string} value */
function enter(id, value) {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event('input'));
}

/** @param {string} selector @param {string} start */
function press(selector, start) {
  [...document.querySelectorAll(selector)].find((element) => element.textContent.startsWith(start)).click();
}

/** @param {string} selector @returns {string} */
function text(selector) {
  return document.querySelector(selector)?.textContent;
}

/** @param {string} selector @returns {number} */
function count(selector) {
  return document.querySelectorAll(selector).length;
}

// An open frame holds back the load event, at which the browser prints the page.
(async () => {
  const frame = document.documentElement.appendChild(document.createElement('iframe'));
  const outcome = document.createElement('pre');
  frame.hidden = true;
  frame.contentDocument.open();
  try {
    outcome.textContent = ['SEEN', ...await drive(), ''].join('\n');
  } catch (error) {
    outcome.textContent = `SEEN\n${error.stack}`;
  }
  document.body.replaceChildren(outcome);
  frame.contentDocument.close();
  frame.remove();
})();

/* Opens a page in headless Chromium, with no network. */
#pragma once

/* `driver` is a script of the source tree that defines drive(), which returns or promises lines.
 * Gives those lines, as HTML and until the next program is run; NULL if the page did not load. */
const char *browser_drive(const char *page, const char *driver, unsigned width);

#include "tests/harness/browser.h"

#include "tests/harness/results.h"

#include <stdio.h>
#include <string.h>

const char *browser_drive(const char *page, const char *driver, unsigned width)
{
    struct buffer driven = {0};
    buffer_printf(&driven, "%s<script>", page);
    results_read_source(&driven, driver);
    results_read_source(&driven, "tests/harness/browser.js");
    buffer_append_text(&driven, "</script>");
    test_write_file("page.html", buffer_text(&driven));
    buffer_free(&driven);

    char window[32];
    snprintf(window, sizeof window, "--window-size=%u,900", width);
    const char *document = OUTPUT(
        test_run((const char *[]){"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                                  "--user-data-dir=profile", "--disable-background-networking",
                                  "--host-resolver-rules=MAP * ~NOTFOUND", window, "--dump-dom",
                                  "page.html", NULL},
                 ""));
    return strstr(document, "<pre>SEEN");
}

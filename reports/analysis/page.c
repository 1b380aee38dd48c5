#include "reports/analysis/page.h"

#include "reports/analysis/json.h"
#include "reports/analysis/row.h"
#include "support/asset.h"
#include "support/template.h"
#include "support/xml.h"

enum {
    MOST_LOOPS = 500,
};

bool analysis_page_has_room(const struct analysis_page *page)
{
    return page->count < MOST_LOOPS;
}

void analysis_page_add(struct analysis_page *page, const struct analysis *analyses, size_t count,
                       unsigned view)
{
    if (!analysis_page_has_room(page)) {
        page->left_out++;
        return;
    }
    buffer_append_text(&page->loops, page->count++ > 0 ? ",\n" : "");
    for (size_t i = 0; i < count; i++) {
        buffer_append_byte(&page->loops, i == 0 ? '[' : ',');
        analysis_append_json(&page->loops, &analyses[i], view | ROW_CPU | ROW_FOR_SCRIPTS);
    }
    buffer_append_byte(&page->loops, ']');
}

/* Any hole but the data is the path of an asset. */
static void fill_hole(void *context, const char *name, FILE *output)
{
    const struct analysis_page *page = context;
    if (!text_equal(name, "data")) {
        fputs(asset_get(name)->data, output);
        return;
    }
    fprintf(output, "{\"leftOut\":%zu,\"loops\":[", page->left_out);
    xml_write_text(output, buffer_text(&page->loops));
    fputs("]}", output);
}

void analysis_page_write(const struct analysis_page *page, FILE *output)
{
    template_write(output, "reports/analysis/page/page.html", fill_hole, (void *)page);
}

void analysis_page_free(struct analysis_page *page)
{
    buffer_free(&page->loops);
}

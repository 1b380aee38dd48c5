/* libFuzzer's entry. The variable PARSER says which parser gets the input. */
#include "tests/harness/parsers.h"
#include "support/text.h"

static const struct parser {
    const char *name;
    bool (*parse)(struct bytes input);
} parsers[] = {
    {"source", parse_source}, {"values", parse_values}, {"blocks", parse_blocks},
    {"object", parse_object}, {"code", parse_code},     {"yaml", parse_benchmarks},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("PARSER");
    TABLE_EACH(parser, parsers) {
        if (name && text_equal(name, parser->name)) {
            parser->parse((struct bytes){data, size});
            return 0;
        }
    }
    abort();
}

#include "schema/core.h"

#include "support/text.h"

static const char *const names[METHOD_COUNT] = {
    [METHOD_LEAST] = "least",       [METHOD_GREATEST] = "greatest", [METHOD_RATE] = "rate",
    [METHOD_EXCESS] = "excess",     [METHOD_TEST] = "test",         [METHOD_KNEE] = "knee",
    [METHOD_CAPACITY] = "capacity", [METHOD_CURVE] = "curve"};

const char *core_method_name(enum core_method method)
{
    return names[method];
}

enum core_method core_method_named(const char *name)
{
    enum core_method method = 0;
    while (method < METHOD_COUNT && !text_equal(names[method], name))
        method++;
    return method;
}

bool core_method_has_baseline(enum core_method method)
{
    return method == METHOD_EXCESS || method == METHOD_TEST || method == METHOD_CAPACITY;
}

/* Injected results for any forms of the catalogue, in the run of results.h. */
#pragma once

#include "tests/harness/results.h"

/* Ports are sets between "+", with "2*" before one that a uop holds for two cycles; NULL if they
 * are unknown. Latencies are "source>destination=cycles", with a third end for the class of data.
 */
struct given {
    const char *form;
    double throughput;
    const char *ports, *latencies;
    int uops; /* 0 for one */
};

/* Makes a database whose run has its port sets, and no form. */
void given_create(const char *path);
void given_add_forms(const char *path, const struct given *givens, size_t count);
#define GIVEN(path, ...)                                                                           \
    given_add_forms(path, (const struct given[]){__VA_ARGS__},                                     \
                    COUNT_OF(((const struct given[]){__VA_ARGS__})))
/* `facts` is a JSON object of names and values. */
void given_add_facts(const char *path, const char *facts);

/* Takes each difference apart into faults, and files each fault under its cause. A fault is one
 * change to what the model says of one form. Faults with the same key have the same cause. */
#pragma once

#include "isa/x86/form.h"
#include "reports/model/port_match.h"
#include "reports/model/subjects.h"
#include "support/lookup.h"

#include <inttypes.h>

enum metric {
    METRIC_LATENCY,
    METRIC_THROUGHPUT,
    METRIC_UOPS,
    METRIC_PORTS,
    METRIC_IDIOM,
    METRIC_ELIMINATION,
    METRIC_FALSE_DEPENDENCY,
    METRIC_COUNT,
};

/* What a fault's `change` is added to. */
enum aspect {
    ASPECT_LATENCY,     /* every latency of the form */
    ASPECT_ADDRESS,     /* those from its address */
    ASPECT_SOURCE,      /* those from the operand */
    ASPECT_ADVANCE,     /* the same, which has waited for the load */
    ASPECT_DESTINATION, /* those to the operand */
    ASPECT_UOPS,
    ASPECT_UNITS,     /* the number of the model's units whose names have the operand as stem */
    ASPECT_RESOURCES, /* nothing: it should have the measured ports and throughput */
    ASPECT_BEHAVIOUR, /* 1 if the model should say yes to the metric, and -1 if no */
    ASPECT_COUNT,
};

extern const char *const metric_names[METRIC_COUNT];
extern const char *const aspect_names[ASPECT_COUNT];

/* A model whose verdicts are stored. */
struct evidence {
    struct database *database;
    int64_t model_id;
    const struct subjects *subjects;
    const struct port_match *match;
    const char *file; /* of the model, or NULL */
    double dispatch_width;
};

/* A form that differs in something. */
struct suspect {
    int64_t id, class_id; /* of model_forms and model_classes */
    const struct subject_row *row;
    const struct mca_snippet *table;
    struct form form;
    bool has_memory, stores;
    uint64_t units; /* that the model gives it, but for those that serve memory */
    double share, same_register_share;
    struct figure {
        bool differs;
        double measured; /* 1 for yes */
        char *condition;
    } figures[METRIC_COUNT];
};

struct fault {
    const struct suspect *suspect;
    enum metric metric;
    enum aspect aspect;
    int change;
    double error; /* the cycles by which it misjudges real code, each time the form runs */
    char operand[32];
    size_t cause;
    char pair[64];             /* that shows a fault of a latency, as `op2 -> op1`; or empty */
    double measured, modelled; /* of that pair */
};

struct cause {
    struct buffer claim; /* follows "The model"; `@` stands for the forms */
    const char *file;
    bool is_general;               /* it has nothing to do with which classes it touches */
    size_t leader;                 /* the cause whose finding it is part of; at first, itself */
    const struct suspect *speaker; /* the plainest form, whose figures the claim gives */
};

struct faults {
    const struct evidence *evidence;
    ARRAY(struct suspect) suspects;
    ARRAY(struct fault) all;
    ARRAY(struct cause) causes;
    struct lookup keys;
};

void faults_find(struct faults *faults, const struct evidence *evidence);
void faults_free(struct faults *faults);

/* The rest is for the files that find faults. */

/* The index of the cause with this key, which is made if need be. */
size_t faults_cause(struct faults *faults, const char *key_format, ...)
    __attribute__((format(printf, 2, 3)));
/* Says what is wrong, unless a plainer form has done so. */
void faults_claim(struct faults *faults, size_t cause, const struct suspect *suspect,
                  const char *format, ...) __attribute__((format(printf, 4, 5)));
void faults_add(struct faults *faults, struct fault fault, const char *operand);
/* The cause of all faults of a form whose elimination the model has wrong, or SIZE_MAX. */
size_t faults_elimination(struct faults *faults, const struct suspect *suspect);

void latency_faults_find(struct faults *faults);
void resource_faults_find(struct faults *faults);

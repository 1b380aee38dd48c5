/* What LLVM's sources say of every opcode, and of how one CPU's model schedules it. */
#pragma once

#include "reports/llvm/records.h"
#include "support/lookup.h"

/* A ProcResource or a ProcResGroup. */
struct sched_resource {
    const char *name;
    struct location location;
    int units;                          /* 0 for a group */
    int buffer_size;                    /* -1 if it has no scheduler of its own */
    const struct sched_resource *super; /* which every use of it uses too, or NULL */
    struct words members;               /* of a group */
    bool has_counter;                   /* X86PfmCounters.td names it */
};

typedef ARRAY(struct sched_write *) sched_writes;

struct sched_write {
    const char *name;
    struct location location; /* of what gives it its figures in this model */
    struct location declared;
    bool is_shared;      /* X86Schedule.td declares it, and each model gives it figures */
    bool is_unsupported; /* by this model */
    int latency, uops;
    struct words resources, cycles; /* the second may be empty, for a cycle on each */
    /* One with parts has no figures of its own. A sequence is their sum, an alias has one, and a
     * variant has those of its last case. */
    sched_writes parts;
    bool is_variant, is_alias;
    bool is_special_case;       /* some variant chooses it in a case other than its last */
    struct sched_write *folded; /* the same with a load, or NULL */
};

struct sched_read {
    const char *name;
    struct location location;
    bool is_shared;
    int advance;
};

/* A write for each register that an opcode defines, and a read for each operand that it uses:
 * first the explicit ones, then the implicit ones. Either list may end early. */
struct sched_list {
    sched_writes writes;
    ARRAY(struct sched_read *) reads;
};

/* An InstRW. */
struct sched_override {
    struct location location;
    struct sched_list list;
    struct words names;     /* of its writes and reads, as it has them */
    struct words selection; /* `instrs` or `instregex`, and their arguments */
};

enum sched_operand {
    SCHED_REGISTER,
    SCHED_BASE,
    SCHED_INDEX,
    SCHED_SCALE,
    SCHED_DISPLACEMENT,
    SCHED_SEGMENT,
    SCHED_CONDITION,
    SCHED_IMMEDIATE,
};

struct sched_opcode {
    const char *name;
    struct location location;
    const struct record *record;        /* for schedule_append_encoding */
    ARRAY(enum sched_operand) operands; /* as `llvm-mc --show-inst` lists them */
    size_t def_count;                   /* the first so many are written, and the rest read */
    struct words implicit_defs, implicit_uses;
    struct words predicates;               /* such as HasAVX2 */
    const char *syntax;                    /* its AsmString */
    bool is_pseudo;                        /* it has no encoding */
    bool is_locked, is_repeated;           /* it stands for an instruction with that prefix */
    struct sched_list own;                 /* from its definition, for every model */
    const struct sched_override *override; /* of this model, or NULL */
};

struct schedule {
    const char *model;        /* such as Znver4Model; NULL if LLVM does not know the CPU */
    struct location location; /* of the model */
    bool has_own_file;        /* the generic models have not, and describe no instructions */
    text_list cpus;           /* all that share the model */
    ARRAY(struct sched_resource) resources;
    ARRAY(struct sched_write) writes; /* of every model, in the order of their declarations */
    ARRAY(struct sched_read) reads;
    ARRAY(struct sched_override) overrides;
    ARRAY(struct sched_opcode) opcodes;
    struct lookup write_names, read_names, opcode_names;
    struct records records;
};

/* `root` is that of an llvm-project tree. The first call for a tree takes some seconds. Call
 * schedule_free even after a failure. */
bool schedule_load(struct schedule *schedule, const struct llvm *llvm, const char *root,
                   const char *cpu, struct error *error);
void schedule_free(struct schedule *schedule);

/* Each returns NULL for a name that it does not know. */
struct sched_opcode *schedule_opcode(const struct schedule *schedule, const char *name);
struct sched_write *schedule_write(const struct schedule *schedule, const char *name);
struct sched_read *schedule_read(const struct schedule *schedule, const char *name);
struct sched_resource *schedule_resource(const struct schedule *schedule, const char *name);
/* What schedules the opcode in this model. */
const struct sched_list *schedule_list(const struct sched_opcode *opcode);
/* Appends a text that is the same for opcodes with one encoding, prefixes aside. */
void schedule_append_encoding(struct buffer *key, const struct sched_opcode *opcode);
/* The same for those with one mnemonic and operands of the same types. */
void schedule_append_signature(struct buffer *key, const struct sched_opcode *opcode);
/* The features and the tuning of any CPU. False if LLVM does not know it. */
bool schedule_features(const struct schedule *schedule, const char *cpu, struct words *features,
                       struct words *tuning);
/* The feature that a predicate such as HasAVX2 asks for, or NULL. */
const char *schedule_feature_of(const struct schedule *schedule, const char *predicate);

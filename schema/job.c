#include "schema/job.h"

#include "schema/query.h"

#include <string.h>
#include <sys/param.h>

static int64_t hash_of(struct bytes bytes)
{
    uint64_t hash = bytes.size;
    for (size_t i = 0; i < bytes.size; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes.data + i, MIN(sizeof word, bytes.size - i));
        hash = (hash ^ word ^ hash >> 29) * 0x9e3779b97f4a7c15;
    }
    return (int64_t)hash;
}

static int64_t find_or_add_state(struct database *database, struct bytes state)
{
    int64_t hash = hash_of(state);
    int64_t id = database_integer(database, "job/find_state", VALUES(hash, state));
    return id ? id : database_insert(database, "job/add_state", VALUES(hash, state));
}

int64_t job_add(struct database *database, const struct job *job)
{
    const struct job_code *code = &job->code;
    int64_t state_id = find_or_add_state(database, code->state);
    int64_t id = database_insert(database, "job/add",
                                 VALUES(job->run_id, value_id(job->form_id), value_id(job->pair_id),
                                        job->kind, job->label, job->data ? job->data : "ordinary",
                                        job->copies));
    struct value loop_register =
        code->loop_register == LOOP_IN_MEMORY ? value_null() : value_integer(code->loop_register);
    database_execute(database, "job/add_snippet",
                     VALUES(id, state_id, code->setup, code->body, code->rewind, code->unroll,
                            loop_register, code->body_instructions, code->rewind_instructions,
                            code->traits));
    return id;
}

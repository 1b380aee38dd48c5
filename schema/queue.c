#include "schema/queue.h"

#include "schema/locks.h"
#include "schema/query.h"
#include "schema/sample_packing.h"
#include "support/text.h"

#include <string.h>

enum {
    LEASE_SECONDS = 120,
};

static void read_job(const struct query *row, struct claimed_job *job)
{
    enum {
        ID,
        ATTEMPTS,
        SAMPLE_COUNT,
        SAMPLE_UNIT,
        FIRST_PROBE,
        COPIES,
        UNROLL,
        LOOP_REGISTER,
        BODY_INSTRUCTIONS,
        REWIND_INSTRUCTIONS,
        TRAITS,
        FIRST_BLOB
    };
    *job = (struct claimed_job){
        .id = query_integer(row, ID),
        .attempts = (uint32_t)query_integer(row, ATTEMPTS),
        .stored_samples = (size_t)query_integer(row, SAMPLE_COUNT),
        .origin = {query_integer(row, SAMPLE_UNIT), query_integer(row, FIRST_PROBE)},
        .copies = query_integer(row, COPIES),
        .code.unroll = (uint32_t)query_integer(row, UNROLL),
        .code.loop_register = (int32_t)query_integer(row, LOOP_REGISTER),
        .code.body_instructions = (uint32_t)query_integer(row, BODY_INSTRUCTIONS),
        .code.rewind_instructions = (uint32_t)query_integer(row, REWIND_INSTRUCTIONS),
        .code.traits = (uint32_t)query_integer(row, TRAITS),
    };
    struct bytes *parts[] = {&job->code.state, &job->code.setup, &job->code.body,
                             &job->code.rewind};
    TABLE_EACH(part, parts) {
        **part = query_bytes(row, FIRST_BLOB + (int)(part - parts));
        buffer_append(&job->storage, (*part)->data, (*part)->size);
    }
    const uint8_t *next = buffer_bytes(&job->storage).data;
    TABLE_EACH(part, parts) {
        (*part)->data = next;
        next += (*part)->size;
    }
}

/* A reason that is not one of the sampler's came from queue_measure_again. */
static enum rejection rejection_named(const char *reason)
{
    if (!reason)
        return SAMPLE_ACCEPTED;
    enum rejection rejection = SAMPLE_ACCEPTED + 1;
    while (rejection < REJECTED_MEASURED_AGAIN && !text_equal(rejection_reason(rejection), reason))
        rejection++;
    return rejection;
}

static void read_samples(struct database *database, struct claimed_job *job)
{
    enum {
        CYCLES,
        PROBE,
        REASON
    };
    struct query *rows = database_query(database, "queue/samples", VALUES(job->id));
    while (query_next(rows))
        *ARRAY_PUSH(&job->samples) =
            (struct sample){.cycles = query_real(rows, CYCLES),
                            .probe = query_real(rows, PROBE),
                            .rejection = rejection_named(query_text(rows, REASON))};
    job->stored_samples = job->samples.count;
}

void queue_claim(struct database *database, int64_t run_id, const struct claim_owner *owner,
                 size_t limit, struct claim *claim)
{
    claim_free(claim);
    claim->run_id = run_id;
    claim->token = database_insert(
        database, "queue/add_claim",
        VALUES(run_id, owner->pid_space, owner->pid, owner->pid_start, LEASE_SECONDS));
    if (!claim->token)
        return;
    locks_hold_token(database, claim->token, true);
    database_execute(database, "queue/claim", VALUES(run_id, claim->token, limit));
    struct query *jobs = database_query(database, "queue/claimed", VALUES(claim->token));
    while (query_next(jobs))
        read_job(jobs, ARRAY_PUSH(&claim->jobs));
    bool is_sweep = database_integer(database, "queue/is_sweep", VALUES(run_id));
    ARRAY_EACH(job, &claim->jobs) {
        job->code.traits |= is_sweep ? 0 : JOB_IS_USERS_CODE;
        if (job->stored_samples > 0)
            read_samples(database, job);
    }
}

static void release(struct database *database, int64_t token)
{
    database_execute(database, "queue/release", VALUES(token));
    database_execute(database, "queue/delete_claim", VALUES(token));
}

/* The snippet could have written anything here, and what is not a number must still be JSON. */
static void store_counts(struct database *database, const struct claimed_job *job, size_t index)
{
    const struct sample *sample = &job->samples.items[index];
    size_t count = MAX_COUNTERS;
    while (count > 0 && !isfinite(sample->counts[count - 1]))
        count--;
    struct buffer json = {0};
    buffer_append_byte(&json, '[');
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&json, i > 0 ? "," : "");
        if (isfinite(sample->counts[i]))
            buffer_printf(&json, "%lld", llroundf(sample->counts[i]));
        else
            buffer_append_text(&json, "null");
    }
    buffer_append_byte(&json, ']');
    database_execute(database, "queue/add_counts",
                     VALUES(job->id, index, sample->counted_bodies, buffer_text(&json)));
    buffer_free(&json);
}

static void store_samples(struct database *database, const struct claimed_job *job,
                          struct value cycles, struct buffer *packed)
{
    struct sample_origin origin = job->origin;
    if (!origin.unit && cycles.type == VALUE_INTEGER)
        origin.unit = cycles.integer * job->copies;
    for (size_t i = job->stored_samples; i < job->samples.count; i++) {
        const struct sample *sample = &job->samples.items[i];
        if (!sample_pack(packed, sample, &origin))
            database_execute(database, "queue/add_sample",
                             VALUES(job->id, i, sample->cycles, sample->context_switches,
                                    sample->page_faults, llround(sample->drift * 1e6),
                                    llround(sample->probe * 1e6),
                                    rejection_reason(sample->rejection)));
        if (sample->counted_bodies > 0)
            store_counts(database, job, i);
    }
}

/* Which of a run's jobs have counts to take the median of. */
struct run_events {
    int64_t run_id;
    bool has_user_events, counts_ports;
};

static bool has_role(struct database *database, int64_t run_id, const char *role)
{
    return database_integer(database, "events/count_role", VALUES(run_id, role)) > 0;
}

static void store_count_medians(struct database *database, int64_t run_id,
                                const struct claimed_job *job)
{
    database_execute(database, "queue/forget_count_medians", VALUES(job->id));
    database_execute(database, "queue/add_count_medians",
                     VALUES(job->id, run_id, job->code.traits & JOB_COUNTS_PORTS));
}

static void finish_job(struct database *database, const struct run_events *run,
                       const struct claimed_job *job)
{
    static const int steps[] = {[FATE_RETRY] = 0, [FATE_DONE] = 1, [FATE_FAILED] = 3};
    bool has_failed = job->fate == FATE_FAILED;
    struct value cycles = value_millionths(has_failed ? NAN : job->cycles / (double)job->copies);
    struct value spread = value_millionths(has_failed ? NAN : job->spread / (double)job->copies);
    struct buffer packed = {0};
    store_samples(database, job, cycles, &packed);
    database_execute(database, "queue/record",
                     VALUES(job->id, steps[job->fate], job->samples.count, buffer_text(&packed),
                            cycles, spread, has_failed ? NULL : job->reason,
                            has_failed ? job->reason : NULL));
    buffer_free(&packed);
    bool has_counts =
        run->has_user_events || (job->code.traits & JOB_COUNTS_PORTS && run->counts_ports);
    if (has_counts && job->fate == FATE_DONE)
        store_count_medians(database, run->run_id, job);
}

int64_t queue_finish(struct database *database, const struct claim *claim)
{
    if (claim->token)
        locks_hold_token(database, claim->token, false);
    if (!database_integer(database, "queue/holds_claim", VALUES(claim->token)))
        return 0;
    struct run_events run = {claim->run_id, has_role(database, claim->run_id, "user"),
                             has_role(database, claim->run_id, "uops") ||
                                 has_role(database, claim->run_id, "port")};
    int64_t finished = 0;
    ARRAY_EACH(job, &claim->jobs) {
        if (job->fate != FATE_UNTRIED)
            finish_job(database, &run, job);
        finished += job->fate == FATE_DONE || job->fate == FATE_FAILED;
    }
    release(database, claim->token);
    return finished;
}

void claim_free(struct claim *claim)
{
    ARRAY_EACH(job, &claim->jobs) {
        buffer_free(&job->storage);
        free(job->samples.items);
        free(job->reason);
    }
    free(claim->jobs.items);
    memset(claim, 0, sizeof *claim);
}

void queue_take_over(struct database *database, int64_t run_id, const char *own_space,
                     bool (*is_gone)(const struct claim_owner *owner))
{
    enum {
        TOKEN,
        PID_SPACE,
        PID,
        PID_START,
        HAS_EXPIRED
    };
    ARRAY(int64_t) abandoned = {0};
    struct query *claims = database_query(database, "queue/claims", VALUES(run_id));
    while (query_next(claims)) {
        struct claim_owner owner = {.pid = query_integer(claims, PID),
                                    .pid_start = query_integer(claims, PID_START)};
        text_copy(owner.pid_space, sizeof owner.pid_space, query_text(claims, PID_SPACE));
        if (query_integer(claims, HAS_EXPIRED) || is_gone(&owner) ||
            (!text_equal(owner.pid_space, own_space) &&
             locks_token_is_free(database, query_integer(claims, TOKEN))))
            *ARRAY_PUSH(&abandoned) = query_integer(claims, TOKEN);
    }
    ARRAY_EACH(token, &abandoned)
        release(database, *token);
    free(abandoned.items);
}

int64_t queue_unfinished(struct database *database, int64_t run_id)
{
    return database_integer(database, "queue/unfinished", VALUES(run_id));
}

typedef ARRAY(int64_t) job_ids;

static job_ids find_jobs(struct database *database, const char *query, struct values arguments)
{
    job_ids ids = {0};
    for (struct query *rows = database_query(database, query, arguments); query_next(rows);)
        *ARRAY_PUSH(&ids) = query_integer(rows, 0);
    return ids;
}

void queue_reopen_unstable(struct database *database, int64_t run_id)
{
    job_ids ids = find_jobs(database, "queue/unstable", VALUES(run_id));
    ARRAY_EACH(id, &ids)
        database_execute(database, "queue/reopen", VALUES(*id));
    free(ids.items);
}

void queue_reject_shared(struct database *database, int64_t run_id, double probe_limit)
{
    job_ids ids = find_jobs(database, "queue/shared", VALUES(run_id, probe_limit * 1e6));
    ARRAY_EACH(id, &ids) {
        database_execute(database, "queue/reject",
                         VALUES(*id, rejection_reason(REJECTED_BUSY_SIBLING), probe_limit * 1e6));
        database_execute(database, "queue/reopen", VALUES(*id));
    }
    free(ids.items);
}

void queue_measure_again(struct database *database, int64_t job_id, const char *reason)
{
    database_execute(database, "queue/reject", VALUES(job_id, reason, value_null()));
    database_execute(database, "queue/reopen", VALUES(job_id));
}

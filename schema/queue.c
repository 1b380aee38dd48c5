#include "schema/queue.h"

#include "schema/query.h"
#include "support/text.h"

#include <string.h>

enum {
    LEASE_SECONDS = 120,
};

static void read_job(const struct query *row, struct claimed_job *job)
{
    enum {
        FIRST_BLOB = 8
    };
    *job = (struct claimed_job){
        .id = query_integer(row, 0),
        .attempts = (uint32_t)query_integer(row, 1),
        .earlier_samples = (uint32_t)query_integer(row, 2),
        .code.unroll = (uint32_t)query_integer(row, 3),
        .code.loop_register = (int32_t)query_integer(row, 4),
        .code.body_instructions = (uint32_t)query_integer(row, 5),
        .code.rewind_instructions = (uint32_t)query_integer(row, 6),
        .code.traits = (uint32_t)query_integer(row, 7),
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

void queue_claim(struct database *database, int64_t run_id, const struct claim_owner *owner,
                 size_t limit, struct claim *claim)
{
    claim_free(claim);
    claim->run_id = run_id;
    claim->quiet_probe = database_real(database, "queue/quiet_probe", VALUES(run_id));
    claim->token = database_insert(
        database, "queue/add_claim",
        VALUES(run_id, owner->pid_space, owner->pid, owner->pid_start, LEASE_SECONDS));
    if (!claim->token)
        return;
    database_execute(database, "queue/claim", VALUES(run_id, claim->token, limit));
    struct query *jobs = database_query(database, "queue/claimed", VALUES(claim->token));
    while (query_next(jobs))
        read_job(jobs, ARRAY_PUSH(&claim->jobs));
}

static void release(struct database *database, int64_t token)
{
    database_execute(database, "queue/release", VALUES(token));
    database_execute(database, "queue/delete_claim", VALUES(token));
}

/* The snippet could have written anything here, and what is not a number must still be JSON. */
static void store_counts(struct database *database, const struct claimed_job *job, size_t index)
{
    const struct sample *sample = &job->samples[index];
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
    database_execute(
        database, "queue/add_counts",
        VALUES(job->id, job->earlier_samples + index, sample->counted_bodies, buffer_text(&json)));
    buffer_free(&json);
}

static void store_samples(struct database *database, const struct claimed_job *job)
{
    for (size_t i = 0; i < job->sample_count; i++) {
        const struct sample *sample = &job->samples[i];
        database_execute(database, "queue/add_sample",
                         VALUES(job->id, job->earlier_samples + i, sample->cycles,
                                sample->context_switches, sample->page_faults,
                                llround(sample->drift * 1e6), llround(sample->probe * 1e6),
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

/* Returns whether the job is finished for good. */
static bool finish_job(struct database *database, const struct run_events *run,
                       const struct claimed_job *job)
{
    bool is_last = job->attempts + 1 >= QUEUE_MAX_ATTEMPTS;
    if (job->error && (is_last || !job->is_transient)) {
        database_execute(database, "queue/fail", VALUES(job->id, job->error));
        return true;
    }
    store_samples(database, job);
    struct query *median = database_query(database, "queue/median", VALUES(job->id));
    bool has_row = query_next(median);
    double cycles = has_row ? query_real(median, 0) : NAN;
    double spread = has_row ? query_real(median, 1) : NAN;
    bool is_settled = has_row && query_integer(median, 2);
    query_end(median);
    const char *state = is_settled      ? "done"
                        : !is_last      ? "pending"
                        : isnan(cycles) ? "failed"
                                        : "done";
    database_execute(database, "queue/record",
                     VALUES(job->id, state, job->sample_count, cycles, spread, is_settled));
    bool has_counts =
        run->has_user_events || (job->code.traits & JOB_COUNTS_PORTS && run->counts_ports);
    if (has_counts && (is_settled || is_last))
        store_count_medians(database, run->run_id, job);
    return is_settled || is_last;
}

int64_t queue_finish(struct database *database, const struct claim *claim)
{
    if (!database_integer(database, "queue/holds_claim", VALUES(claim->token)))
        return 0;
    struct run_events run = {claim->run_id, has_role(database, claim->run_id, "user"),
                             has_role(database, claim->run_id, "uops") ||
                                 has_role(database, claim->run_id, "port")};
    int64_t finished = 0;
    ARRAY_EACH(job, &claim->jobs)
        if (job->was_tried)
            finished += finish_job(database, &run, job);
    release(database, claim->token);
    return finished;
}

void claim_free(struct claim *claim)
{
    ARRAY_EACH(job, &claim->jobs) {
        buffer_free(&job->storage);
        free(job->error);
    }
    free(claim->jobs.items);
    memset(claim, 0, sizeof *claim);
}

void queue_take_over(struct database *database, int64_t run_id,
                     bool (*is_gone)(const struct claim_owner *owner))
{
    ARRAY(int64_t) abandoned = {0};
    struct query *claims = database_query(database, "queue/claims", VALUES(run_id));
    while (query_next(claims)) {
        struct claim_owner owner = {.pid = query_integer(claims, 2),
                                    .pid_start = query_integer(claims, 3)};
        text_copy(owner.pid_space, sizeof owner.pid_space, query_text(claims, 1));
        if (query_integer(claims, 4) || is_gone(&owner))
            *ARRAY_PUSH(&abandoned) = query_integer(claims, 0);
    }
    ARRAY_EACH(token, &abandoned)
        release(database, *token);
    free(abandoned.items);
}

int64_t queue_unfinished(struct database *database, int64_t run_id)
{
    return database_integer(database, "queue/unfinished", VALUES(run_id));
}

void queue_report_probe(struct database *database, int64_t run_id, double probe)
{
    /* Smaller steps are noise, and following them would ratchet the baseline down. */
    const double significant_drop = 0.97;
    double known = database_real(database, "queue/quiet_probe", VALUES(run_id));
    if (!(probe > 0) || probe > known * significant_drop)
        return;
    database_execute(database, "queue/set_quiet_probe", VALUES(run_id, probe));
    if (isnan(known))
        return;
    int64_t limit = llround(probe * BUSY_PROBE_PERCENT * 1e4);
    database_execute(database, "queue/reopen_shared", VALUES(run_id, limit));
    database_execute(database, "queue/reject_shared",
                     VALUES(run_id, limit, rejection_reason(REJECTED_BUSY_SIBLING)));
}

void queue_measure_again(struct database *database, int64_t job_id, const char *reason)
{
    database_execute(database, "queue/reject_all", VALUES(job_id, reason));
    database_execute(database, "queue/reopen", VALUES(job_id));
}

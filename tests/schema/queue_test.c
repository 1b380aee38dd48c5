/* The queue, with injected samples. */
#include "schema/queue.h"
#include "schema/run.h"
#include "tests/harness/test.h"

#include <string.h>
#include <unistd.h>

static const char path[] = "queue.db";
static const struct claim_owner owner = {"here", 1, 1};
static struct database *database;
static struct error error;
static const int64_t run_id = 1;

static void open_with_jobs(int count)
{
    unlink(path);
    REQUIRE((database = database_open(path, DATABASE_CREATE, &error)) != NULL);
    database_begin(database);
    run_add(database, &(struct run_record){"sweep", "znver3", "CPU", "signature", .meter = "clock",
                                           .settings = "{}"});
    const struct bytes byte = {(const uint8_t *)"\x90", 1};
    for (int i = 0; i < count; i++)
        job_add(database, &(struct job){run_id, .kind = "helper", .label = "job", .copies = 2,
                                        .code = {byte, byte, byte, byte, .unroll = 1}});
}

static void close_database(void)
{
    CHECK(database_commit(database, &error));
    database_close(database);
}

static const double steady[] = {6.02, 5.98, 6, 6.01, 5.99};

static void give(struct claimed_job *job, enum rejection rejection, enum job_fate fate)
{
    TABLE_EACH(cycles, steady)
        *ARRAY_PUSH(&job->samples) =
            (struct sample){.cycles = *cycles, .probe = 0.25, .rejection = rejection};
    job->fate = fate;
    job->cycles = 6;
    job->reason = rejection ? text_duplicate("noisy") : NULL;
}

/* Claims every pending job, and gives each five samples. Returns how many are finished. */
static int64_t attempt(enum rejection rejection, enum job_fate fate)
{
    struct claim claim = {0};
    queue_claim(database, run_id, &owner, 1000, &claim);
    ARRAY_EACH(job, &claim.jobs)
        give(job, rejection, fate);
    int64_t finished = queue_finish(database, &claim);
    claim_free(&claim);
    return finished;
}

static void stores_every_sample_and_the_result_per_copy(void)
{
    open_with_jobs(1);
    CHECK_INTEGER(attempt(REJECTED_CONTEXT_SWITCH, FATE_RETRY), 0);
    CHECK_INTEGER(attempt(SAMPLE_ACCEPTED, FATE_DONE), 1);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT state, cycles, quality, reason, attempts FROM jobs"),
               "done|3.0|good||2");
    CHECK_TEXT(
        test_sql(path,
                 "SELECT count(*), count(rejected_reason) FROM counts WHERE event = 'cycles'"),
        "10|5");
}

static void a_result_that_did_not_settle_says_why(void)
{
    open_with_jobs(1);
    CHECK_INTEGER(attempt(REJECTED_BUSY_SIBLING, FATE_DONE), 1);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT state, quality, reason FROM jobs"), "done|unstable|noisy");
}

static void a_job_that_is_measured_again_starts_without_accepted_samples(void)
{
    struct claim claim = {0};
    open_with_jobs(1);
    attempt(REJECTED_PAGE_FAULT, FATE_RETRY);
    attempt(SAMPLE_ACCEPTED, FATE_DONE);
    queue_measure_again(database, 1, "in doubt");
    queue_claim(database, run_id, &owner, 1, &claim);
    REQUIRE(claim.jobs.count == 1 && claim.jobs.items[0].samples.count == 10);
    for (size_t i = 0; i < 10; i++) {
        const struct sample *sample = &claim.jobs.items[0].samples.items[i];
        CHECK_INTEGER(sample->rejection, i < 5 ? REJECTED_PAGE_FAULT : REJECTED_MEASURED_AGAIN);
        CHECK_NEAR(sample->cycles, steady[i % 5], 1e-3);
    }
    claim_free(&claim);
    close_database();
}

static void steady_samples_take_three_bytes_and_outlive_the_result(void)
{
    open_with_jobs(1);
    attempt(SAMPLE_ACCEPTED, FATE_DONE);
    close_database();
    /* The first sample's probe takes a byte more. */
    CHECK_TEXT(
        test_sql(path, "SELECT length(CAST(packed_samples AS BLOB)), first_cycles FROM job_rows"),
        "16|");
    static const char *const changes[] = {"kind = kind", "cycles = 7", "copies = 4",
                                          "cycles = NULL"};
    TABLE_EACH(change, changes)
        CHECK_TEXT(
            test_sql(path,
                     "UPDATE jobs SET %s;"
                     "SELECT round(avg(cycles), 3), min(probe_ppm), max(probe_ppm) FROM samples",
                     *change),
            "6.0|250000|250000");
}

static struct sample random_sample(double cycles)
{
    static const double reaches[] = {0.005, 0.1, 2.7, 50};
    double reach = reaches[test_random(COUNT_OF(reaches))];
    struct sample sample = {.cycles = cycles * (1 + reach * ((double)test_random(2001) / 1000 - 1)),
                            .drift = reach * ((double)test_random(2001) / 1000 - 1),
                            .probe = reach * (double)test_random(1000) / 500,
                            .rejection = test_random(2) ? 0 : test_random(REJECTION_COUNT)};
    sample.cycles = test_random(30) ? sample.cycles : NAN;
    sample.context_switches = sample.rejection == REJECTED_CONTEXT_SWITCH ? 1 + test_random(2) : 0;
    sample.page_faults = sample.rejection == REJECTED_PAGE_FAULT || test_random(20) == 0;
    return sample;
}

/* Through a plain connection, which has none of opsweep's functions. */
static void any_sample_reads_back_from_plain_sql(void)
{
    static const double cycles[] = {0.125, 6, 3e7};
    struct sample given[COUNT_OF(cycles)][120] = {0};
    open_with_jobs(COUNT_OF(cycles));
    for (size_t first = 0; first < COUNT_OF(given[0]); first += 40) {
        struct claim claim = {0};
        queue_claim(database, run_id, &owner, 1000, &claim);
        ARRAY_EACH(job, &claim.jobs) {
            for (size_t i = first; i < first + 40; i++)
                *ARRAY_PUSH(&job->samples) = given[job->id - 1][i] =
                    random_sample(cycles[job->id - 1]);
            job->fate = FATE_RETRY;
            job->cycles = cycles[job->id - 1] * (1 + (double)first / 100);
        }
        queue_finish(database, &claim);
        claim_free(&claim);
    }
    close_database();
    CHECK_NEAR(SQL_NUMBER(path, "SELECT count(*) FROM whole_samples"), 160, 100);
    for (size_t job = 0; job < COUNT_OF(cycles); job++) {
        for (size_t i = 0; i < COUNT_OF(given[0]); i++) {
            const struct sample *sample = &given[job][i];
            const char *reason = rejection_reason(sample->rejection);
            CHECK_TEXT(
                test_sql(path,
                         "SELECT coalesce(abs(cycles - %f) <= %f, %d), context_switches = %u, "
                         "page_faults = %u, abs(drift_ppm - %f) <= 251, "
                         "abs(probe_ppm - %f) <= 201, coalesce(rejected_reason, '') = \"%s\" "
                         "FROM samples WHERE job_id = %zu AND sample = %zu",
                         isnan(sample->cycles) ? -1e9 : sample->cycles, 6e-5 * cycles[job],
                         isnan(sample->cycles) != 0, sample->context_switches, sample->page_faults,
                         sample->drift * 1e6, sample->probe * 1e6, reason ? reason : "", job + 1,
                         i),
                "1|1|1|1|1|1");
        }
    }
}

static void code_is_stored_once_and_claimed_as_it_was_added(void)
{
    uint8_t bytes[3000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(i < 2000 ? i % 7 : test_random(256));
    const struct bytes parts[] = {{bytes, 0}, {bytes, 1}, {bytes, 2000}, {bytes + 2000, 1000}};
    open_with_jobs(0);
    for (size_t i = 0; i < 32; i++)
        job_add(database, &(struct job){run_id, .kind = i < 16 ? "ports" : "latency",
                                        .label = "job", .copies = 1,
                                        .code = {parts[i % 4], parts[i % 3], parts[i / 4 % 4],
                                                 parts[i % 2], .unroll = 1}});
    struct claim claim = {0};
    queue_claim(database, run_id, &owner, 1000, &claim);
    REQUIRE(claim.jobs.count == 32);
    for (size_t i = 0; i < 32; i++) {
        const struct job_code *code = &claim.jobs.items[i].code;
        const struct bytes found[] = {code->state, code->setup, code->body, code->rewind};
        const struct bytes added[] = {parts[i % 4], parts[i % 3], parts[i / 4 % 4], parts[i % 2]};
        for (size_t j = 0; j < 4; j++)
            CHECK(found[j].size == added[j].size &&
                  memcmp(found[j].data, added[j].data, added[j].size) == 0);
    }
    claim_free(&claim);
    close_database();
    /* The part that shrinks is there twice: a form's own body is never compressed. */
    CHECK_TEXT(test_sql(path, "SELECT count(*), sum(length(data) < size) FROM contents"), "5|1");
    CHECK_TEXT(test_sql(path, "SELECT count(body) FROM snippets WHERE job_id > 16"), "16");
}

static bool is_gone(const struct claim_owner *claimer)
{
    return claimer->pid == owner.pid;
}

static void a_worker_presumed_dead_cannot_record_twice(void)
{
    struct claim late = {0};
    open_with_jobs(3);
    queue_claim(database, run_id, &owner, 2, &late);
    CHECK_INTEGER(late.jobs.count, 2);
    queue_take_over(database, run_id, "", is_gone);
    CHECK_INTEGER(attempt(SAMPLE_ACCEPTED, FATE_DONE), 3);
    ARRAY_EACH(job, &late.jobs)
        give(job, SAMPLE_ACCEPTED, FATE_DONE);
    CHECK_INTEGER(queue_finish(database, &late), 0);
    CHECK_INTEGER(queue_unfinished(database, run_id), 0);
    claim_free(&late);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT count(*) FROM counts WHERE event = 'cycles'"), "15");
}

static void a_quieter_core_reopens_what_was_measured_beside_a_sibling(void)
{
    open_with_jobs(2);
    attempt(SAMPLE_ACCEPTED, FATE_DONE);
    queue_reject_shared(database, run_id, 0.26);
    CHECK_INTEGER(queue_unfinished(database, run_id), 0);
    queue_reject_shared(database, run_id, 0.17);
    CHECK_INTEGER(queue_unfinished(database, run_id), 2);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT DISTINCT rejected_reason FROM counts"), "busy sibling");
    CHECK_TEXT(test_sql(path, "SELECT count(cycles) FROM jobs"), "0");
}

const struct test tests[] = {TEST(stores_every_sample_and_the_result_per_copy),
                             TEST(a_result_that_did_not_settle_says_why),
                             TEST(a_job_that_is_measured_again_starts_without_accepted_samples),
                             TEST(steady_samples_take_three_bytes_and_outlive_the_result),
                             TEST(any_sample_reads_back_from_plain_sql),
                             TEST(code_is_stored_once_and_claimed_as_it_was_added),
                             TEST(a_worker_presumed_dead_cannot_record_twice),
                             TEST(a_quieter_core_reopens_what_was_measured_beside_a_sibling),
                             {0}};

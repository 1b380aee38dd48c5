/* The queue, with injected samples. */
#include "schema/queue.h"
#include "schema/run.h"
#include "support/statistics.h"
#include "tests/harness/test.h"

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

static void give(struct claimed_job *job, const double *cycles, size_t count,
                 enum rejection rejection)
{
    job->was_tried = true;
    for (size_t i = 0; i < count; i++)
        job->samples[job->sample_count++] =
            (struct sample){.cycles = cycles[i], .probe = 0.25, .rejection = rejection};
}

static const double steady[] = {6.02, 5.98, 6, 6.01, 5.99};

/* Claims every pending job, and finishes each with these samples. Returns how many are done. */
static int64_t attempt(const double *cycles, size_t count, enum rejection rejection)
{
    struct claim claim = {0};
    queue_claim(database, run_id, &owner, 1000, &claim);
    ARRAY_EACH(job, &claim.jobs)
        give(job, cycles, count, rejection);
    int64_t finished = queue_finish(database, &claim);
    claim_free(&claim);
    return finished;
}

static void stores_the_median_of_accepted_samples_per_copy(void)
{
    open_with_jobs(1);
    CHECK_INTEGER(attempt((double[]){90, 91, 92}, 3, REJECTED_CONTEXT_SWITCH), 0);
    CHECK_INTEGER(attempt(steady, COUNT_OF(steady), SAMPLE_ACCEPTED), 1);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT state, cycles, quality, attempts FROM jobs"),
               "done|3.0|good|2");
    CHECK_TEXT(
        test_sql(path,
                 "SELECT count(*), count(rejected_reason) FROM counts WHERE event = 'cycles'"),
        "8|3");
}

static void medians_match_sorting(void)
{
    for (int round = 0; round < 20; round++) {
        double cycles[SAMPLES_PER_ATTEMPT];
        size_t count = 5 + test_random(SAMPLES_PER_ATTEMPT - 4);
        for (size_t i = 0; i < count; i++)
            cycles[i] = 100 + (double)test_random(1000) / 1000;
        open_with_jobs(1);
        attempt(cycles, count, SAMPLE_ACCEPTED);
        close_database();
        statistics_quantile(cycles, count, 0.5);
        CHECK_NEAR(SQL_NUMBER(path, "SELECT cycles * copies FROM jobs"),
                   (cycles[(count - 1) / 2] + cycles[count / 2]) / 2, 1e-9);
    }
}

static void a_result_that_never_settles_says_so(void)
{
    const double scattered[] = {4, 9, 5, 12, 7, 3};
    const enum rejection rejections[] = {SAMPLE_ACCEPTED, REJECTED_BUSY_SIBLING};
    TABLE_EACH(rejection, rejections) {
        open_with_jobs(1);
        for (int tries = 1; tries <= QUEUE_MAX_ATTEMPTS; tries++)
            CHECK_INTEGER(attempt(*rejection ? steady : scattered, 5, *rejection),
                          tries == QUEUE_MAX_ATTEMPTS);
        close_database();
        CHECK_TEXT(test_sql(path, "SELECT state, quality FROM jobs"), "done|unstable");
    }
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
    queue_take_over(database, run_id, is_gone);
    CHECK_INTEGER(attempt(steady, COUNT_OF(steady), SAMPLE_ACCEPTED), 3);
    ARRAY_EACH(job, &late.jobs)
        give(job, steady, COUNT_OF(steady), SAMPLE_ACCEPTED);
    CHECK_INTEGER(queue_finish(database, &late), 0);
    CHECK_INTEGER(queue_unfinished(database, run_id), 0);
    claim_free(&late);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT count(*) FROM counts WHERE event = 'cycles'"), "15");
}

static void a_quieter_core_reopens_what_was_measured_beside_a_sibling(void)
{
    open_with_jobs(2);
    queue_report_probe(database, run_id, 0.25);
    attempt(steady, COUNT_OF(steady), SAMPLE_ACCEPTED);
    queue_report_probe(database, run_id, 0.248);
    CHECK_INTEGER(queue_unfinished(database, run_id), 0);
    queue_report_probe(database, run_id, 0.17);
    CHECK_INTEGER(queue_unfinished(database, run_id), 2);
    close_database();
    CHECK_TEXT(test_sql(path, "SELECT DISTINCT rejected_reason FROM counts"), "busy sibling");
    CHECK_TEXT(test_sql(path, "SELECT count(cycles) FROM jobs"), "0");
}

const struct test tests[] = {TEST(stores_the_median_of_accepted_samples_per_copy),
                             TEST(medians_match_sorting),
                             TEST(a_result_that_never_settles_says_so),
                             TEST(a_worker_presumed_dead_cannot_record_twice),
                             TEST(a_quieter_core_reopens_what_was_measured_beside_a_sibling),
                             {0}};

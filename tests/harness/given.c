#include "tests/harness/given.h"

#include "planner/x86/describe.h"

#include <string.h>

void given_create(const char *path)
{
    results_create(path);
    CHECK_TEXT(test_sql(path, "DELETE FROM pairs; DELETE FROM form_results; "
                              "DELETE FROM form_port_sets; DELETE FROM form_ports; "
                              "DELETE FROM form_throughputs; DELETE FROM forms"),
               "");
}

static void append_latency(struct buffer *sql, char *text)
{
    char *cycles = strrchr(text, '=');
    *cycles++ = 0;
    const char *source = strsep(&text, ">");
    const char *destination = strsep(&text, ">");
    buffer_printf(sql,
                  "INSERT INTO pairs (form_id, source, destination, special_data, is_round_trip, "
                  "is_upper_bound, stored_cycles, stored_spread, is_eliminated, quality) "
                  "SELECT id, '%s', '%s', nullif('%s', ''), 0, 0, 1.0 * %s, 0.0, %s IS 0, 'good' "
                  "FROM new;",
                  source, destination, text ? text : "", cycles, cycles);
}

static void append_set(struct buffer *sql, const char *set)
{
    const char *name = strchr(set, '*') ? strchr(set, '*') + 1 : set;
    buffer_printf(
        sql,
        "INSERT OR IGNORE INTO port_sets (run_id, ports, size, blocker) "
        "  VALUES (1, '%1$s', length(ltrim('%1$s', 'ALUFPDST')), 'injected');"
        "INSERT OR IGNORE INTO port_set_members (set_id, port) "
        "  SELECT sets.id, rtrim(ports, '012345') || value "
        "  FROM port_sets AS sets, json_each('[0, 1, 2, 3, 4, 5]') WHERE instr(ports, value);"
        "INSERT INTO form_port_sets (form_id, set_id, uops, cycles) "
        "  SELECT new.id, sets.id, 1, %2$g FROM new, port_sets AS sets WHERE sets.ports = '%1$s';",
        name, name == set ? 1 : strtod(set, NULL));
}

static void append_form(struct buffer *sql, const struct given *given, int64_t id)
{
    buffer_printf(
        sql,
        "DROP VIEW IF EXISTS new; CREATE TEMP VIEW new AS SELECT %lld AS id, %g AS cycles, "
        "  nullif('%s', 'unknown') AS ports, %d AS uops;"
        "INSERT INTO form_throughputs (form_id, data, cycles, spread, quality) "
        "  SELECT id, 'ordinary', cycles, 0, 'good' FROM new;"
        "INSERT INTO form_ports (form_id, ports, uops, method) "
        "  SELECT id, ports, uops, 'inferred' FROM new WHERE ports NOTNULL;"
        "INSERT INTO form_results (form_id, status, latency_min, throughput, uops, ports, "
        "  latency_status, throughput_status, ports_status) SELECT id, 'ok', 1, cycles, "
        "  iif(ports ISNULL, NULL, uops), nullif(ports, ''), 'ok', 'ok', 'ok' FROM new;",
        (long long)id, given->throughput, given->ports ? given->ports : "unknown",
        given->uops ? given->uops : 1);
    text_list parts = {0};
    text_list_split(&parts, given->ports ? given->ports : "", "+");
    ARRAY_EACH(set, &parts)
        append_set(sql, *set);
    text_list_free(&parts);
    parts = (text_list){0};
    text_list_split(&parts, given->latencies ? given->latencies : "", " ");
    ARRAY_EACH(latency, &parts)
        append_latency(sql, *latency);
    text_list_free(&parts);
}

void given_add_forms(const char *path, const struct given *givens, size_t count)
{
    struct target target;
    struct buffer sql = {0};
    struct database *database = database_open(path, DATABASE_WRITE, &(struct error){0});
    REQUIRE(database != NULL);
    target_open(&target, NULL);
    for (const struct given *given = givens; given < givens + count; given++) {
        struct subject subject;
        subject_init(&subject, &target, given->form);
        append_form(&sql, given, describe_form(database, 1, &subject, NULL, NULL));
    }
    target_close(&target);
    database_close(database);
    CHECK_TEXT(test_sql(path, "BEGIN; %s COMMIT", buffer_text(&sql)), "");
    buffer_free(&sql);
}

void given_add_facts(const char *path, const char *facts)
{
    CHECK_TEXT(test_sql(path,
                        "INSERT INTO core_facts (run_id, name, value, unit, status) "
                        "SELECT 1, key, value, '', 'ok' FROM json_each('%s')",
                        facts),
               "");
}

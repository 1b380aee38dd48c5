/* What must hold with every version of Zydis. tests/debian13/run tries another. */
#include "isa/x86/catalogue.h"
#include "isa/x86/recognise.h"
#include "planner/x86/rules.h"
#include "tests/harness/test.h"

#include <Zydis/Zydis.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static bool is_in_zydis_4_0(const struct form *form)
{
    text_list later = {0};
    text_list_split(&later,
                    "RAO_INT PBNDKB PCOMMIT ICACHE_PREFETCH MSRLIST WRMSRNS AMX_FP16 AVX_IFMA "
                    "AVX_NE_CONVERT AVX_VNNI_INT8 AVX_VNNI_INT16 SHA512 SM3 SM4",
                    " ");
    bool is_later = text_list_contains(&later, form->isa);
    text_list_free(&later);
    return !is_later;
}

static bool has_zydis_4(void)
{
    bool is_4 = ZYDIS_VERSION_MAJOR(ZydisGetVersion()) == 4;
    if (!is_4)
        test_skip("this Zydis has ISA sets that are not listed here");
    return is_4;
}

/* Databases are paired by these names. A change that adds forms changes the two numbers. */
static void each_name_has_the_encoding_that_zydis_4_0_gives_it(void)
{
    if (!has_zydis_4())
        return;
    uLong checksum = 0;
    size_t count = 0;
    for (size_t i = 0; i < catalogue_size; i++) {
        const struct catalogue_entry *entry = &catalogue_entries[i];
        struct form form;
        catalogue_decode(entry, &form);
        if (!is_in_zydis_4_0(&form))
            continue;
        checksum = crc32(checksum, (const Bytef *)entry->name, (uInt)strlen(entry->name));
        checksum = crc32(checksum, entry->encoding, entry->size);
        count++;
    }
    CHECK_INTEGER(count, 16431);
    CHECK_THAT(checksum == 0x48528fac, "%#lx", checksum);
}

static void a_late_vex_twin_has_a_name_of_its_own(void)
{
    const uint8_t evex[] = {0x62, 0xf2, 0xed, 0x08, 0xb4, 0xcb};
    const uint8_t vex[] = {0xc4, 0xe2, 0xe9, 0xb4, 0xcb};
    size_t size = 0;
    CHECK_TEXT(recognise_form((struct bytes){evex, sizeof evex}, &size)->name,
               "vpmadd52luq xmm, xmm, xmm");
    const struct catalogue_entry *twin = recognise_form((struct bytes){vex, sizeof vex}, &size);
    if (size > 0)
        CHECK_TEXT(twin->name, "vpmadd52luq xmm, xmm, xmm [vex]");
}

static void the_table_knows_every_isa_set(void)
{
    if (!has_zydis_4())
        return;
    struct features all;
    features_assume(&all, "*");
    for (size_t i = 0; i < catalogue_size; i++) {
        struct form form;
        catalogue_decode(&catalogue_entries[i], &form);
        if (!CHECK_THAT(!features_missing(&all, &form), "%s of %s", form.name, form.isa))
            break;
    }
    features_free(&all);
}

static void a_set_does_not_pass_for_its_family(void)
{
    static const char *const cases[][2] = {
        {"AMX_FP16", "not on this CPU: it lacks amx-fp16"},
        {"AMX_FP8", "this opsweep does not know which CPUs have AMX_FP8"},
        {"AVX512_FP16_CONVERT_512",
         "this opsweep does not know which CPUs have AVX512_FP16_CONVERT_512"},
        {"AVX512_MINMAX_128", "this opsweep does not know which CPUs have AVX512_MINMAX_128"},
        {"AVX512_FP16_512", ""},
        {"AVX_VNNI_INT8", ""},
        {"FCOMI", ""}};
    struct target target;
    target_open(&target, "avx* amx-tile amx-int8 amx-bf16");
    TABLE_EACH(pair, cases) {
        struct buffer reason = {0};
        target_skips(&target, &(struct form){"new", "new", (*pair)[0]}, &reason);
        CHECK_TEXT(buffer_text(&reason), (*pair)[1]);
        buffer_free(&reason);
    }
    target_close(&target);
}

static void cmake_refuses_an_old_library_by_name(void)
{
    static const char *const cases[][4] = {
        {"-Dsqlite3_INCLUDE=old", "old/sqlite3.h", "#define SQLITE_VERSION_NUMBER 3037002\n",
         "libsqlite3 is too old: opsweep needs 3.38"},
        {"-DZydis_INCLUDE=old", "old/Zydis/Zydis.h", "#define ZYDIS_VERSION 0x0003000200010000\n",
         "libZydis is too old: opsweep needs 4.0"},
        {"-Dcapstone_INCLUDE=old", "old/capstone.h", "#define CS_API_MAJOR 3\n",
         "libcapstone is too old: opsweep needs 4.0"}};
    TABLE_EACH(old, cases) {
        test_write_file((*old)[1], (*old)[2]);
        const struct program *cmake = test_run(
            (const char *[]){"cmake", "-U*_INCLUDE", (*old)[0], "-Bbuild", SOURCE_DIRECTORY, NULL},
            "");
        CHECK(cmake->exit_status != 0);
        CHECK_CONTAINS(buffer_text(&cmake->errors), (*old)[3]);
        remove((*old)[1]);
    }
}

const struct test tests[] = {TEST(each_name_has_the_encoding_that_zydis_4_0_gives_it),
                             TEST(a_late_vex_twin_has_a_name_of_its_own),
                             TEST(the_table_knows_every_isa_set),
                             TEST(a_set_does_not_pass_for_its_family),
                             TEST(cmake_refuses_an_old_library_by_name),
                             {0}};

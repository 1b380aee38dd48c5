#include "isa/x86/aliases.h"
#include "isa/x86/catalogue.h"
#include "isa/x86/cpu.h"
#include "isa/x86/encode.h"
#include "isa/x86/listing.h"
#include "isa/x86/recognise.h"
#include "tests/harness/test.h"

#include <string.h>

static void has_the_forms_that_the_manual_names(void)
{
    static const char *const names[] = {"add r64, m64",
                                        "lock add m32, imm8",
                                        "shl r32, cl",
                                        "shl r32, 1",
                                        "add eax, imm32",
                                        "mov r8h, r8",
                                        "mov r16, sreg",
                                        "jz rel8",
                                        "rep movsb",
                                        "repne scasb",
                                        "vaddpd zmm{k}{z}, zmm, m64bcst",
                                        "vaddpd zmm, zmm, zmm, {er}",
                                        "kandw k, k, k",
                                        "vpgatherdd ymm, vsib_ymm, ymm",
                                        "{evex} vaddpd xmm, xmm, xmm",
                                        "paddd mm, mm",
                                        "lea r64, m [base+index*scale+disp8]",
                                        "tdpbssd tmm, tmm, tmm"};
    TABLE_EACH(name, names)
        CHECK_THAT(catalogue_find(*name), "%s", *name);
    CHECK(!catalogue_find("{evex} vaddpd zmm, zmm, zmm"));
    for (size_t i = 1; i < catalogue_size; i++)
        CHECK(strcmp(catalogue_entries[i - 1].name, catalogue_entries[i].name) < 0);
}

static void each_length_of_a_broadcast_has_its_own_name(void)
{
    size_t others = 0;
    for (size_t i = 0; i < catalogue_size; i++) {
        const struct catalogue_entry *entry = &catalogue_entries[i];
        for (unsigned length = 0; strstr(entry->name, "bcst") && length < 3; length++) {
            struct catalogue_entry other = *entry;
            other.encoding[3] = (uint8_t)((other.encoding[3] & ~0x60U) | length << 5);
            size_t size = 0;
            const struct catalogue_entry *found = recognise_form(catalogue_encoding(&other), &size);
            if (size > 0 && other.encoding[3] != entry->encoding[3])
                others += CHECK_THAT(found && found != entry, "%s", entry->name);
        }
    }
    CHECK(others > 1000);
    CHECK(catalogue_find("vcvtpd2ps xmm, m64bcst [1to4]") != NULL);
    CHECK_INTEGER(form_widest_vector(catalogue_form("vcvtpd2ps ymm, m512")), 512);
    CHECK(catalogue_find("vfpclassps k, m32bcst, imm8 [1to16]") != NULL);
}

static uint8_t random_register(const struct form *form, const struct operand *operand, size_t index)
{
    bool has_high_byte = strstr(form->name, "r8h");
    /* Distinct, because gathers and tiles refuse a register twice. */
    if (operand->file == FILE_GPR && has_high_byte)
        return (uint8_t)test_random(4);
    if (operand->file == FILE_GPR || operand->file == FILE_VECTOR)
        return (uint8_t)(index + 8 * test_random(2));
    return (uint8_t)(index + 1);
}

static void any_registers_encode_as_the_same_form(void)
{
    struct buffer code = {0};
    for (size_t i = 0; i < catalogue_size; i++) {
        struct form form;
        struct form decoded;
        catalogue_decode(&catalogue_entries[i], &form);
        struct instruction instruction = instruction_example(&form);
        instruction.address.index = form.vector_index_bits ? 7 : instruction.address.index;
        for (size_t j = 0; j < form.operand_count; j++)
            if (operand_is_encoded_register(&form.operands[j]) &&
                form.operands[j].file < FILE_X87 && form.operands[j].field != FIELD_OPCODE &&
                !text_starts_with(form.isa, "AVX512_4"))
                instruction.registers[j] = random_register(&form, &form.operands[j], j);
        buffer_clear(&code);
        instruction_encode(&instruction, &code);
        if (!CHECK_THAT(form_decode(&decoded, buffer_bytes(&code)) == code.size &&
                            text_equal(decoded.mnemonic, form.mnemonic),
                        "%s", form.name))
            continue;
        for (size_t j = 0; j < form.operand_count; j++)
            CHECK_THAT(decoded.operands[j].bits == form.operands[j].bits &&
                           (!operand_is_encoded_register(&form.operands[j]) ||
                            decoded.operands[j].number == instruction.registers[j]),
                       "%s, operand %zu", form.name, j);
    }
    buffer_free(&code);
}

static void capstone_gives_a_second_opinion(void)
{
    CHECK_TEXT(listing_cross_check(catalogue_encoding(catalogue_find("imul r64, r64"))), "agrees");
    size_t differing = 0;
    for (size_t i = 0; i < catalogue_size; i++)
        differing +=
            text_equal(listing_cross_check(catalogue_encoding(&catalogue_entries[i])), "differs");
    CHECK_THAT(differing < catalogue_size / 50, "%zu differ", differing);
}

static void aliases_lead_to_zydis_names(void)
{
    static const char *const cases[][2] = {
        {"JE rel8", "jz rel8"}, {"cmove r64,r64", "cmovz r64, r64"}, {"sal", "shl"}};
    struct buffer name = {0};
    TABLE_EACH(pair, cases) {
        buffer_clear(&name);
        aliases_normalise(&name, (*pair)[0]);
        CHECK_TEXT(buffer_text(&name), (*pair)[1]);
    }
    buffer_free(&name);
}

static void cpus_get_llvms_names(void)
{
    static const struct cpu cpus[] = {
        {"AuthenticAMD", 0x19, 0x01, 1, .uarch = "znver3"},
        {"AuthenticAMD", 0x19, 0x11, 1, .uarch = "znver4"},
        {"GenuineIntel", 6, 0x55, 7, .uarch = "cascadelake"},
        {"GenuineIntel", 6, 0x8f, 8, .uarch = "sapphirerapids"},
        {"GenuineIntel", 6, 0x97, 2, .uarch = "gracemont", .core_type = "efficiency"},
        {"GenuineIntel", 6, 0xaa, 4, .uarch = "crestmont", .core_type = "efficiency"},
        {"GenuineIntel", 6, 0xaa, 4, .uarch = "meteorlake", .core_type = "performance"},
        {"GenuineIntel", 6, 0xbd, 1, .uarch = "skymont", .core_type = "efficiency"},
        {"GenuineIntel", 6, 0xbe, 0, .uarch = "gracemont"},
        {"GenuineIntel", 0x33, 1, 0, .uarch = "generic"}};
    TABLE_EACH(known, cpus) {
        struct cpu cpu = *known;
        cpu_name_uarch(&cpu);
        CHECK_TEXT(cpu.uarch, known->uarch);
    }
}

static void each_kind_of_core_has_its_own_signature(void)
{
    struct cpu skymont = {"GenuineIntel", 6, 0xc5, 2, .core_type = "efficiency", .core_model = 3};
    struct cpu crestmont = skymont;
    crestmont.core_model = 2;
    crestmont.has_ssbd = true;
    cpu_name_uarch(&skymont);
    cpu_name_uarch(&crestmont);
    CHECK_TEXT(skymont.uarch, "skymont");
    CHECK_TEXT(skymont.signature, "GenuineIntel:06:c5:2:efficiency");
    CHECK_TEXT(crestmont.uarch, "crestmont");
    CHECK_TEXT(crestmont.signature, "GenuineIntel:06:c5:2:low-power:ssbd");
}

const struct test tests[] = {TEST(has_the_forms_that_the_manual_names),
                             TEST(each_length_of_a_broadcast_has_its_own_name),
                             TEST(any_registers_encode_as_the_same_form),
                             TEST(capstone_gives_a_second_opinion),
                             TEST(aliases_lead_to_zydis_names),
                             TEST(cpus_get_llvms_names),
                             TEST(each_kind_of_core_has_its_own_signature),
                             {0}};

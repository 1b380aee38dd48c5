# Sets CATALOGUE_SOURCE: every instruction form, found by probing Zydis's decoder.

add_executable(probe_forms isa/x86/tools/probe_forms.c isa/x86/form.c isa/x86/form_name.c
               isa/x86/zydis.c isa/x86/encode.c support/buffer.c support/memory.c support/text.c)
target_compile_options(probe_forms PRIVATE ${WARNINGS} -O2)
target_link_libraries(probe_forms PRIVATE ${Zydis_LIBRARY})

set(CATALOGUE_SOURCE ${PROJECT_BINARY_DIR}/catalogue_entries.c)
add_custom_command(OUTPUT ${CATALOGUE_SOURCE} COMMAND probe_forms ${CATALOGUE_SOURCE}
                   DEPENDS probe_forms COMMENT "Probing Zydis for instruction forms")

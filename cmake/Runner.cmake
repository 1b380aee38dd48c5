# The runner, which opsweep carries as an asset. It is static because each mapping of a shared
# library makes every fork slower, and position independent to leave low addresses to snippets.
# Sets RUNNER_ONLY_SOURCES and RUNNER_FILE.

file(GLOB RUNNER_ONLY_SOURCES CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} collector/runner/*.c)
list(APPEND RUNNER_ONLY_SOURCES collector/x86/harness.c collector/x86/vector_image.c
     collector/x86/regions.c collector/x86/switch.S)

include(cmake/RunnerMeters.cmake)

add_executable(runner ${RUNNER_ONLY_SOURCES} ${RUNNER_METER_SOURCES}
               collector/noise.c collector/timing.c collector/warmth.c
               collector/x86/reference.c collector/x86/tape.c isa/x86/state.c
               support/buffer.c support/file.c support/error.c support/memory.c)
# A snippet may change fs, through which the stack protector reads its canary.
target_compile_options(runner PRIVATE ${WARNINGS} -O2 -fno-stack-protector -ffunction-sections)
# collector/runner/sandbox.h says why `syscall` is wrapped.
target_link_options(runner PRIVATE -static-pie -s -Wl,--gc-sections -Wl,--wrap=syscall)
target_link_libraries(runner PRIVATE m)
set(RUNNER_FILE ${PROJECT_BINARY_DIR}/runner)

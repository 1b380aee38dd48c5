add_executable(random_mixes random_mixes.c)
target_compile_options(random_mixes PRIVATE ${WARNINGS})
target_link_libraries(random_mixes PRIVATE opsweep_core)

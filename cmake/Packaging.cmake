# What `cmake --install` and `cpack` put in place.

# The link is out of PATH's way, so that it never hides LLVM's own tool by accident.
set(link_folder ${CMAKE_INSTALL_LIBEXECDIR}/opsweep)
file(RELATIVE_PATH link_target ${CMAKE_INSTALL_PREFIX}/${link_folder} ${CMAKE_INSTALL_FULL_BINDIR}/opsweep)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/packaging)
file(CREATE_LINK ${link_target} ${PROJECT_BINARY_DIR}/packaging/llvm-exegesis SYMBOLIC)
file(CREATE_LINK opsweep ${PROJECT_BINARY_DIR}/llvm-exegesis SYMBOLIC)

set(manual ${PROJECT_BINARY_DIR}/packaging/opsweep.1)
add_custom_command(TARGET opsweep POST_BUILD BYPRODUCTS ${manual}
                   COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:opsweep> -DOUTPUT=${manual}
                           -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/packaging/Manual.cmake)

install(TARGETS opsweep)
install(FILES ${PROJECT_BINARY_DIR}/packaging/llvm-exegesis DESTINATION ${link_folder})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME opsweep
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(PROGRAMS scripts/slurm-sweep scripts/llvm-sources DESTINATION ${CMAKE_INSTALL_DATADIR}/opsweep)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The opsweep authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${PROJECT_DESCRIPTION})
set(CPACK_PACKAGE_DESCRIPTION "opsweep stores its results in SQLite and shows where LLVM's scheduling model
is wrong. It needs neither root nor hardware counters.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS binutils)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22 | llvm-19 | llvm")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nasm, sqlite3, g++, patch, llvm-22-dev | llvm-19-dev | llvm-dev")
include(CPack)

# Sets LIBRARIES. Not all of these ship a pkg-config or CMake file, so each is found by its header.

set(LIBRARIES m pthread)

function(require_library name header package)
  find_path(${name}_INCLUDE ${header} PATH_SUFFIXES ${name})
  find_library(${name}_LIBRARY ${name})
  if(NOT ${name}_INCLUDE OR NOT ${name}_LIBRARY)
    message(FATAL_ERROR "lib${name} is missing. Debian calls it ${package}; scripts/setup installs it.")
  endif()
  include_directories(SYSTEM ${${name}_INCLUDE})
  set(LIBRARIES ${${name}_LIBRARY} ${LIBRARIES} PARENT_SCOPE)
endfunction()

# `condition` is a constant expression of the header's macros. It is asked at every configuration,
# so that an upgraded library is accepted at once.
function(require_version name header version condition)
  set(source ${PROJECT_BINARY_DIR}/version_check.c)
  file(WRITE ${source} "#include <${header}>\n_Static_assert(${condition}, \"too old\");\n")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -fsyntax-only -I${${name}_INCLUDE} ${source}
                  OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(complaint MATCHES "too old")
    message(FATAL_ERROR "lib${name} is too old: opsweep needs ${version} or later. It found "
            "${${name}_INCLUDE}/${header}; name a newer one with -D${name}_INCLUDE=DIR -D${name}_LIBRARY=FILE.")
  endif()
endfunction()

require_library(sqlite3 sqlite3.h libsqlite3-dev)
require_library(Zydis Zydis/Zydis.h libzydis-dev)
require_library(capstone capstone.h libcapstone-dev)
require_library(inih ini.h libinih-dev)
require_library(csv csv.h libcsv-dev)
require_library(pfm perfmon/pfmlib.h libpfm4-dev)
require_library(seccomp seccomp.h libseccomp-dev)
require_library(yaml yaml.h libyaml-dev)
require_library(elf libelf.h libelf-dev)
require_library(z zlib.h zlib1g-dev)

require_version(sqlite3 sqlite3.h 3.38 "SQLITE_VERSION_NUMBER >= 3038000")
require_version(Zydis Zydis/Zydis.h 4.0 "(ZYDIS_VERSION) >> 48 >= 4")
require_version(capstone capstone.h 4.0 "CS_API_MAJOR >= 4")
require_version(pfm perfmon/pfmlib.h 4.0 "LIBPFM_VERSION >> 16 >= 4")

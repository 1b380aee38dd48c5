# Writes the man page to OUTPUT. Its commands and options are PROGRAM's own --help, so that the two
# cannot differ.

function(read_help variable)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${help}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")
foreach(name ${names})
  string(STRIP ${name} name)
  read_help(help ${name})
  string(REGEX REPLACE "\n +-\\?, --help[^\n]*\n +--usage[^\n]*|\nMandatory or optional[^.]*\\.\n" "" help "${help}")
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" help "${help}")
  string(APPEND COMMANDS ".SS ${name}\n.nf\n${help}.fi\n")
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/opsweep.1.in ${OUTPUT} @ONLY)

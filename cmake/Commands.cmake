# Sets COMMANDS_SOURCE: the list of the commands in cli/commands.

file(GLOB command_files CONFIGURE_DEPENDS cli/commands/*.c)
foreach(file ${command_files})
  get_filename_component(name ${file} NAME_WE)
  string(APPEND command_declarations "extern const struct command ${name}_command;\n")
  string(APPEND command_rows "&${name}_command, ")
endforeach()

set(COMMANDS_SOURCE ${PROJECT_BINARY_DIR}/commands.c)
file(CONFIGURE OUTPUT ${COMMANDS_SOURCE} @ONLY CONTENT "#include \"cli/command.h\"
@command_declarations@const struct command *const commands[] = {@command_rows@0};
")

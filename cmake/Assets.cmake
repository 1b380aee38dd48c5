# Sets ASSETS_SOURCE: the data files and the runner, as the table that support/asset.c reads.

file(GLOB_RECURSE ASSETS CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     config/*.ini schema/*.sql reports/*.html reports/*.css reports/*.js reports/*.in
     reports/*.cpp)
list(SORT ASSETS)

set(index 0)
foreach(asset ${ASSETS} collector/runner)
  set(path ${PROJECT_SOURCE_DIR}/${asset})
  if(asset STREQUAL collector/runner)
    set(path ${RUNNER_FILE})
  endif()
  list(APPEND asset_paths ${path})
  string(APPEND asset_data "EMBED(asset_${index}, \"${path}\")\n")
  string(APPEND asset_rows "    {\"${asset}\", asset_${index}, asset_${index}_end},\n")
  math(EXPR index "${index} + 1")
endforeach()

set(ASSETS_SOURCE ${PROJECT_BINARY_DIR}/assets.c)
configure_file(cmake/assets.c.in ${ASSETS_SOURCE} @ONLY)
set_source_files_properties(${ASSETS_SOURCE} PROPERTIES OBJECT_DEPENDS "${asset_paths}")

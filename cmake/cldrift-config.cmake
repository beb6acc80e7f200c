# For projects that use cldrift: `find_package(cldrift REQUIRED)`, then
#
#   cldrift_add_test(NAME PATH-OR-OPTION...)
#
# adds a CTest test that runs `cldrift check` in the current source folder, and fails when the gate does.
find_program(CLDRIFT_EXECUTABLE cldrift HINTS ${CMAKE_CURRENT_LIST_DIR}/../../../bin REQUIRED)

function(cldrift_add_test name)
  add_test(NAME ${name} COMMAND ${CLDRIFT_EXECUTABLE} check --cache-dir ${CMAKE_BINARY_DIR}/cldrift-cache ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

cldrift_tests(repair)
cldrift_python_tests(repair)
target_compile_definitions(repair-tests PRIVATE CLDRIFT_RUN_CASE="$<TARGET_FILE:run-case>")
add_dependencies(repair-tests run-case)

# The page's script is tested where a browser is installed.
find_program(CHROMIUM NAMES chromium chromium-browser google-chrome)
if(CHROMIUM)
  add_test(NAME repair/browser COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/browser.sh $<TARGET_FILE:cldrift> ${CHROMIUM})
endif()

# Only scripts/lint builds it.
add_library(tidy-module MODULE EXCLUDE_FROM_ALL own_code.cpp)
target_include_directories(tidy-module SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(tidy-module PRIVATE -O0)
set_target_properties(tidy-module PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# scripts/archive links this for an older C library. Here it is compiled only for the warnings and the linter.
add_library(launcher OBJECT launcher.cpp)
target_include_directories(launcher PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(launcher PRIVATE CLDRIFT_RUNTIME="runtime")

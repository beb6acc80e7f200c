# Each NAME_command.cpp is a command of `cldrift`, and defines `Command NAME_command()`.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(commands ${sources})
list(FILTER commands INCLUDE REGEX "_command\\.cpp$")
list(TRANSFORM commands REPLACE ".*/(.*)\\.cpp$" "CLDRIFT_COMMAND(\\1)\n")
string(JOIN "" commands ${commands})
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}")

add_executable(cldrift ${sources})
target_include_directories(cldrift PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(cldrift PRIVATE CLDRIFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cldrift PRIVATE driver CLI11::CLI11)
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O1) # halves the time that CLI11 takes to compile
install(TARGETS cldrift)

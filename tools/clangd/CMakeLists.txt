# The build folder has the layout of an installation, so that each part finds the others by a relative path.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cldrift)

# It links no LLVM: clangd or clang supplies that.
add_library(cldrift-plugin MODULE plugin.cpp child.cpp diagnostics.cpp)
target_include_directories(cldrift-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(cldrift-plugin PRIVATE report)
target_link_options(cldrift-plugin PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(ir report PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_dependencies(cldrift-plugin cldrift)

add_library(cldrift-loader MODULE loader.cpp)
target_compile_definitions(cldrift-loader PRIVATE CLDRIFT_CLANG_LIBRARY="$<TARGET_SONAME_FILE_NAME:clang-cpp>")

configure_file(cldrift-clangd.in ${PROJECT_BINARY_DIR}/bin/cldrift-clangd @ONLY)
install(TARGETS cldrift-plugin cldrift-loader DESTINATION lib/cldrift)
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/cldrift-clangd TYPE BIN)

# Clang and LLVM, linked statically and at a fixed address: loading their shared libraries takes four times as long as
# all the rest of a start, and a check of a small kernel not much longer than that.
include(${CMAKE_CURRENT_LIST_DIR}/llvm-version.cmake)
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-${CLDRIFT_LLVM})
if(NOT LLVM_VERSION_MAJOR EQUAL CLDRIFT_LLVM)
  message(FATAL_ERROR "CLDRIFT_LLVM is ${CLDRIFT_LLVM}, but ${LLVM_DIR} has LLVM ${LLVM_VERSION_MAJOR}. "
    "Set LLVM_DIR or CLDRIFT_LLVM, in a new build folder.")
endif()
find_package(Clang REQUIRED CONFIG HINTS ${LLVM_INSTALL_PREFIX})

add_library(llvm_support INTERFACE)
target_include_directories(llvm_support SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(llvm_support INTERFACE LLVMSupport)
target_link_options(llvm_support INTERFACE -no-pie LINKER:--gc-sections,--as-needed)

# By file, since each of Clang's own targets would bring in the shared LLVM.
set(clang_parts Tooling CodeGen Frontend Driver Parse Serialization Sema APINotes Analysis ASTMatchers Edit AST Lex Basic Support)
if(LLVM_VERSION_MAJOR GREATER_EQUAL 22)
  list(APPEND clang_parts Options AnalysisLifetimeSafety)
endif()
list(TRANSFORM clang_parts REPLACE ".+" "$<TARGET_FILE:clang\\0>")
llvm_map_components_to_libnames(llvm_parts
  coverage frontenddriver frontendhlsl frontendopenmp irprinter lto option passes windowsdriver)
add_library(clang_codegen INTERFACE)
target_link_libraries(clang_codegen INTERFACE ${clang_parts} ${llvm_parts} llvm_support)

cmake_minimum_required(VERSION 3.25)
project(cldrift VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The executor is bit-exact only if this compiler fuses nothing on its own.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# Clang 19 warns of a deprecated call inside libstdc++ 12's own stable_sort.
add_compile_options(-Wno-deprecated-declarations)

include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/math.cmake)

include(cmake/clang.cmake)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmp)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# Makes the library `name` from the folder `name`. The other arguments are what it links.
function(cldrift_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

cldrift_library(ir fmt::fmt PkgConfig::GMP)
cldrift_library(support ir llvm_support nlohmann_json::nlohmann_json PkgConfig::XXHASH)
cldrift_library(math)
cldrift_add_math(math)
cldrift_library(frontend support math clang_codegen)
set_source_files_properties(frontend/clang_installation.cpp PROPERTIES
  COMPILE_DEFINITIONS CLDRIFT_CLANG_HEADERS="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include")
# Polly has no RTTI, so UBSan would reject the analyses that it registers with LLVM's pass manager.
set_source_files_properties(frontend/flatten.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
cldrift_library(fp_models ir math PkgConfig::MPFR)
cldrift_library(executor fp_models)
cldrift_library(report ir nlohmann_json::nlohmann_json)
file(GLOB pages CONFIGURE_DEPENDS docs/checks/*.md)
cldrift_embed(report pages ${pages})
cldrift_embed(report assets report/page.css report/page.js report/drift.js)
cldrift_library(encoder fp_models support)
cldrift_library(bounds fp_models)
cldrift_library(symmetry bounds encoder executor PkgConfig::XXHASH PkgConfig::ISL)
cldrift_library(checker symmetry report support)
cldrift_library(repair frontend fp_models report)
cldrift_library(driver checker repair)
target_link_libraries(driver PRIVATE tomlplusplus::tomlplusplus)
cldrift_library(devices driver)
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.json)
cldrift_embed(driver profiles ${profiles})

# Adds each folder that matches the pattern and has a CMakeLists.txt.
function(cldrift_add_folders pattern)
  file(GLOB lists CONFIGURE_DEPENDS ${pattern}/CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

cldrift_add_folders(tools/*)
install(FILES math/cldrift_math.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cldrift COMPONENT math)
include(cmake/packaging.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
  cldrift_add_folders(bench)
endif()

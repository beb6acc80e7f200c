# The check and the benchmark of cldrift_math.h. They need only OpenCL, so this folder also builds alone.
cmake_minimum_required(VERSION 3.21)
if(NOT PROJECT_NAME)
  project(cldrift-math LANGUAGES C CXX)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
get_filename_component(root ../.. ABSOLUTE)

add_library(math_harness STATIC opencl.cpp table.cpp)
target_include_directories(math_harness PUBLIC ${root})
target_compile_definitions(math_harness PUBLIC CL_TARGET_OPENCL_VERSION=120 PRIVATE CLDRIFT_MATH_DIR="${root}/math")
target_link_libraries(math_harness PUBLIC OpenCL::OpenCL)

add_executable(math-check check.cpp inputs.cpp truth.cpp)
target_compile_options(math-check PRIVATE -O2 -ffp-contract=off)
target_link_libraries(math-check PRIVATE math_harness Threads::Threads)

add_executable(math-cost ${root}/bench/math_cost.cpp)
target_link_libraries(math-cost PRIVATE math_harness)

if(COMMAND cldrift_python_tests)
  cldrift_python_tests(math)
endif()

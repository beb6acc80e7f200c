# cldrift-device and the capture layer. Neither uses LLVM, and this folder also builds alone.
cmake_minimum_required(VERSION 3.21)
if(NOT PROJECT_NAME)
  project(cldrift-device VERSION 0.1.0 LANGUAGES C CXX)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()

find_package(OpenCL REQUIRED)
find_path(NLOHMANN_INCLUDE_DIR nlohmann/json.hpp HINTS ${CMAKE_CURRENT_SOURCE_DIR} REQUIRED)
find_path(XXHASH_HEADER_DIR xxhash.h HINTS ${CMAKE_CURRENT_SOURCE_DIR} REQUIRED)

add_executable(cldrift-device main.cpp opencl.cpp workers.cpp)
target_include_directories(cldrift-device SYSTEM PRIVATE ${NLOHMANN_INCLUDE_DIR})
target_compile_definitions(cldrift-device PRIVATE CLDRIFT_VERSION="${PROJECT_VERSION}"
  CL_TARGET_OPENCL_VERSION=200 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(cldrift-device PRIVATE OpenCL::OpenCL)

# The loader hands the layer its functions, so the layer does not link it.
file(GLOB layer_sources CONFIGURE_DEPENDS layer/*.cpp)
add_library(cldrift-capture MODULE ${layer_sources})
target_include_directories(cldrift-capture SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS} ${XXHASH_HEADER_DIR})
target_compile_definitions(cldrift-capture PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(cldrift-capture PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cldrift)

install(TARGETS cldrift-device RUNTIME DESTINATION bin)
install(TARGETS cldrift-capture LIBRARY DESTINATION lib/cldrift)

# Programs that know nothing of cldrift, for the tests of `cldrift capture`.
find_package(OpenCL REQUIRED)
find_library(CLBLAST_LIBRARY clblast REQUIRED)
foreach(host clblast viennacl)
  add_executable(${host}-host hosts/${host}.cpp)
  target_compile_definitions(${host}-host PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_compile_options(${host}-host PRIVATE -O0)
  target_link_libraries(${host}-host PRIVATE OpenCL::OpenCL)
  set_target_properties(${host}-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_libraries(clblast-host PRIVATE ${CLBLAST_LIBRARY})
set_target_properties(viennacl-host PROPERTIES CXX_STANDARD 14) # its headers are no valid C++20

cldrift_python_tests(device)

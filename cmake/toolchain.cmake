# The presets compile with the Clang that cldrift links, unless another compiler is named.
include(${CMAKE_CURRENT_LIST_DIR}/llvm-version.cmake)
set(CMAKE_C_COMPILER clang-${CLDRIFT_LLVM} CACHE STRING "The C compiler")
set(CMAKE_CXX_COMPILER clang++-${CLDRIFT_LLVM} CACHE STRING "The C++ compiler")

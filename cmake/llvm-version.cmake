# The one place that names LLVM's version. The scripts read this line too, unless $CLDRIFT_LLVM is set.
set(CLDRIFT_LLVM 19 CACHE STRING "The major version of LLVM and Clang")

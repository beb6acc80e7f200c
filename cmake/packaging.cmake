# What is installed beside the programs, and the Debian package. Each folder of tools/ installs its own programs.
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples recipes DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)
install(FILES cmake/cldrift-config.cmake DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/cldrift)

# The target `programs` is all that is installed, without the tests.
add_custom_target(programs)
get_directory_property(folders SUBDIRECTORIES)
foreach(folder ${folders})
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets tidy-module)
  foreach(target ${targets})
    add_dependencies(programs ${target})
  endforeach()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cldrift project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "portability checker for OpenCL kernels")
set(CPACK_PACKAGE_DESCRIPTION "Proves that an OpenCL kernel gives the same results on every device,\nor shows an input on which two platforms disagree.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Clang's OpenCL header is read at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_VERSION_MAJOR}-dev, z3, cvc5")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clangd-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS pocl-opencl-icd)
include(CPack)

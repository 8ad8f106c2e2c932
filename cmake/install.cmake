# The installed tree and the Debian package. The programs find each other side by side, so all lie
# in one private folder, and only the .icd file holds an absolute path.
set(CMAKE_INSTALL_DOCDIR share/doc/weft)
include(GNUInstallDirs)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(private_folder "lib/weft")
set(WEFT_ICD_DIR "" CACHE PATH
    "Where weft.icd goes (default: /etc/OpenCL/vendors for a system prefix, else under the prefix)")

# A plain install has `native` and `common`. The portable tree has `portable` in place of `native`.
# Only packages have `licences`, which are collected from Debian's own.
install(TARGETS weft_driver weft-khronos weftc weft DESTINATION ${private_folder} COMPONENT native)
install(TARGETS portable_driver portable_khronos portable_weftc portable_weft
        DESTINATION ${private_folder} COMPONENT portable EXCLUDE_FROM_ALL)
install(DIRECTORY include/CL TYPE INCLUDE COMPONENT common)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT common)
install(DIRECTORY docs TYPE DOC COMPONENT common)

# These are scripts, since the prefix may be chosen as late as `cmake --install --prefix`.
foreach(script commands register licences)
  configure_file(cmake/${script}.cmake.in ${script}.cmake @ONLY)
endforeach()
install(SCRIPT "${PROJECT_BINARY_DIR}/commands.cmake" COMPONENT common)
install(SCRIPT "${PROJECT_BINARY_DIR}/register.cmake" COMPONENT native)
install(SCRIPT "${PROJECT_BINARY_DIR}/licences.cmake" COMPONENT licences EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" Weft ALL /
                                 "${PROJECT_BINARY_DIR}" Weft licences /)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver for CPUs")
set(CPACK_PACKAGE_DESCRIPTION
    "Weft runs work-items in SIMD lanes. A kernel that faults fails its buffers,\nnot the process.")
set(CPACK_STRIP_FILES ON)
# Otherwise CPack would leave out the .icd file, which lies outside the prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
include(CPack)

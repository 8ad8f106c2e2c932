# The installed tree and the Debian package. The driver finds weftc beside itself, so both lie in
# one private folder, and only the .icd file holds an absolute path.
set(CMAKE_INSTALL_DOCDIR share/doc/weft)
include(GNUInstallDirs)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(private_folder "lib/weft")
set(WEFT_ICD_DIR "" CACHE PATH
    "Where weft.icd goes (default: /etc/OpenCL/vendors for a system prefix, else under the prefix)")

install(TARGETS weft weftc LIBRARY DESTINATION ${private_folder} RUNTIME DESTINATION ${private_folder})
install(DIRECTORY include/CL TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

# The prefix may be chosen as late as `cmake --install --prefix`.
configure_file(cmake/register.cmake.in register.cmake @ONLY)
install(SCRIPT "${PROJECT_BINARY_DIR}/register.cmake")

set(CPACK_GENERATOR DEB)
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

# The portable programs, for the wheel and the conda package. They are the ordinary build's objects,
# linked once more: against glibc 2.28, and with every other library inside. A function that is
# newer than that glibc fails the link. portable_tree.py fetches the sysroot, and builds `portable`.
find_package(Threads REQUIRED)
set(sysroot "${PROJECT_BINARY_DIR}/sysroot/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot")
add_link_options("--sysroot=${sysroot}" "-B${sysroot}/usr/lib64" "-L${sysroot}/usr/lib64"
                 -pthread -static-libgcc "LINKER:-z,defs,--as-needed")

# portable/hwloc.c says why these names are changed.
get_filename_component(hwloc_folder "${HWLOC_LIBRARY}" DIRECTORY)
set(renamed dlopen stderr stdout program_invocation_name)
list(TRANSFORM renamed REPLACE ".+" "--redefine-sym=\\0=private_hwloc_\\0")
set(hwloc "${CMAKE_CURRENT_BINARY_DIR}/libprivate_hwloc.a")
add_custom_command(OUTPUT "${hwloc}" DEPENDS "${HWLOC_LIBRARY}" VERBATIM
                   COMMAND ${CMAKE_OBJCOPY} ${renamed} "${hwloc_folder}/libhwloc.a" "${hwloc}")

add_library(portable_driver SHARED EXCLUDE_FROM_ALL portable/hwloc.c "${hwloc}")
weft_make_driver(portable_driver "${hwloc}")

add_executable(portable_weftc EXCLUDE_FROM_ALL portable/newer_glibc.c)
weft_make_weftc(portable_weftc ${WEFT_LLVM_TARGET} "${CMAKE_C_COMPILER}" libz.a libzstd.a)

add_executable(portable_weft EXCLUDE_FROM_ALL)
target_link_libraries(portable_weft PRIVATE weft_cli)

add_library(portable_khronos MODULE EXCLUDE_FROM_ALL)
target_link_libraries(portable_khronos PRIVATE weft_khronos_entry)

set_target_properties(portable_driver portable_weft PROPERTIES OUTPUT_NAME weft)
set_target_properties(portable_weftc PROPERTIES OUTPUT_NAME weftc)
set_target_properties(portable_khronos PROPERTIES OUTPUT_NAME weft-khronos)

set(programs portable_driver portable_weftc portable_weft portable_khronos)
# Without the sysroot, the compiler would find this machine's glibc and say nothing.
set_property(TARGET ${programs} APPEND PROPERTY LINK_DEPENDS "${sysroot}/usr/lib64/libc.so")
add_custom_target(portable)
add_dependencies(portable ${programs})

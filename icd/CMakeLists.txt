weft_module(icd backend memory support compiler/abi)
target_include_directories(weft_icd PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(weft_icd PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

find_package(Threads REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)

# weft_make_driver(LIBRARY HWLOC) makes a shared library the driver, with that copy of hwloc.
function(weft_make_driver library hwloc)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  target_link_libraries(${library} PRIVATE weft_icd weft_backend weft_memory weft_support
                                           ${hwloc} Threads::Threads ${CMAKE_DL_LIBS})
  # Kernels may call libm, which the loader looks for in the process.
  target_link_libraries(${library} PRIVATE -Wl,--push-state,--no-as-needed,-lm,--pop-state)
  # nodelete: workers and signal handlers outlive a dlclose.
  target_link_options(${library} PRIVATE "LINKER:--version-script=${exports}"
    "LINKER:-Bsymbolic" "LINKER:-z,nodelete" "LINKER:--build-id" "LINKER:--as-needed")
  set_target_properties(${library} PROPERTIES LINK_DEPENDS "${exports}")
endfunction()

add_library(weft_driver SHARED)
weft_make_driver(weft_driver ${HWLOC_LIBRARY})
set_target_properties(weft_driver PROPERTIES
  OUTPUT_NAME weft LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/vendors/weft.icd" CONTENT "$<TARGET_FILE:weft_driver>\n")

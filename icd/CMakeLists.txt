weft_module(icd backend memory support compiler/abi)
target_include_directories(weft_icd PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(weft_icd PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

find_package(Threads REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)

add_library(weft SHARED)
target_link_libraries(weft PRIVATE weft_icd weft_backend weft_memory weft_support
                                   ${HWLOC_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
# Kernels may call libm, which the loader looks for in the process.
target_link_libraries(weft PRIVATE -Wl,--push-state,--no-as-needed,-lm,--pop-state)
# nodelete: workers and signal handlers outlive a dlclose.
target_link_options(weft PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  "LINKER:-Bsymbolic" "LINKER:-z,nodelete" "LINKER:--build-id" "LINKER:--as-needed")
set_target_properties(weft PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/vendors/weft.icd" CONTENT "$<TARGET_FILE:weft>\n")

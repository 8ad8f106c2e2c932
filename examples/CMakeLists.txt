# Each NAME.c is an ordinary OpenCL program, built as examples/NAME and run as the test example_NAME.
find_library(OPENCL_LIBRARY OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(example_${name} "${source}")
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(example_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(example_${name} PRIVATE ${OPENCL_LIBRARY} m)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES TIMEOUT 120 ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;WEFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()

find_library(CUNIT_LIBRARY cunit REQUIRED)
find_library(OPENCL_LIBRARY OpenCL REQUIRED)
find_package(Threads REQUIRED)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(weft_harness STATIC ${harness_sources})
target_include_directories(weft_harness PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(weft_harness PUBLIC
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS
  WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(weft_harness PUBLIC
  ${CUNIT_LIBRARY} ${OPENCL_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS} m)

# weft_test(NAME SOURCE...) makes the CUnit program test_NAME, which ctest runs as NAME.
function(weft_test name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE weft_harness)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

# weft_test_each(FOLDER) makes the test FOLDER_FILE from each tests/FOLDER/FILE.c, and the
# target FOLDER_tests, which builds them all.
function(weft_test_each folder)
  add_custom_target(${folder}_tests)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/${folder}/*.c")
  foreach(source ${sources})
    get_filename_component(file "${source}" NAME_WE)
    weft_test(${folder}_${file} "${source}")
    add_dependencies(${folder}_tests test_${folder}_${file})
  endforeach()
endfunction()

weft_test_each(api)
add_dependencies(test_api_bounds measure)
add_dependencies(test_api_chains measure)
target_link_options(test_api_cpus PRIVATE "LINKER:--export-dynamic-symbol=hwloc_*")
target_link_options(test_api_refused_thread PRIVATE "LINKER:--export-dynamic-symbol=pthread_create")
target_link_libraries(test_api_collector PRIVATE gc)
if(WEFT_SANITIZE)
  # Sanitizers move variables off the stack and hold signals back, which the collector cannot bear.
  # They also need pthread_create for themselves.
  set_tests_properties(api_collector api_refused_thread PROPERTIES DISABLED TRUE)
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${folders})
  get_filename_component(folder "${list_file}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()

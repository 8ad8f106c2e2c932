# Each NAME.c is an ordinary OpenCL program, built as examples/NAME and run as the test example_NAME.
find_library(OPENCL_LIBRARY OpenCL REQUIRED)
set(on_weft OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors WEFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  get_filename_component(name "${source}" NAME_WE)
  add_executable(example_${name} "${source}")
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(example_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(example_${name} PRIVATE ${OPENCL_LIBRARY} m)
  add_test(NAME example_${name} COMMAND example_${name})
  set_tests_properties(example_${name} PROPERTIES TIMEOUT 120 ENVIRONMENT "${on_weft}")
endforeach()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(example_halo_exchange mpi/halo_exchange.c)
  set_target_properties(example_halo_exchange PROPERTIES OUTPUT_NAME halo_exchange)
  target_link_libraries(example_halo_exchange PRIVATE MPI::MPI_C ${OPENCL_LIBRARY})
  add_test(NAME example_halo_exchange
    COMMAND ${MPIEXEC_EXECUTABLE} -n 2 --oversubscribe --allow-run-as-root --bind-to core:overload-allowed
            --mca btl self,vader --mca oob_tcp_if_include lo $<TARGET_FILE:example_halo_exchange>)
  set_tests_properties(example_halo_exchange PROPERTIES TIMEOUT 120 ENVIRONMENT "${on_weft}")
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # The driver as it is, but for what the CPU tells it.
  add_library(driver_on_old_cpu SHARED old_cpu.c)
  weft_make_driver(driver_on_old_cpu ${HWLOC_LIBRARY})
  weft_may_include(driver_on_old_cpu support)
  target_link_options(driver_on_old_cpu PRIVATE "LINKER:--wrap=cpuid_read")

  weft_test(support_cpu_x86_64 cpu_x86_64.c $<TARGET_OBJECTS:weft_support>)
  target_compile_definitions(test_support_cpu_x86_64 PRIVATE
                             DRIVER_ON_OLD_CPU="$<TARGET_FILE:driver_on_old_cpu>")
  add_dependencies(test_support_cpu_x86_64 driver_on_old_cpu)
endif()

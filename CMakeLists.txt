cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${WEFT_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # C then means what it does on x86-64, where OpenCL's char is C's and nothing is fused unasked.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
if(WEFT_SANITIZE)
  # Not for the C++ files, whose inline code from LLVM must agree with LLVM's libraries.
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=${WEFT_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${WEFT_SANITIZE})
endif()

# weftc always asserts, since a failed build is better than wrong code. The driver lives in someone
# else's process, so it asserts only in test builds, as every build with a sanitizer is.
option(WEFT_ASSERTIONS "Check the driver's assertions" OFF)
if(WEFT_ASSERTIONS OR WEFT_SANITIZE)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-UNDEBUG>)
else()
  add_compile_definitions(NDEBUG)
endif()

include(cmake/modules.cmake)
enable_testing()

foreach(folder support compiler memory backend icd cli packaging examples bench tests)
  add_subdirectory(${folder})
endforeach()

if(WEFT_SANITIZE)
  # Khronos's <CL/cl_half.h> shifts into the sign bit.
  set_property(SOURCE icd/image_colour.c tests/api/images_formats.c
               DIRECTORY icd tests APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=shift-base)
  # The benchmark's reference loops are long. What is under test is the driver that it loads.
  target_compile_options(measure PRIVATE -O2 -fno-sanitize=all)
endif()

include(cmake/install.cmake)

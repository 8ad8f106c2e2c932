find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 HINTS /usr/lib/llvm-22/bin)
if(NOT WEFT_LLVM_CONFIG)
  message(FATAL_ERROR "Weft needs LLVM 22 with clang and lld. On Debian, run tools/build, or install "
                      "llvm-22-dev, clang-22, libclang-22-dev, libclang-cpp22-dev and liblld-22-dev.")
endif()
foreach(query includedir libdir bindir)
  string(TOUPPER ${query} name)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} --${query} OUTPUT_VARIABLE value
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(WEFT_LLVM_${name} "${value}" CACHE INTERNAL "LLVM's ${query}")
endforeach()

add_compile_options($<$<COMPILE_LANGUAGE:C>:-UNDEBUG>)

# LLVM's headers and shared library.
add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE "${WEFT_LLVM_INCLUDEDIR}")
target_link_libraries(weft_llvm INTERFACE "${WEFT_LLVM_LIBDIR}/libLLVM.so" m)

# The compiler less its command, clang and lld. A unit test links weft_compiler alone.
add_library(weft_compiler STATIC contracts.c pipeline.c $<TARGET_OBJECTS:weft_support>)
weft_may_include(weft_compiler compiler support)

# weft_compiler_folder(FOLDER BELOW...) adds a folder that may include itself and those below it.
function(weft_compiler_folder folder)
  string(MAKE_C_IDENTIFIER weft_compiler_${folder} target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cpp)
  add_library(${target} OBJECT ${sources})
  set(visible abi ${folder} ${ARGN})
  list(TRANSFORM visible PREPEND compiler/)
  weft_may_include(${target} support ${visible})
  target_link_libraries(${target} PRIVATE weft_llvm)
  target_compile_options(${target} PRIVATE
                         "$<$<COMPILE_LANGUAGE:CXX>:-O1;-g0;-fno-exceptions;-fno-rtti>")
  target_sources(weft_compiler PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

weft_compiler_folder(target)
weft_compiler_folder(ir)
weft_compiler_folder(program ir builtins)
weft_compiler_folder(spirv ir builtins program)
set(below target ir builtins)
weft_compiler_folder(kernel ${below})
weft_compiler_folder(analysis ${below} kernel)
foreach(folder cost vectorise)
  weft_compiler_folder(${folder} ${below} kernel analysis)
endforeach()
foreach(stage prepare checks races unset scalar memory barriers groups atomics finish llvm_bugs)
  weft_compiler_folder(passes/${stage} ${below} kernel analysis cost vectorise)
endforeach()
find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
target_link_libraries(weft_compiler PUBLIC weft_llvm ${SPIRV_TOOLS_LIBRARY} stdc++)

# It defines the object library weft_builtins.
add_subdirectory(builtins)
target_sources(weft_compiler PRIVATE $<TARGET_OBJECTS:weft_builtins>)

add_subdirectory(weftc)

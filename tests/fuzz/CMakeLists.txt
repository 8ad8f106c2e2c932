# Each fuzz_NAME replays corpus/NAME as a test. Built by clang with WEFT_FUZZ, it is a fuzzer.
option(WEFT_FUZZ "Build the fuzz_* programs with libFuzzer and sanitizers" OFF)

# weft_fuzzer(NAME SOURCE...) takes NAME.c and the sources under test, from the repository's root.
function(weft_fuzzer name)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(fuzz_${name} ${name}.c ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  target_link_libraries(fuzz_${name} PRIVATE weft_fuzz_support)
  if(WEFT_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
  endif()
  file(GLOB corpus CONFIGURE_DEPENDS corpus/${name}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${corpus})
endfunction()

if(WEFT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  file(GLOB support_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/support/*.c")
  add_library(weft_fuzz_support STATIC ${support_sources})
  target_include_directories(weft_fuzz_support PRIVATE "${PROJECT_SOURCE_DIR}")
else()
  add_library(weft_fuzz_support STATIC $<TARGET_OBJECTS:weft_support>)
endif()

weft_fuzzer(binary)
weft_fuzzer(cache_entry backend/build/cache.c)
weft_fuzzer(options compiler/program/options.c compiler/ir/heap.c)
weft_fuzzer(printf backend/queue/print.c compiler/builtins/expand/printf.c compiler/builtins/expand/site.c
            compiler/ir/types.c)
weft_fuzzer(reply backend/build/built_program.c backend/code/variants.c backend/system/machine.c
            backend/system/affinity.c backend/system/cgroup.c)
weft_fuzzer(request compiler/weftc/requests.c compiler/ir/heap.c)
weft_fuzzer(il_reply backend/build/il.c)
target_link_libraries(fuzz_options PRIVATE weft_llvm)
target_link_libraries(fuzz_printf PRIVATE weft_llvm)
target_link_libraries(fuzz_reply PRIVATE hwloc)
target_link_libraries(fuzz_request PRIVATE weft_llvm)

file(GLOB reader RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/compiler/spirv/*.c")
weft_fuzzer(spirv ${reader} compiler/ir/heap.c compiler/ir/scratch.c compiler/ir/types.c
            compiler/program/notes.c tests/fuzz/spirv_mutator.c)
target_link_libraries(fuzz_spirv PRIVATE weft_llvm ${SPIRV_TOOLS_LIBRARY} stdc++)
# What the mutator does is no coverage.
set_source_files_properties(spirv_mutator.c PROPERTIES COMPILE_OPTIONS "$<$<BOOL:${WEFT_FUZZ}>:-fno-sanitize=fuzzer-no-link>")

# Each seeds/NAME.spvasm is the body of one kernel, in a module that has many types and constants.
# A seed that the reader refused would be of no use, so weftc must build each.
find_program(SPIRV_AS spirv-as REQUIRED)
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/seeds/spirv")
file(GLOB bodies CONFIGURE_DEPENDS seeds/*.spvasm)
set(prelude "${CMAKE_CURRENT_SOURCE_DIR}/seeds/prelude.inc")
foreach(body ${bodies})
  get_filename_component(name "${body}" NAME_WE)
  set(seed "${CMAKE_CURRENT_BINARY_DIR}/seeds/spirv/${name}.spv")
  add_custom_command(OUTPUT "${seed}" DEPENDS "${prelude}" "${body}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E cat "${prelude}" "${body}" | "${SPIRV_AS}" --target-env spv1.4 -o "${seed}" -)
  target_sources(fuzz_spirv PRIVATE "${seed}")
  add_test(NAME fuzz_seed_${name} COMMAND weftc --verify --report "${seed}")
endforeach()

find_file(WEFT_OPENCL_BASE_HEADER opencl-c-base.h REQUIRED
          PATHS "${WEFT_LLVM_LIBDIR}/clang/22/include" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)

# Clang's headers are slow to compile, and these files are too thin to gain from more effort.
add_library(weft_wrappers OBJECT clang.cpp clang_files.cpp lld.cpp)
target_include_directories(weft_wrappers SYSTEM PRIVATE "${WEFT_LLVM_INCLUDEDIR}")
target_compile_options(weft_wrappers PRIVATE -O1 -g0 -fno-exceptions -fno-rtti)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/embedded.c$")
add_library(weft_command OBJECT ${sources})
weft_may_include(weft_command compiler support)
target_include_directories(weft_command SYSTEM PRIVATE "${WEFT_LLVM_INCLUDEDIR}")
target_compile_definitions(weft_command PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

# Embeds the headers, and the arithmetic that the code generator may turn into a call. That comes
# from the libgcc of `c_compiler`, and is linked into kernels that need it.
function(weft_embed_files program c_compiler)
  set(helpers "${CMAKE_CURRENT_BINARY_DIR}/helpers.o")
  set(names __extendhfsf2 __extendhfdf2 __truncsfhf2 __truncdfhf2 __divti3 __modti3 __udivti3
            __umodti3 __powisf2 __powidf2)
  list(TRANSFORM names PREPEND "-Wl,-u,")
  add_custom_command(OUTPUT "${helpers}"
    COMMAND ${c_compiler} -r -nostdlib ${names} -Wl,-S,--unique=.text -lgcc -o "${helpers}" VERBATIM)

  set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.c")
  set(intel_header "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/intel_subgroups.inc")
  set(prelude "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/prelude.inc")
  target_sources(${program} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES
    OBJECT_DEPENDS "${helpers};${WEFT_OPENCL_BASE_HEADER};${intel_header};${prelude}")
  target_compile_definitions(${program} PRIVATE HELPERS_PATH="${helpers}"
    BASE_HEADER_PATH="${WEFT_OPENCL_BASE_HEADER}" INTEL_HEADER_PATH="${intel_header}"
    PRELUDE_PATH="${prelude}")
endfunction()

# LLVM is linked statically, at a fixed address and with one target alone. weftc then starts in
# 4 ms, where the shared libraries take 28.
function(weft_link_llvm program llvm_target)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} --link-static --libnames ${llvm_target} coverage dtlto
                          frontenddriver frontendhlsl frontendopenmp irreader lto option passes
                  OUTPUT_VARIABLE archives COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(archives UNIX_COMMAND "${archives}")
  list(FILTER archives EXCLUDE REGEX Polly)
  foreach(part APINotes AST ASTMatchers Analysis AnalysisLifetimeSafety Basic CodeGen Driver Edit
               Frontend Lex Options Parse Sema Serialization Support)
    list(APPEND archives libclang${part}.a)
  endforeach()
  list(APPEND archives liblldELF.a liblldCommon.a)
  list(TRANSFORM archives PREPEND "${WEFT_LLVM_LIBDIR}/")
  target_link_libraries(${program} PRIVATE ${archives})

  # Setting up every target that LLVM was built with, as lld does, would link them all in.
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} --targets-built OUTPUT_VARIABLE others
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(others UNIX_COMMAND "${others}")
  list(REMOVE_ITEM others ${llvm_target})
  foreach(other ${others})
    foreach(part AsmParser AsmPrinter Target TargetInfo TargetMC)
      target_link_options(${program} PRIVATE "LINKER:--defsym=LLVMInitialize${other}${part}=lld_no_target")
    endforeach()
  endforeach()
endfunction()

# weft_make_weftc(PROGRAM LLVM_TARGET C_COMPILER LIBRARY...) makes an executable a weftc for that
# target. The libraries are zlib and zstd, which LLVM needs.
function(weft_make_weftc program llvm_target c_compiler)
  find_package(Threads REQUIRED)
  weft_may_include(${program} compiler support)
  weft_embed_files(${program} "${c_compiler}")
  target_link_libraries(${program} PRIVATE weft_command weft_wrappers $<TARGET_FILE:weft_compiler>)
  add_dependencies(${program} weft_compiler)
  weft_link_llvm(${program} ${llvm_target})
  target_link_libraries(${program} PRIVATE ${ARGN} ${SPIRV_TOOLS_LIBRARY} m Threads::Threads
                                           ${CMAKE_DL_LIBS})
  # The driver tells builds of the compiler apart by the build id.
  target_link_options(${program} PRIVATE "-B${WEFT_LLVM_BINDIR}" -fuse-ld=lld -no-pie -static-libstdc++
                      -static-libgcc "LINKER:--build-id,--gc-sections,--as-needed,--wrap=open")
endfunction()

add_executable(weftc)
set_target_properties(weftc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(WEFT_LLVM_TARGET AArch64 CACHE INTERNAL "LLVM's name for this machine")
else()
  set(WEFT_LLVM_TARGET X86 CACHE INTERNAL "LLVM's name for this machine")
endif()
weft_make_weftc(weftc ${WEFT_LLVM_TARGET} "${CMAKE_C_COMPILER}" z zstd)

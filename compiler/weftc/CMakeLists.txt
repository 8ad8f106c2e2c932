# Arithmetic that the code generator may turn into a call. It is linked into kernels that need it.
set(helpers "${CMAKE_CURRENT_BINARY_DIR}/helpers.o")
set(helper_names __extendhfsf2 __extendhfdf2 __truncsfhf2 __truncdfhf2 __divti3 __modti3 __udivti3
                 __umodti3 __powisf2 __powidf2)
list(TRANSFORM helper_names PREPEND "-Wl,-u,")
add_custom_command(OUTPUT "${helpers}"
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${helper_names} -Wl,-S,--unique=.text -lgcc
          -o "${helpers}" VERBATIM)

find_file(WEFT_OPENCL_BASE_HEADER opencl-c-base.h REQUIRED
          PATHS "${WEFT_LLVM_LIBDIR}/clang/22/include" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
set(intel_header "${CMAKE_CURRENT_SOURCE_DIR}/intel_subgroups.inc")
set_source_files_properties(embedded.c PROPERTIES
  OBJECT_DEPENDS "${helpers};${WEFT_OPENCL_BASE_HEADER};${intel_header}"
  COMPILE_DEFINITIONS "HELPERS_PATH=\"${helpers}\";BASE_HEADER_PATH=\"${WEFT_OPENCL_BASE_HEADER}\"")
set_property(SOURCE embedded.c APPEND PROPERTY
  COMPILE_DEFINITIONS "INTEL_HEADER_PATH=\"${intel_header}\"")

# Clang's headers are slow to compile, and these two files are too thin to gain from more effort.
add_library(weft_wrappers OBJECT clang.cpp lld.cpp)
target_include_directories(weft_wrappers SYSTEM PRIVATE "${WEFT_LLVM_INCLUDEDIR}")
target_compile_options(weft_wrappers PRIVATE -O1 -g0 -fno-exceptions -fno-rtti)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(weftc ${sources})
weft_may_include(weftc compiler support)
target_compile_definitions(weftc PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
set_target_properties(weftc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# LLVM is linked statically, at a fixed address and for this CPU alone. weftc then starts in 4 ms,
# where the shared libraries take 28.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(native AArch64)
else()
  set(native X86)
endif()
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --link-static --libnames ${native} coverage dtlto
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

# lld sets up every target that LLVM was built with, which would link them all in.
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --targets-built OUTPUT_VARIABLE targets
                COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(targets UNIX_COMMAND "${targets}")
list(REMOVE_ITEM targets ${native})
foreach(target ${targets})
  foreach(part AsmParser AsmPrinter Target TargetInfo TargetMC)
    target_link_options(weftc PRIVATE "LINKER:--defsym=LLVMInitialize${target}${part}=lld_no_target")
  endforeach()
endforeach()

find_package(Threads REQUIRED)
target_link_libraries(weftc PRIVATE weft_wrappers $<TARGET_FILE:weft_compiler> ${archives}
                                    ${SPIRV_TOOLS_LIBRARY} z zstd m Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(weftc weft_compiler)
target_include_directories(weftc SYSTEM PRIVATE "${WEFT_LLVM_INCLUDEDIR}")
# The driver tells builds of the compiler apart by the build id.
target_link_options(weftc PRIVATE "-B${WEFT_LLVM_BINDIR}" -fuse-ld=lld -no-pie -static-libstdc++
                    -static-libgcc "LINKER:--build-id,--gc-sections,--as-needed")

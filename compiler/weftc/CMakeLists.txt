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
set_source_files_properties(embedded.c PROPERTIES
  OBJECT_DEPENDS "${helpers};${WEFT_OPENCL_BASE_HEADER}"
  COMPILE_DEFINITIONS "HELPERS_PATH=\"${helpers}\";BASE_HEADER_PATH=\"${WEFT_OPENCL_BASE_HEADER}\"")

# Clang's headers are slow to compile, and these two files are too thin to gain from more effort.
add_library(weft_wrappers OBJECT clang.cpp lld.cpp)
target_include_directories(weft_wrappers SYSTEM PRIVATE "${WEFT_LLVM_INCLUDEDIR}")
target_compile_options(weft_wrappers PRIVATE -O1 -g0 -fno-exceptions -fno-rtti)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(weftc ${sources})
weft_may_include(weftc compiler support)
target_compile_definitions(weftc PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
set_target_properties(weftc PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
find_package(Threads REQUIRED)
target_link_libraries(weftc PRIVATE weft_wrappers weft_compiler
  "${WEFT_LLVM_LIBDIR}/liblldELF.a" "${WEFT_LLVM_LIBDIR}/liblldCommon.a"
  "${WEFT_LLVM_LIBDIR}/libclang-cpp.so" weft_llvm z zstd Threads::Threads ${CMAKE_DL_LIBS})
# The driver tells builds of the compiler apart by this id.
target_link_options(weftc PRIVATE "LINKER:--build-id" "LINKER:--gc-sections"
                    "-B${WEFT_LLVM_BINDIR}" -fuse-ld=lld)

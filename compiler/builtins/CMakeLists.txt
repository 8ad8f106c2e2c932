find_file(WEFT_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc "${WEFT_LLVM_LIBDIR}/clc")
if(NOT WEFT_LIBCLC OR NOT EXISTS "${WEFT_LLVM_BINDIR}/clang")
  message(FATAL_ERROR "Weft's built-ins need clang 22 and libclc 22. On Debian, run tools/build, "
                      "or install clang-22 and libclc-22.")
endif()

# What both weftc and the library's own build use.
file(GLOB shared_sources CONFIGURE_DEPENDS expand/*.c)
add_library(weft_builtins_shared OBJECT ${shared_sources} opaque.c signature.c)
add_executable(weft-prepare pack/prepare.c pack/libclc.c pack/files.c
                            ../ir/types.c $<TARGET_OBJECTS:weft_builtins_shared>)
add_executable(weft-pack pack/pack.c pack/files.c)

file(GLOB library_sources CONFIGURE_DEPENDS library/*.cl)
foreach(source ${library_sources})
  get_filename_component(stem "${source}" NAME_WE)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${stem}")
  add_custom_command(
    OUTPUT "${output}.raw.bc"
    COMMAND "${WEFT_LLVM_BINDIR}/clang" -c -emit-llvm --target=spir64 -cl-std=CL3.0 -O2
            -Xclang -disable-llvm-passes -fno-convergent-functions -fno-strict-aliasing -fno-ident
            -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt -Wall -Wextra -Werror
            -I "${PROJECT_SOURCE_DIR}" -MD -MF "${output}.d" -o "${output}.raw.bc" "${source}"
    DEPENDS "${source}"
    DEPFILE "${output}.d"
    VERBATIM)
  add_custom_command(
    OUTPUT "${output}.bc"
    COMMAND weft-prepare "${WEFT_LIBCLC}" "${output}.raw.bc" "${output}.bc"
    DEPENDS weft-prepare "${output}.raw.bc" "${WEFT_LIBCLC}"
    VERBATIM)
  list(APPEND prepared "${output}.bc")
endforeach()

set(table "${CMAKE_CURRENT_BINARY_DIR}/table.c")
add_custom_command(
  OUTPUT "${table}"
  BYPRODUCTS pieces.bin
  COMMAND weft-pack "${table}" "${CMAKE_CURRENT_BINARY_DIR}/pieces.bin" ${prepared}
  DEPENDS weft-pack ${prepared}
  VERBATIM)

add_library(weft_builtins OBJECT builtins.c pieces.c spread.c "${table}")
target_sources(weft_compiler PRIVATE $<TARGET_OBJECTS:weft_builtins_shared>)

foreach(target weft_builtins weft_builtins_shared weft-prepare weft-pack)
  weft_may_include(${target} compiler/abi compiler/target compiler/ir compiler/builtins)
  target_link_libraries(${target} PRIVATE weft_llvm)
endforeach()

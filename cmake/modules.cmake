# weft_may_include(TARGET FOLDER...) lets TARGET include "FOLDER/name.h" from those folders alone.
# Its include path is a tree of links, so an include that points the wrong way fails the build.
function(weft_may_include target)
  set(view "${PROJECT_BINARY_DIR}/views/${target}")
  file(REMOVE_RECURSE "${view}") # the links of an earlier configuration
  foreach(folder ${ARGN})
    get_filename_component(parent "${view}/${folder}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${view}/${folder}" SYMBOLIC)
  endforeach()
  target_include_directories(${target} PRIVATE "${view}")
endfunction()

# weft_module(NAME FOLDER...) makes the object library weft_NAME from the C files under the current
# folder. It may include its own headers and those of each FOLDER.
function(weft_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(weft_${name} OBJECT ${sources})
  weft_may_include(weft_${name} ${name} ${ARGN})
endfunction()

# weft_compile_to_spirv(TARGET FOLDER SOURCE...) has clang make FOLDER/NAME.spv of each NAME.cl.
# Clang 22 turns convert_int4 of signed numbers into a zero extension, so that becomes a cast.
function(weft_compile_to_spirv target folder)
  string(JOIN , extensions +SPV_KHR_no_integer_wrap_decoration +SPV_KHR_expect_assume
                           +SPV_KHR_subgroup_rotate +SPV_INTEL_subgroups)
  file(MAKE_DIRECTORY "${folder}")
  foreach(source ${ARGN})
    get_filename_component(name "${source}" NAME_WE)
    list(APPEND modules "${folder}/${name}.spv")
    add_custom_command(OUTPUT "${folder}/${name}.spv" DEPENDS "${source}" VERBATIM
      COMMAND "${WEFT_LLVM_BINDIR}/clang" --target=spirv64 -cl-std=CL3.0 -O0
              -mllvm "--spirv-ext=${extensions}"
              "-Dconvert_int4(x)=__builtin_convertvector(x, int4)"
              -c "${source}" -o "${folder}/${name}.spv")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${modules})
endfunction()

# weft_may_include(TARGET FOLDER...) lets TARGET include "FOLDER/name.h" from those folders alone.
# Its include path is a tree of links, so an include that points the wrong way fails the build.
function(weft_may_include target)
  set(view "${PROJECT_BINARY_DIR}/views/${target}")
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

# Linking weft_backend brings in the objects of every folder.
add_library(weft_backend INTERFACE)

# weft_backend_folder(FOLDER BELOW...) adds a folder that may include itself and those below it.
function(weft_backend_folder folder)
  set(target weft_backend_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${target} OBJECT ${sources})
  set(visible ${folder} ${ARGN})
  list(TRANSFORM visible PREPEND backend/)
  weft_may_include(${target} memory support compiler/abi ${visible})
  target_sources(weft_backend INTERFACE $<TARGET_OBJECTS:${target}>)
endfunction()

weft_backend_folder(system)
weft_backend_folder(build system)
weft_backend_folder(code system build)
weft_backend_folder(queue system)
weft_backend_folder(check system build code queue)
weft_backend_folder(commands system build code queue check)

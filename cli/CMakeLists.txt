file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/khronos_entry.c$")
add_library(weft_cli OBJECT ${sources})
weft_may_include(weft_cli cli)
target_compile_definitions(weft_cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

add_library(weft_khronos_entry OBJECT khronos_entry.c)
target_link_libraries(weft_khronos_entry PUBLIC ${CMAKE_DL_LIBS})

add_library(weft-khronos MODULE)
target_link_libraries(weft-khronos PRIVATE weft_khronos_entry)

# The command is of no use without the libraries beside it, so building `weft` builds them too.
add_executable(weft)
target_link_libraries(weft PRIVATE weft_cli)
add_dependencies(weft weft_driver weft-khronos)
set_target_properties(weft weft-khronos PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

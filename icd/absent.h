// What fills the dispatch slots of extensions that Weft does not offer, such as sharing with
// OpenGL. Each reads no argument but errcode_ret, whose position is in its name.
#pragma once

#include "icd/api.h"

#include <stdint.h>

cl_int absent_code(void);
void *absent_object_3(uintptr_t first, uintptr_t second, cl_int *errcode_ret);
void *absent_object_4(uintptr_t first, uintptr_t second, uintptr_t third, cl_int *errcode_ret);
void *absent_object_5(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                      cl_int *errcode_ret);
void *absent_object_6(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                      uintptr_t fifth, cl_int *errcode_ret);

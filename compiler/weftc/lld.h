// lld, which has no C API.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

bool lld_link(const char *const *arguments, size_t count, FILE *log);

#ifdef __cplusplus
}
#endif

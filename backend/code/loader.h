// Makes weftc's shared objects executable, in private memory.
//
// dlopen() would not do. It needs a path, takes time in proportion to all that is loaded, depends
// on the file for as long as the code runs, and may be left locked in the child of a fork.
#pragma once

#include "compiler/abi/checks.h"
#include "support/wire.h"

struct library;

// `path` is NULL, or a file with the same bytes, where profilers can read the symbols. The code
// gets a copy of `hooks`. On failure, returns NULL and sets `error` to a message to free(), or to
// NULL.
struct library *loader_open(struct bytes image, const char *path, const struct weft_hooks *hooks,
                            char **error);

// NULL when it exports no such symbol.
void *loader_find(const struct library *library, const char *name);

// Accepts NULL.
void loader_close(struct library *library);

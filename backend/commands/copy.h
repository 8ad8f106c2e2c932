// Copies and fills, of buffers and images alike. Large ones spread over the pool.
// Each returns NULL when there is no memory, and sets the uses' access bits itself.
#pragma once

#include "backend/queue/command.h"

#define COPY_MAX_PATTERN 128

// The two spans have the same sizes. `name` is a literal for reports, such as "read".
struct command *copy_create(const char *name, struct command_use target, struct command_use source);

// `pattern_size` is at most COPY_MAX_PATTERN and divides a row.
struct command *copy_create_fill(struct command_use target, const void *pattern,
                                 size_t pattern_size);

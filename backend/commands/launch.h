// Launches: commands that run a kernel over a range of groups.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/command.h"

// Copies `shape` and the argument block that it points to, and selects the code. If there is none,
// the launch fails when its turn comes. The caller then adds up to `use_limit` uses, one for each
// bound buffer or image, with its `argument_number`. `owner` is the context's, as for its
// allocations. Returns NULL when there is no memory.
//
// With `counts`, the launch reads three 32-bit group counts from there when it starts, and the
// shape's global size is 0 until then.
struct command *launch_create(struct built_kernel *kernel, const struct weft_kernel_info *info,
                              uint64_t owner, const struct weft_launch *shape, uint32_t use_limit,
                              const struct command_use *counts);

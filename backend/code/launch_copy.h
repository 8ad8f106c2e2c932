// A launch and its argument block in one piece of memory.
#pragma once

#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"

#include <stddef.h>

// Returns a copy to free(), or NULL. `extra` bytes follow its block, at the next multiple of 8.
struct weft_launch *launch_copy_create(const struct weft_kernel_info *kernel,
                                       const struct weft_launch *launch, size_t extra);

// Those extra bytes.
void *launch_copy_extra(const struct weft_kernel_info *kernel, struct weft_launch *copy);

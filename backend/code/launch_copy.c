#include "backend/code/launch_copy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct launch_copy {
    struct weft_launch launch;
    _Alignas(WEFT_ARGUMENTS_ALIGNMENT) char arguments[];
};

static size_t extra_offset(const struct weft_kernel_info *kernel)
{
    return roundup((size_t)kernel->argument_block_size, sizeof(uint64_t));
}

struct weft_launch *launch_copy_create(const struct weft_kernel_info *kernel,
                                       const struct weft_launch *launch, size_t extra)
{
    size_t size = sizeof(struct launch_copy) + extra_offset(kernel) + extra;
    struct launch_copy *copy =
        aligned_alloc(WEFT_ARGUMENTS_ALIGNMENT, roundup(size, WEFT_ARGUMENTS_ALIGNMENT));
    if (!copy)
        return NULL;
    copy->launch = *launch;
    copy->launch.arguments =
        memcpy(copy->arguments, launch->arguments, kernel->argument_block_size);
    return &copy->launch;
}

void *launch_copy_extra(const struct weft_kernel_info *kernel, struct weft_launch *copy)
{
    return ((struct launch_copy *)copy)->arguments + extra_offset(kernel);
}

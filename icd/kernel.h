// What a launch needs from a cl_kernel.
#pragma once

#include "backend/code/code.h"
#include "icd/object.h"

// Guarded like clSetKernelArg: the application may not change a kernel while it enqueues it.
struct kernel_binding {
    cl_context context;
    const struct weft_kernel_info *info; // one device's, for the arguments that all agree on
    struct built_kernel **code;          // for each of the context's devices, or NULL
    // The argument block, aligned to WEFT_ARGUMENTS_ALIGNMENT, which a launch copies. It is
    // complete: buffers have their address and size, images their description, local arguments
    // their offset.
    void *arguments;
    // For each argument, its buffer or image, or NULL. The references are weak, since the
    // specification forbids a kernel to keep its arguments alive.
    cl_mem *memory;
    uint64_t local_argument_bytes; // for weft_launch
    bool has_had_sub_buffer;
    uint32_t unset_count; // arguments that have no value yet
};

struct _cl_kernel {
    struct icd_object object;
    struct kernel_binding binding;
    cl_program program;
    const struct built_kernel *first; // the code of the first device that has any
    bool *is_set;                     // for each argument
};

// NULL when `kernel` is not a kernel.
static inline const struct kernel_binding *kernel_binding(cl_kernel kernel)
{
    return icd_is(kernel, ICD_KERNEL) ? &kernel->binding : NULL;
}

// The name of an argument that has no value yet, or NULL.
const char *kernel_unset_argument(cl_kernel kernel);

// Takes a reference to the buffer or image of an argument that has one, or fails if that is gone.
cl_int kernel_hold_memory(const struct kernel_binding *kernel, uint32_t index);

// Checks the kernel, and that it has this argument.
cl_int kernel_check_index(cl_kernel kernel, cl_uint index);

// The code for `device` or its nearest ancestor in the context. NULL when none was built.
struct built_kernel *kernel_code(const struct kernel_binding *kernel, cl_device_id device);

// Checks the kernel, and that a query about it names one of its devices. Gives what it is like
// there.
cl_int kernel_check_device(cl_kernel kernel, cl_device_id device,
                           const struct weft_kernel_info **description);

size_t kernel_largest_group(const struct weft_kernel_info *description);

#include "icd/kernel.h"

#include "backend/code/precompile.h"
#include "icd/program.h"

#include <stdlib.h>
#include <string.h>

// A kernel is one allocation: the object, its argument block, and its two arrays.
struct layout {
    size_t arguments;
    size_t memory;
    size_t is_set;
    size_t size;
};

static size_t aligned(size_t size)
{
    return (size + WEFT_ARGUMENTS_ALIGNMENT - 1) & -(size_t)WEFT_ARGUMENTS_ALIGNMENT;
}

static struct layout layout_of(const struct weft_kernel_info *info)
{
    struct layout layout = {.arguments = aligned(sizeof(struct _cl_kernel))};
    layout.memory = layout.arguments + aligned(info->argument_block_size);
    layout.is_set = layout.memory + info->argument_count * sizeof(cl_mem);
    layout.size = aligned(layout.is_set + info->argument_count * sizeof(bool));
    return layout;
}

// Keeps the program from being built again, until detach().
static cl_int attach(cl_program program, const struct built_program **built)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (code)
        return code;
    pthread_mutex_lock(&program->lock);
    *built = program->built;
    bool is_built = *built && (*built)->contents.type == BINARY_EXECUTABLE;
    program->kernel_count += is_built;
    pthread_mutex_unlock(&program->lock);
    if (!is_built)
        return icd_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    return CL_SUCCESS;
}

static void detach(cl_program program)
{
    pthread_mutex_lock(&program->lock);
    program->kernel_count--;
    pthread_mutex_unlock(&program->lock);
}

static void destroy_kernel(void *handle)
{
    cl_kernel kernel = handle;
    detach(kernel->program);
    icd_drop(kernel->program);
    free(kernel);
}

// The caller is attached to the program. Returns NULL when there is no memory.
static cl_kernel create_kernel(cl_program program, struct built_kernel *code)
{
    struct layout layout = layout_of(&code->info);
    char *storage = aligned_alloc(WEFT_ARGUMENTS_ALIGNMENT, layout.size);
    if (!storage)
        return NULL;
    cl_kernel kernel = memset(storage, 0, layout.size);
    icd_object_init(&kernel->object, ICD_KERNEL, destroy_kernel);
    kernel->binding = (struct kernel_binding){
        .context = program->context,
        .info = &code->info,
        .code = code,
        .arguments = storage + layout.arguments,
        .memory = (cl_mem *)(storage + layout.memory),
        .unset_count = code->info.argument_count,
        .uniform_groups = code->info.needs_uniform_groups,
        .static_local_bytes = code->info.local_bytes,
    };
    kernel->is_set = (bool *)(storage + layout.is_set);
    kernel->program = icd_hold(program);
    const struct built_program *built;
    attach(program, &built);
    return kernel;
}

static cl_int create_named(cl_program program, const struct built_program *built, const char *name,
                           cl_kernel *kernel)
{
    if (!name)
        return icd_error(CL_INVALID_VALUE, "kernel_name is NULL");
    struct built_kernel *code = built_program_find_kernel(built, name);
    if (!code)
        return icd_error(CL_INVALID_KERNEL_NAME, "the program has no kernel \"%s\"", name);
    *kernel = create_kernel(program, code);
    if (!*kernel)
        return icd_no_memory();
    precompile_created(code);
    return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    const struct built_program *built;
    cl_int code = attach(program, &built);
    if (code)
        return icd_null(errcode_ret, code);
    cl_kernel kernel = NULL;
    code = create_named(program, built, kernel_name, &kernel);
    detach(program);
    return icd_return(errcode_ret, code, kernel);
}

static cl_int create_all(cl_program program, const struct built_program *built, cl_uint room,
                         cl_kernel *kernels)
{
    if (room < built->kernel_count)
        return icd_error(CL_INVALID_VALUE, "num_kernels is %u, and the program has %zu", room,
                         built->kernel_count);
    for (size_t i = 0; i < built->kernel_count; i++) {
        kernels[i] = create_kernel(program, &built->kernels[i]);
        if (!kernels[i]) {
            while (i)
                icd_release(kernels[--i], ICD_KERNEL);
            return icd_no_memory();
        }
        precompile_created(&built->kernels[i]);
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    const struct built_program *built;
    cl_int code = attach(program, &built);
    if (code)
        return code;
    if (kernels)
        code = create_all(program, built, num_kernels, kernels);
    if (!code && num_kernels_ret)
        *num_kernels_ret = (cl_uint)built->kernel_count;
    detach(program);
    return code;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    cl_int code = icd_check(source_kernel, ICD_KERNEL);
    if (code)
        return icd_null(errcode_ret, code);
    const struct kernel_binding *source = &source_kernel->binding;
    cl_kernel kernel = create_kernel(source_kernel->program, source->code);
    if (!kernel)
        return icd_null(errcode_ret, icd_no_memory());
    struct layout layout = layout_of(source->info);
    memcpy(kernel->binding.arguments, source->arguments, layout.size - layout.arguments);
    kernel->binding.local_argument_bytes = source->local_argument_bytes;
    kernel->binding.unset_count = source->unset_count;
    return icd_return(errcode_ret, CL_SUCCESS, kernel);
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return icd_retain(kernel, ICD_KERNEL);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return icd_release(kernel, ICD_KERNEL);
}

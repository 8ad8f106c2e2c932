#include "icd/kernel.h"

#include "backend/code/precompile.h"
#include "icd/context.h"
#include "icd/mem.h"
#include "icd/program.h"

#include <stdlib.h>
#include <string.h>

// A kernel is one allocation: the object, its argument block, and its arrays.
struct layout {
    size_t arguments;
    size_t code;
    size_t memory;
    size_t is_set;
    size_t size;
};

static size_t aligned(size_t size)
{
    return (size + WEFT_ARGUMENTS_ALIGNMENT - 1) & -(size_t)WEFT_ARGUMENTS_ALIGNMENT;
}

static struct layout layout_of(cl_context context, const struct weft_kernel_info *info)
{
    struct layout layout = {.arguments = aligned(sizeof(struct _cl_kernel))};
    layout.code = layout.arguments + aligned(info->argument_block_size);
    layout.memory = layout.code + context->device_count * sizeof(struct built_kernel *);
    layout.is_set = layout.memory + info->argument_count * sizeof(cl_mem);
    layout.size = aligned(layout.is_set + info->argument_count * sizeof(bool));
    return layout;
}

static void detach(cl_program program)
{
    programs_lock();
    program->kernel_count--;
    programs_unlock();
}

static void destroy_kernel(void *handle)
{
    cl_kernel kernel = handle;
    for (uint32_t i = 0; i < kernel->binding.info->argument_count; i++)
        mem_drop_weakly(kernel->binding.memory[i]);
    detach(kernel->program);
    icd_drop(kernel->program);
    free(kernel);
}

// Needs the program's lock. Returns NULL when there is no memory.
static cl_kernel create_kernel(cl_program program, const struct built_kernel *code)
{
    cl_context context = program->context;
    struct layout layout = layout_of(context, &code->info);
    char *storage = aligned_alloc(WEFT_ARGUMENTS_ALIGNMENT, layout.size);
    if (!storage)
        return NULL;
    cl_kernel kernel = memset(storage, 0, layout.size);
    icd_object_init(&kernel->object, ICD_KERNEL, destroy_kernel);
    kernel->binding = (struct kernel_binding){
        .context = context,
        .info = &code->info,
        .code = (struct built_kernel **)(storage + layout.code),
        .arguments = storage + layout.arguments,
        .memory = (cl_mem *)(storage + layout.memory),
        .unset_count = code->info.given_count,
    };
    kernel->is_set = (bool *)(storage + layout.is_set);
    kernel->first = code;
    kernel->program = icd_hold(program);
    program->kernel_count++;
    for (cl_uint i = 0; i < context->device_count; i++) {
        const struct built_program *built = program_executable(program, context->devices[i]);
        kernel->binding.code[i] = built ? built_program_find_kernel(built, code->info.name) : NULL;
    }
    return kernel;
}

struct built_kernel *kernel_code(const struct kernel_binding *kernel, cl_device_id device)
{
    cl_context context = kernel->context;
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < context->device_count; i++)
            if (context->devices[i] == device)
                return kernel->code[i];
    return NULL;
}

static void precompile(cl_kernel kernel)
{
    for (cl_uint i = 0; i < kernel->binding.context->device_count; i++)
        if (kernel->binding.code[i])
            precompile_created(kernel->binding.code[i]);
}

static cl_int not_built(void)
{
    return icd_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
}

// Needs the program's lock.
static const struct built_kernel *find_on_any_device(cl_program program, const char *name)
{
    const struct built_kernel *code = NULL;
    for (cl_uint i = 0; !code && i < program->device_count; i++) {
        const struct built_program *built = program_executable(program, program->devices[i]);
        code = built ? built_program_find_kernel(built, name) : NULL;
    }
    return code;
}

// Needs the program's lock.
static cl_int create_named(cl_program program, const char *name, cl_kernel *kernel)
{
    if (!program_first_executable(program))
        return not_built();
    if (!name)
        return icd_error(CL_INVALID_VALUE, "kernel_name is NULL");
    const struct built_kernel *code = find_on_any_device(program, name);
    if (!code)
        return icd_error(CL_INVALID_KERNEL_NAME, "the program has no kernel \"%s\"", name);
    if (!program_agrees_on(program, &code->info))
        return icd_error(CL_INVALID_KERNEL_DEFINITION,
                         "kernel %s is missing on some device, or has other arguments there", name);
    *kernel = create_kernel(program, code);
    return *kernel ? CL_SUCCESS : icd_no_memory();
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (code)
        return icd_null(errcode_ret, code);
    cl_kernel kernel = NULL;
    programs_lock();
    code = create_named(program, kernel_name, &kernel);
    programs_unlock();
    if (kernel)
        precompile(kernel);
    return icd_return(errcode_ret, code, kernel);
}

// Needs the program's lock. `count` is how many it made, after an error too, or with no `kernels`,
// how many it would.
static cl_int create_all(cl_program program, cl_uint room, cl_kernel *kernels, size_t *count)
{
    const struct built_program *built = program_first_executable(program);
    if (!built)
        return not_built();
    size_t needed = program_count_kernels(program, built);
    if (!kernels) {
        *count = needed;
        return CL_SUCCESS;
    }
    if (room < needed)
        return icd_error(CL_INVALID_VALUE, "num_kernels is %u, and the program has %zu", room,
                         needed);
    for (size_t i = 0; i < built->kernel_count; i++) {
        if (!program_agrees_on(program, &built->kernels[i].info))
            continue;
        kernels[*count] = create_kernel(program, &built->kernels[i]);
        if (!kernels[*count])
            return icd_no_memory();
        ++*count;
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (code)
        return code;
    size_t count = 0;
    programs_lock();
    code = create_all(program, num_kernels, kernels, &count);
    programs_unlock();
    for (size_t i = 0; kernels && i < count; i++) {
        if (code)
            icd_release(kernels[i], ICD_KERNEL);
        else
            precompile(kernels[i]);
    }
    if (!code && num_kernels_ret)
        *num_kernels_ret = (cl_uint)count;
    return code;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    cl_int code = icd_check(source_kernel, ICD_KERNEL);
    if (code)
        return icd_null(errcode_ret, code);
    const struct kernel_binding *source = &source_kernel->binding;
    cl_program program = source_kernel->program;
    programs_lock();
    cl_kernel kernel = create_kernel(program, source_kernel->first);
    programs_unlock();
    if (!kernel)
        return icd_null(errcode_ret, icd_no_memory());
    struct layout layout = layout_of(source->context, source->info);
    memcpy(kernel->binding.arguments, source->arguments, layout.size - layout.arguments);
    for (uint32_t i = 0; i < source->info->argument_count; i++)
        mem_hold_weakly(source->memory[i]);
    kernel->binding.local_argument_bytes = source->local_argument_bytes;
    kernel->binding.unset_count = source->unset_count;
    kernel->binding.has_had_sub_buffer = source->has_had_sub_buffer;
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

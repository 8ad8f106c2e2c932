#include "backend/build/build.h"
#include "icd/info.h"
#include "icd/program.h"

#include <stdlib.h>
#include <string.h>

// A list of devices may name one twice.
static const struct program_build *build_at(cl_program program, cl_uint index)
{
    return program_own_build(program, program->devices[index]);
}

static cl_int answer_binary_sizes(cl_program program, struct icd_info info)
{
    size_t *sizes = calloc(program->device_count, sizeof *sizes);
    if (!sizes)
        return icd_no_memory();
    for (cl_uint i = 0; i < program->device_count; i++)
        sizes[i] = program_binary(build_at(program, i)).size;
    cl_int code = icd_info_bytes(info, sizes, program->device_count * sizeof *sizes);
    free(sizes);
    return code;
}

// The answer is an array of the caller's own pointers, which say where the binaries go.
static cl_int answer_binaries(cl_program program, struct icd_info info)
{
    size_t size = program->device_count * sizeof(unsigned char *);
    if (info.value && info.capacity < size)
        return icd_error(CL_INVALID_VALUE, "param_value_size is %zu, and the pointers take %zu",
                         info.capacity, size);
    if (info.size_ret)
        *info.size_ret = size;
    unsigned char **destinations = info.value;
    const struct built_program *remembered = NULL;
    for (cl_uint i = 0; destinations && i < program->device_count; i++) {
        const struct program_build *build = build_at(program, i);
        struct bytes binary = program_binary(build);
        if (!destinations[i] || !binary.size)
            continue;
        memcpy(destinations[i], binary.data, binary.size);
        if (program->origin != PROGRAM_FROM_BINARY && build->built != remembered)
            build_remember_binary(build->built);
        remembered = build->built;
    }
    return CL_SUCCESS;
}

static cl_int answer_kernel_names(cl_program program, const struct built_program *built,
                                  struct icd_info info)
{
    struct wire_writer names = {0};
    for (size_t i = 0; i < built->kernel_count; i++) {
        const struct weft_kernel_info *kernel = &built->kernels[i].info;
        if (!program_agrees_on(program, kernel))
            continue;
        wire_put_raw(&names, ";", names.size > 0);
        wire_put_raw(&names, kernel->name, strlen(kernel->name));
    }
    wire_extend(&names, 1);
    cl_int code = names.failed ? icd_no_memory() : icd_info_string(info, names.data);
    free(names.data);
    return code;
}

static cl_int answer_of_executable(cl_program program, cl_program_info name, struct icd_info info)
{
    const struct built_program *built = program_first_executable(program);
    if (!built)
        return icd_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
    if (name == CL_PROGRAM_NUM_KERNELS)
        return icd_info_size(info, program_count_kernels(program, built));
    if (name == CL_PROGRAM_KERNEL_NAMES)
        return answer_kernel_names(program, built, info);
    return icd_info_uint(info, name == CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT && built->constructor);
}

static cl_int answer(cl_program program, cl_program_info name, struct icd_info info)
{
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(program));
    case CL_PROGRAM_CONTEXT:
        return icd_info_pointer(info, program->context);
    case CL_PROGRAM_NUM_DEVICES:
        return icd_info_uint(info, program->device_count);
    case CL_PROGRAM_DEVICES:
        return icd_info_bytes(info, program->devices, program->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return icd_info_string(info,
                               program->origin == PROGRAM_FROM_SOURCE ? program->input.data : "");
    case CL_PROGRAM_IL:
        return icd_info_bytes(info, program->input.data ? program->input.data : "",
                              program->il ? program->input.size : 0);
    case CL_PROGRAM_BINARY_SIZES:
        return answer_binary_sizes(program, info);
    case CL_PROGRAM_BINARIES:
        return answer_binaries(program, info);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
        return answer_of_executable(program, name, info);
    default:
        return icd_info_unknown("program", name);
    }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (code)
        return code;
    programs_lock();
    code = answer(program, param_name,
                  (struct icd_info){param_value_size, param_value, param_value_size_ret});
    programs_unlock();
    return code;
}

static cl_int answer_of_build(const struct program_build *build, cl_program_build_info name,
                              struct icd_info info)
{
    static const cl_program_binary_type types[] = {
        [0] = CL_PROGRAM_BINARY_TYPE_NONE,
        [BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        [BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        [BINARY_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return icd_info_uint(info, (cl_uint)build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return icd_info_string(info, build->options ? build->options : "");
    case CL_PROGRAM_BUILD_LOG:
        return icd_info_string(info, build->log ? build->log : "");
    case CL_PROGRAM_BINARY_TYPE:
        return icd_info_uint(info, types[program_binary_type(build)]);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return icd_info_size(info, build->built ? build->built->global_variable_bytes : 0);
    default:
        return icd_info_unknown("program build", name);
    }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
                             cl_program_build_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (code)
        return code;
    const struct program_build *build = program_own_build(program, device);
    if (!build)
        return icd_error(CL_INVALID_DEVICE, "%p is not a device of the program", (void *)device);
    programs_lock();
    code = answer_of_build(program_serving_build(program, device) ?: build, param_name,
                           (struct icd_info){param_value_size, param_value, param_value_size_ret});
    programs_unlock();
    return code;
}

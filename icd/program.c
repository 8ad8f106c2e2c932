#include "icd/program.h"

#include "backend/build/weftc_client.h"
#include "icd/context.h"

#include <stdlib.h>
#include <string.h>

static void destroy_program(void *handle)
{
    cl_program program = handle;
    built_program_release(program->built);
    pthread_mutex_destroy(&program->lock);
    icd_drop(program->context);
    free((void *)program->input.data);
    free(program->il);
    free(program->options);
    free(program->log);
    free(program->devices);
    free(program);
}

cl_program program_create(cl_context context, enum program_origin origin, cl_uint device_count,
                          const cl_device_id *devices)
{
    if (!device_count) {
        device_count = context->device_count;
        devices = context->devices;
    }
    cl_program program = calloc(1, sizeof *program);
    cl_device_id *copy = calloc(device_count, sizeof(cl_device_id));
    if (!program || !copy) {
        free(program);
        free(copy);
        return NULL;
    }
    icd_object_init(&program->object, ICD_PROGRAM, destroy_program);
    program->context = icd_hold(context);
    program->devices = memcpy(copy, devices, device_count * sizeof(cl_device_id));
    program->device_count = device_count;
    program->origin = origin;
    program->status = CL_BUILD_NONE;
    pthread_mutex_init(&program->lock, NULL);
    return program;
}

bool program_has_device(cl_program program, cl_device_id device)
{
    // What was built for a device serves its sub-devices.
    for (; icd_is(device, ICD_DEVICE); device = device->parent)
        for (cl_uint i = 0; i < program->device_count; i++)
            if (program->devices[i] == device)
                return true;
    return false;
}

cl_int program_check_devices(cl_context context, cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return icd_error(CL_INVALID_VALUE, "num_devices is %u but device_list is %s", count,
                         devices ? "given" : "NULL");
    for (cl_uint i = 0; i < count; i++)
        if (!context_has_device(context, devices[i]))
            return icd_error(CL_INVALID_DEVICE, "device %u of the list is not in the context", i);
    return CL_SUCCESS;
}

struct bytes program_binary(cl_program program)
{
    if (program->built)
        return program->built->binary;
    return program->origin == PROGRAM_FROM_BINARY ? program->input : (struct bytes){0};
}

enum binary_type program_binary_type(cl_program program)
{
    return program->built ? program->built->contents.type : program->contents.type;
}

// Takes over `input`.
static cl_program create_with(cl_program program, struct wire_writer *input, cl_int *errcode_ret)
{
    wire_extend(input, 1);
    if (!program || input->failed) {
        free(input->data);
        if (program)
            icd_release(program, ICD_PROGRAM);
        return icd_null(errcode_ret, icd_no_memory());
    }
    program->input = (struct bytes){input->data, input->size - 1};
    return icd_return(errcode_ret, CL_SUCCESS, program);
}

// Lengths often count the closing zero byte, which is no part of the source.
static void append_without_zeros(struct wire_writer *source, const char *text, size_t length)
{
    for (size_t start = 0; start < length;) {
        size_t run = strnlen(text + start, length - start);
        wire_put_raw(source, text + start, run);
        start += run + 1;
    }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (code)
        return icd_null(errcode_ret, code);
    if (!count || !strings)
        return icd_null(errcode_ret, icd_error(CL_INVALID_VALUE, "there are no source strings"));
    for (cl_uint i = 0; i < count; i++)
        if (!strings[i])
            return icd_null(errcode_ret, icd_error(CL_INVALID_VALUE, "string %u is NULL", i));
    struct wire_writer source = {0};
    for (cl_uint i = 0; i < count; i++)
        append_without_zeros(&source, strings[i],
                             lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return create_with(program_create(context, PROGRAM_FROM_SOURCE, 0, NULL), &source, errcode_ret);
}

static cl_int check_binary(cl_uint index, struct bytes bytes)
{
    if (!bytes.data || !bytes.size)
        return icd_error(CL_INVALID_VALUE, "binary %u is NULL or empty", index);
    struct binary binary;
    const char *problem = binary_read(bytes, &binary);
    if (problem)
        return icd_error(CL_INVALID_BINARY, "binary %u cannot be used: %s", index, problem);
    return CL_SUCCESS;
}

static cl_int check_binaries(cl_uint count, const size_t *lengths, const unsigned char **binaries,
                             cl_int *statuses)
{
    if (!count || !lengths || !binaries)
        return icd_error(CL_INVALID_VALUE, "the devices, lengths or binaries are missing");
    cl_int worst = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++) {
        cl_int code = check_binary(i, (struct bytes){(const char *)binaries[i], lengths[i]});
        if (statuses)
            statuses[i] = code;
        if (code && worst != CL_INVALID_VALUE)
            worst = code;
    }
    return worst;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (!code)
        code = program_check_devices(context, num_devices, device_list);
    if (!code)
        code = check_binaries(num_devices, lengths, binaries, binary_status);
    if (code)
        return icd_null(errcode_ret, code);
    struct wire_writer binary = {0};
    wire_put_raw(&binary, binaries[0], lengths[0]);
    cl_program program =
        create_with(program_create(context, PROGRAM_FROM_BINARY, num_devices, device_list), &binary,
                    errcode_ret);
    if (program)
        binary_read(program->input, &program->contents);
    return program;
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices,
                                             const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret)
{
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (!code)
        code = program_check_devices(context, num_devices, device_list);
    if (!code)
        code = icd_error(CL_INVALID_VALUE, "the device has no built-in kernel, so none is \"%s\"",
                         kernel_names ? kernel_names : "");
    return icd_null(errcode_ret, code);
}

cl_int clRetainProgram(cl_program program)
{
    return icd_retain(program, ICD_PROGRAM);
}

cl_int clReleaseProgram(cl_program program)
{
    return icd_release(program, ICD_PROGRAM);
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                                   void *user_data)
{
    (void)pfn_notify;
    (void)user_data;
    cl_int code = icd_check(program, ICD_PROGRAM);
    return code ? code : icd_error(CL_INVALID_OPERATION, "variables have no destructors here");
}

cl_int clUnloadCompiler(void)
{
    weftc_client_dismiss();
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    cl_int code = icd_check(platform, ICD_PLATFORM);
    return code ? code : clUnloadCompiler();
}

#include "icd/program.h"

#include "backend/build/weftc_client.h"
#include "icd/context.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// One for all programs, so that fork() can wait for it. Its holder may take the short locks, and
// handlers that are registered later run first.
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void acquire(void)
{
    pthread_mutex_lock(&mutex);
}

void programs_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void guard_fork(void)
{
    pthread_atfork(acquire, programs_unlock, programs_unlock);
}

void programs_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_fork);
    acquire();
}

static void destroy_program(void *handle)
{
    cl_program program = handle;
    for (cl_uint i = 0; i < program->device_count; i++) {
        struct program_build *build = &program->builds[i];
        built_program_release(build->built);
        free((void *)build->given.data);
        free(build->options);
        free(build->log);
    }
    icd_drop(program->context);
    free((void *)program->input.data);
    free(program->il);
    free(program->builds);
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
    struct program_build *builds = calloc(device_count, sizeof *builds);
    if (!program || !copy || !builds) {
        free(program);
        free(copy);
        free(builds);
        return NULL;
    }
    icd_object_init(&program->object, ICD_PROGRAM, destroy_program);
    program->context = icd_hold(context);
    program->devices = memcpy(copy, devices, device_count * sizeof(cl_device_id));
    program->device_count = device_count;
    program->origin = origin;
    program->builds = builds;
    for (cl_uint i = 0; i < device_count; i++)
        builds[i].status = CL_BUILD_NONE;

    return program;
}

struct program_build *program_own_build(cl_program program, cl_device_id device)
{
    for (; icd_is(device, ICD_DEVICE); device = device->parent)
        for (cl_uint i = 0; i < program->device_count; i++)
            if (program->devices[i] == device)
                return &program->builds[i];
    return NULL;
}

struct program_build *program_serving_build(cl_program program, cl_device_id device)
{
    for (; device; device = device->parent) {
        struct program_build *build = program_own_build(program, device);
        if (!build || build->status != CL_BUILD_NONE || build->given.size)
            return build;
    }
    return NULL;
}

static struct built_program *executable_of(const struct program_build *build)
{
    return build && build->built && build->built->contents.type == BINARY_EXECUTABLE ? build->built
                                                                                     : NULL;
}

struct built_program *program_executable(cl_program program, cl_device_id device)
{
    return executable_of(program_serving_build(program, device));
}

struct built_program *program_first_executable(cl_program program)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (executable_of(&program->builds[i]))
            return program->builds[i].built;
    return NULL;
}

static bool have_same_arguments(const struct weft_kernel_info *left,
                                const struct weft_kernel_info *right)
{
    if (left->argument_count != right->argument_count || left->given_count != right->given_count)
        return false;
    for (uint32_t i = 0; i < left->argument_count; i++) {
        const struct weft_argument_info *one = &left->arguments[i], *other = &right->arguments[i];
        if (one->kind != other->kind || one->offset != other->offset || one->size != other->size ||
            one->holder != other->holder || one->holder_offset != other->holder_offset ||
            (one->kind == WEFT_ARGUMENT_IMAGE && one->access != other->access) ||
            strcmp(one->base_type_name, other->base_type_name) != 0)
            return false;
    }
    return true;
}

bool program_agrees_on(cl_program program, const struct weft_kernel_info *kernel)
{
    for (cl_uint i = 0; i < program->device_count; i++) {
        const struct built_program *built = executable_of(&program->builds[i]);
        if (!built)
            continue;
        const struct built_kernel *other = built_program_find_kernel(built, kernel->name);
        if (!other || (&other->info != kernel && !have_same_arguments(kernel, &other->info)))
            return false;
    }
    return true;
}

size_t program_count_kernels(cl_program program, const struct built_program *built)
{
    size_t count = 0;
    for (size_t i = 0; i < built->kernel_count; i++)
        count += program_agrees_on(program, &built->kernels[i].info);
    return count;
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

struct bytes program_binary(const struct program_build *build)
{
    return build->built ? build->built->binary : build->given;
}

enum binary_type program_binary_type(const struct program_build *build)
{
    return build->built ? build->built->contents.type : build->contents.type;
}

// Moves what was written to `kept`, with a zero byte after it. Returns false if memory ran out.
static bool keep(struct wire_writer *written, struct bytes *kept)
{
    wire_extend(written, 1);
    if (written->failed)
        free(written->data);
    else
        *kept = (struct bytes){written->data, written->size - 1};
    return !written->failed;
}

static cl_program finish_creating(cl_program program, bool is_complete, cl_int *errcode_ret)
{
    if (is_complete)
        return icd_return(errcode_ret, CL_SUCCESS, program);
    if (program)
        icd_release(program, ICD_PROGRAM);
    return icd_null(errcode_ret, icd_no_memory());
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
    cl_program program = program_create(context, PROGRAM_FROM_SOURCE, 0, NULL);
    struct wire_writer source = {0};
    for (cl_uint i = 0; program && i < count; i++)
        append_without_zeros(&source, strings[i],
                             lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return finish_creating(program, program && keep(&source, &program->input), errcode_ret);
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
    cl_program program = program_create(context, PROGRAM_FROM_BINARY, num_devices, device_list);
    bool is_complete = program != NULL;
    for (cl_uint i = 0; is_complete && i < num_devices; i++) {
        struct program_build *build = &program->builds[i];
        struct wire_writer binary = {0};
        wire_put_raw(&binary, binaries[i], lengths[i]);
        is_complete = keep(&binary, &build->given);
        if (is_complete)
            binary_read(build->given, &build->contents);
    }
    return finish_creating(program, is_complete, errcode_ret);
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

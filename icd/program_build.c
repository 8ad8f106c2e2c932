// Building, compiling and linking. Each finishes, and calls back, before it returns.
#include "backend/build/build.h"
#include "backend/build/il.h"
#include "backend/queue/callbacks.h"
#include "icd/context.h"
#include "icd/program.h"

#include <stdlib.h>
#include <string.h>

typedef void CL_CALLBACK notify_function(cl_program program, void *user_data);

// The work for one device.
struct target {
    struct program_build *build;
    struct build_request request;
    struct build_input input; // the request's, unless it is for a link
    char *options;            // as given, on their way to the build
    struct build_result result;
};

// What tells the three calls apart.
struct operation {
    struct build_request request; // what its targets have in common
    const char *options;          // as given
    struct target *targets;       // with room for each of the program's devices
    cl_uint target_count;
    cl_int bad_options;
    cl_int failure;
    notify_function *notify;
    void *user_data;
};

static cl_int check_callback(notify_function *notify, const void *user_data)
{
    if (!notify && user_data)
        return icd_error(CL_INVALID_VALUE, "user_data is given but pfn_notify is NULL");
    return CL_SUCCESS;
}

static cl_int check_devices(cl_program program, cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return program_check_devices(program->context, count, devices);
    for (cl_uint i = 0; i < count; i++)
        if (!program_own_build(program, devices[i]))
            return icd_error(CL_INVALID_DEVICE, "device %u of the list is not the program's", i);
    return CL_SUCCESS;
}

// NULL when the build is a target already.
static struct target *add_target(struct operation *operation, struct program_build *build)
{
    for (cl_uint i = 0; i < operation->target_count; i++)
        if (operation->targets[i].build == build)
            return NULL;
    struct target *target = &operation->targets[operation->target_count++];
    *target = (struct target){.build = build, .request = operation->request};
    return target;
}

// Needs the lock.
static cl_int check_idle(cl_program program, const struct operation *operation)
{
    for (cl_uint i = 0; i < operation->target_count; i++)
        if (operation->targets[i].build->status == CL_BUILD_IN_PROGRESS)
            return icd_error(CL_INVALID_OPERATION, "the program is already being built");
    if (program->kernel_count)
        return icd_error(CL_INVALID_OPERATION, "the program still has %zu kernel objects",
                         program->kernel_count);
    return CL_SUCCESS;
}

// Marks the targets as being built, and drops what they had built before.
static cl_int begin(cl_program program, const struct operation *operation)
{
    struct target *targets = operation->targets, *end = targets + operation->target_count;
    cl_int code = CL_SUCCESS;
    for (struct target *target = targets; !code && target < end; target++) {
        target->options = strdup(operation->options ? operation->options : "");
        code = target->options ? CL_SUCCESS : icd_no_memory();
    }
    programs_lock();
    if (!code)
        code = check_idle(program, operation);
    for (struct target *target = targets; !code && target < end; target++) {
        struct program_build *build = target->build;
        target->result.program = build->built;
        build->built = NULL;
        build->status = CL_BUILD_IN_PROGRESS;
        free(build->options);
        build->options = target->options;
        target->options = NULL;
    }
    programs_unlock();
    for (struct target *target = targets; target < end; target++) {
        built_program_release(target->result.program);
        free(target->options);
    }
    return code;
}

static cl_int code_of(const struct build_result *result, const struct operation *operation)
{
    if (result->status == WEFT_STATUS_DONE)
        return CL_SUCCESS;
    if (result->status == WEFT_STATUS_NO_MEMORY)
        return icd_no_memory();
    cl_int code =
        result->status == WEFT_STATUS_BAD_OPTIONS ? operation->bad_options : operation->failure;
    return icd_error(code, "the build log says:\n%s", result->log);
}

static bool have_same_inputs(const struct build_request *left, const struct build_request *right)
{
    for (size_t i = 0; i < left->input_count; i++) {
        struct bytes one = left->inputs[i].bytes, other = right->inputs[i].bytes;
        if (one.size != other.size ||
            (one.data != other.data && memcmp(one.data, other.data, one.size) != 0))
            return false;
    }
    return true;
}

static struct build_result share(const struct build_result *result)
{
    char *log = result->log ? strdup(result->log) : NULL;
    if (!log)
        return (struct build_result){.status = WEFT_STATUS_NO_MEMORY};
    return (struct build_result){result->status, log,
                                 result->program ? built_program_retain(result->program) : NULL};
}

static void construct(cl_program program, struct target *target)
{
    struct build_result *result = &target->result;
    cl_int code =
        result->program ? program_construct(program, target->build, result->program) : CL_SUCCESS;
    if (!code)
        return;
    built_program_release(result->program);
    free(result->log);
    char *log = code == CL_OUT_OF_HOST_MEMORY
                    ? NULL
                    : strdup("error: a constructor of a program-scope object failed\n");
    *result = (struct build_result){log ? WEFT_STATUS_FAILED : WEFT_STATUS_NO_MEMORY, log, NULL};
}

// Returns the first error.
static cl_int build_targets(cl_program program, const struct operation *operation)
{
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < operation->target_count; i++) {
        struct target *target = &operation->targets[i];
        if (i && have_same_inputs(&target->request, &target[-1].request))
            target->result = share(&target[-1].result);
        else
            target->result = build_program(&target->request);
        construct(program, target);
        if (!code)
            code = code_of(&target->result, operation);
    }
    return code;
}

static void publish(const struct operation *operation)
{
    programs_lock();
    for (cl_uint i = 0; i < operation->target_count; i++) {
        const struct target *target = &operation->targets[i];
        struct program_build *build = target->build;
        free(build->log);
        build->log = target->result.log;
        build->built = target->result.program;
        build->status = build->built ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    }
    programs_unlock();
}

struct notification {
    notify_function *function;
    cl_program program;
    void *user_data;
};

static void run_notification(void *argument)
{
    struct notification *notification = argument;
    notification->function(notification->program, notification->user_data);
    icd_drop(notification->program);
    free(notification);
}

static void notify(cl_program program, const struct operation *operation)
{
    struct notification *notification = malloc(sizeof *notification);
    if (!notification) {
        operation->notify(program, operation->user_data);
        return;
    }
    *notification =
        (struct notification){operation->notify, icd_hold(program), operation->user_data};
    callbacks_call(run_notification, notification);
}

static cl_int run(cl_program program, const struct operation *operation)
{
    cl_int code = begin(program, operation);
    if (code)
        return code;
    icd_hold(program);
    code = build_targets(program, operation);
    publish(operation);
    if (operation->notify && (!code || code == operation->failure))
        notify(program, operation);
    icd_drop(program);
    return code;
}

static void set_input(cl_program program, const struct operation *operation, struct target *target)
{
    const struct program_build *build = target->build;
    struct build_request *request = &target->request;
    request->inputs = &target->input;
    request->input_count = 1;
    if (program->il) {
        target->input =
            (struct build_input){WEFT_INPUT_SPIRV, {program->il->bytes, program->il->size}};
    } else if (program->origin == PROGRAM_FROM_SOURCE) {
        target->input = (struct build_input){WEFT_INPUT_SOURCE, program->input};
        request->source = program->input;
    } else {
        target->input = (struct build_input){WEFT_INPUT_BINARY, build->given};
        if (!operation->options && build->contents.type == BINARY_EXECUTABLE)
            request->options = build->contents.options;
    }
}

// Builds or compiles the program's own input. With no devices, it takes the program's.
static cl_int run_for(cl_program program, cl_uint count, const cl_device_id *devices,
                      struct operation *operation)
{
    if (!count) {
        count = program->device_count;
        devices = program->devices;
    }
    operation->targets = calloc(program->device_count, sizeof *operation->targets);
    if (!operation->targets)
        return icd_no_memory();
    for (cl_uint i = 0; i < count; i++) {
        struct target *target = add_target(operation, program_own_build(program, devices[i]));
        if (target)
            set_input(program, operation, target);
    }
    cl_int code = run(program, operation);
    free(operation->targets);
    return code;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, notify_function *pfn_notify, void *user_data)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (!code)
        code = check_devices(program, num_devices, device_list);
    if (!code)
        code = check_callback(pfn_notify, user_data);
    if (code)
        return code;
    if (program->origin == PROGRAM_FROM_LINK)
        return icd_error(CL_INVALID_OPERATION, "the program came from clLinkProgram");
    struct operation operation = {
        .request = {.goal = BINARY_EXECUTABLE, .options = options ? options : ""},
        .options = options,
        .bad_options = CL_INVALID_BUILD_OPTIONS,
        .failure = CL_BUILD_PROGRAM_FAILURE,
        .notify = pfn_notify,
        .user_data = user_data,
    };
    return run_for(program, num_devices, device_list, &operation);
}

static cl_int check_input(cl_context context, cl_program input, const char *role, cl_uint index)
{
    cl_int code = icd_check(input, ICD_PROGRAM);
    if (!code && input->context != context)
        return icd_error(CL_INVALID_CONTEXT, "%s %u belongs to another context", role, index);
    return code;
}

static cl_int check_headers(cl_program program, cl_uint count, const cl_program *headers,
                            const char **names)
{
    if (!count != !headers || !count != !names)
        return icd_error(CL_INVALID_VALUE, "the headers or their names do not match their count");
    for (cl_uint i = 0; i < count; i++) {
        cl_int code = check_input(program->context, headers[i], "header", i);
        if (code)
            return code;
        if (!names[i])
            return icd_error(CL_INVALID_VALUE, "the name of header %u is NULL", i);
        if (headers[i]->origin != PROGRAM_FROM_SOURCE)
            return icd_error(CL_INVALID_OPERATION, "header %u has no source", i);
    }
    return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                        const char *options, cl_uint num_input_headers,
                        const cl_program *input_headers, const char **header_include_names,
                        notify_function *pfn_notify, void *user_data)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (!code)
        code = check_devices(program, num_devices, device_list);
    if (!code)
        code = check_headers(program, num_input_headers, input_headers, header_include_names);
    if (!code)
        code = check_callback(pfn_notify, user_data);
    if (code)
        return code;
    if (program->origin != PROGRAM_FROM_SOURCE && !program->il)
        return icd_error(CL_INVALID_OPERATION, "the program has no source or IL");
    struct build_header *headers = calloc((size_t)num_input_headers + 1, sizeof *headers);
    if (!headers)
        return icd_no_memory();
    for (cl_uint i = 0; i < num_input_headers; i++)
        headers[i] = (struct build_header){header_include_names[i], input_headers[i]->input};
    struct operation operation = {
        .request = {.goal = BINARY_OBJECT,
                    .options = options ? options : "",
                    .headers = headers,
                    .header_count = num_input_headers},
        .options = options,
        .bad_options = CL_INVALID_COMPILER_OPTIONS,
        .failure = CL_COMPILE_PROGRAM_FAILURE,
        .notify = pfn_notify,
        .user_data = user_data,
    };
    code = run_for(program, num_devices, device_list, &operation);
    free(headers);
    return code;
}

// Returns whether the program has an object or a library for the device. Keeps that alive in
// `held`, should another thread build the program again.
static bool take_input(cl_program program, cl_device_id device, struct build_input *input,
                       struct built_program **held)
{
    programs_lock();
    const struct program_build *build = program_serving_build(program, device);
    enum binary_type type =
        build && build->status != CL_BUILD_IN_PROGRESS ? program_binary_type(build) : 0;
    bool usable = type == BINARY_OBJECT || type == BINARY_LIBRARY;
    if (usable) {
        *input = (struct build_input){WEFT_INPUT_BINARY, program_binary(build)};
        *held = build->built ? built_program_retain(build->built) : NULL;
    }
    programs_unlock();
    return usable;
}

// A device for which no input has anything is left out. `inputs` and `held` have a row for each.
static cl_int add_link_targets(cl_program program, const cl_program *programs,
                               struct operation *operation, struct build_input *inputs,
                               struct built_program **held)
{
    size_t count = operation->request.input_count;
    for (cl_uint row = 0; row < program->device_count; row++, inputs += count, held += count) {
        cl_device_id device = program->devices[row];
        size_t usable = 0, lacking = 0;
        for (size_t i = 0; i < count; i++) {
            if (take_input(programs[i], device, &inputs[i], &held[i]))
                usable++;
            else
                lacking = i;
        }
        if (usable && usable < count)
            return icd_error(CL_INVALID_OPERATION,
                             "input %zu is not a compiled object or a library for device %u",
                             lacking, row);
        struct target *target =
            usable ? add_target(operation, program_own_build(program, device)) : NULL;
        if (target)
            target->request.inputs = inputs;
    }
    if (!operation->target_count)
        return icd_error(CL_INVALID_OPERATION, "no input is a compiled object or a library");
    return CL_SUCCESS;
}

static cl_int link_inputs(cl_program program, const cl_program *programs,
                          struct operation *operation)
{
    size_t count = operation->request.input_count * program->device_count;
    struct build_input *inputs = calloc(count, sizeof *inputs);
    struct built_program **held = calloc(count, sizeof(struct built_program *));
    operation->targets = calloc(program->device_count, sizeof *operation->targets);
    // With several, a line's number does not say which source it is in.
    if (operation->request.input_count == 1 && programs[0]->origin == PROGRAM_FROM_SOURCE)
        operation->request.source = programs[0]->input;
    cl_int code = inputs && held && operation->targets
                      ? add_link_targets(program, programs, operation, inputs, held)
                      : icd_no_memory();
    if (!code)
        code = run(program, operation);
    for (size_t i = 0; held && i < count; i++)
        built_program_release(held[i]);
    free(operation->targets);
    free(held);
    free(inputs);
    return code;
}

static cl_int check_link_inputs(cl_context context, cl_uint count, const cl_program *programs)
{
    if (!count || !programs)
        return icd_error(CL_INVALID_VALUE, "there are no programs to link");
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; !code && i < count; i++)
        code = check_input(context, programs[i], "input", i);
    return code;
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                         const char *options, cl_uint num_input_programs,
                         const cl_program *input_programs, notify_function *pfn_notify,
                         void *user_data, cl_int *errcode_ret)
{
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (!code)
        code = program_check_devices(context, num_devices, device_list);
    if (!code)
        code = check_link_inputs(context, num_input_programs, input_programs);
    if (!code)
        code = check_callback(pfn_notify, user_data);
    if (code)
        return icd_null(errcode_ret, code);
    cl_program program = program_create(context, PROGRAM_FROM_LINK, num_devices, device_list);
    if (!program)
        return icd_null(errcode_ret, icd_no_memory());
    struct operation operation = {
        .request = {.goal = BINARY_EXECUTABLE,
                    .linking = true,
                    .options = options ? options : "",
                    .input_count = num_input_programs},
        .options = options,
        .bad_options = CL_INVALID_LINKER_OPTIONS,
        .failure = CL_LINK_PROGRAM_FAILURE,
        .notify = pfn_notify,
        .user_data = user_data,
    };
    code = link_inputs(program, input_programs, &operation);
    if (errcode_ret)
        *errcode_ret = code;
    // A link that began and failed still gives a program, for the sake of its log.
    if (!code || code == CL_LINK_PROGRAM_FAILURE)
        return program;
    icd_release(program, ICD_PROGRAM);
    return NULL;
}

// Building, compiling and linking. Each finishes, and calls back, before it returns.
#include "backend/build/build.h"
#include "backend/build/il.h"
#include "icd/context.h"
#include "icd/program.h"

#include <stdlib.h>
#include <string.h>

typedef void CL_CALLBACK notify_function(cl_program program, void *user_data);

// What tells the three calls apart.
struct operation {
    struct build_request request;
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

static cl_int check_target(cl_program program, cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return program_check_devices(program->context, count, devices);
    for (cl_uint i = 0; i < count; i++)
        if (!program_has_device(program, devices[i]))
            return icd_error(CL_INVALID_DEVICE, "device %u of the list is not the program's", i);
    return CL_SUCCESS;
}

// Marks the program as being built, and drops what it had built before.
static cl_int begin(cl_program program, const char *options)
{
    char *copy = strdup(options ? options : "");
    if (!copy)
        return icd_no_memory();
    struct built_program *old = NULL;
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&program->lock);
    if (program->status == CL_BUILD_IN_PROGRESS) {
        code = icd_error(CL_INVALID_OPERATION, "the program is already being built");
    } else if (program->kernel_count) {
        code = icd_error(CL_INVALID_OPERATION, "the program still has %zu kernel objects",
                         program->kernel_count);
    } else {
        old = program->built;
        program->built = NULL;
        program->status = CL_BUILD_IN_PROGRESS;
        free(program->options);
        program->options = copy;
        copy = NULL;
    }
    pthread_mutex_unlock(&program->lock);
    built_program_release(old);
    free(copy);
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

static cl_int run(cl_program program, const char *options, const struct operation *operation)
{
    cl_int code = begin(program, options);
    if (code)
        return code;
    icd_hold(program);
    struct build_result result = build_program(&operation->request);
    code = code_of(&result, operation);
    pthread_mutex_lock(&program->lock);
    free(program->log);
    program->log = result.log;
    program->built = result.program;
    program->status = code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    pthread_mutex_unlock(&program->lock);
    if (operation->notify && (!code || code == operation->failure))
        operation->notify(program, operation->user_data);
    icd_drop(program);
    return code;
}

static struct build_input input_of(cl_program program)
{
    if (program->il)
        return (struct build_input){WEFT_INPUT_SPIRV, {program->il->bytes, program->il->size}};
    bool from_binary = program->origin == PROGRAM_FROM_BINARY;
    return (struct build_input){from_binary ? WEFT_INPUT_BINARY : WEFT_INPUT_SOURCE,
                                program->input};
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, notify_function *pfn_notify, void *user_data)
{
    cl_int code = icd_check(program, ICD_PROGRAM);
    if (!code)
        code = check_target(program, num_devices, device_list);
    if (!code)
        code = check_callback(pfn_notify, user_data);
    if (code)
        return code;
    if (program->origin == PROGRAM_FROM_LINK)
        return icd_error(CL_INVALID_OPERATION, "the program came from clLinkProgram");
    bool from_binary = program->origin == PROGRAM_FROM_BINARY;
    bool as_before = from_binary && program->contents.type == BINARY_EXECUTABLE;
    struct build_input input = input_of(program);
    struct operation operation = {
        .request = {.goal = BINARY_EXECUTABLE,
                    .options = options     ? options
                               : as_before ? program->contents.options
                                           : "",
                    .inputs = &input,
                    .input_count = 1,
                    .source = from_binary || program->il ? (struct bytes){0} : program->input},
        .bad_options = CL_INVALID_BUILD_OPTIONS,
        .failure = CL_BUILD_PROGRAM_FAILURE,
        .notify = pfn_notify,
        .user_data = user_data,
    };
    return run(program, options, &operation);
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
        code = check_target(program, num_devices, device_list);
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
    struct build_input input = input_of(program);
    struct operation operation = {
        .request = {.goal = BINARY_OBJECT,
                    .options = options ? options : "",
                    .inputs = &input,
                    .input_count = 1,
                    .headers = headers,
                    .header_count = num_input_headers,
                    .source = program->il ? (struct bytes){0} : program->input},
        .bad_options = CL_INVALID_COMPILER_OPTIONS,
        .failure = CL_COMPILE_PROGRAM_FAILURE,
        .notify = pfn_notify,
        .user_data = user_data,
    };
    code = run(program, options, &operation);
    free(headers);
    return code;
}

// Keeps an input's binary alive in `held`, should another thread build that program again.
static cl_int take_input(cl_program program, cl_uint index, struct build_input *input,
                         struct built_program **held)
{
    pthread_mutex_lock(&program->lock);
    enum binary_type type = program_binary_type(program);
    bool usable = program->status != CL_BUILD_IN_PROGRESS &&
                  (type == BINARY_OBJECT || type == BINARY_LIBRARY);
    *input = (struct build_input){WEFT_INPUT_BINARY, program_binary(program)};
    *held = program->built ? built_program_retain(program->built) : NULL;
    pthread_mutex_unlock(&program->lock);
    if (!usable)
        return icd_error(CL_INVALID_OPERATION, "input %u is not a compiled object or a library",
                         index);
    return CL_SUCCESS;
}

static cl_int link_inputs(cl_program program, const char *options, const cl_program *programs,
                          struct operation *operation)
{
    size_t count = operation->request.input_count;
    struct build_input *inputs = calloc(count, sizeof *inputs);
    struct built_program **held = calloc(count, sizeof(struct built_program *));
    cl_int code = inputs && held ? CL_SUCCESS : icd_no_memory();
    for (cl_uint i = 0; !code && i < count; i++)
        code = take_input(programs[i], i, &inputs[i], &held[i]);
    operation->request.inputs = inputs;
    // With several, a line's number does not say which source it is in.
    if (count == 1 && programs[0]->origin == PROGRAM_FROM_SOURCE)
        operation->request.source = programs[0]->input;
    if (!code)
        code = run(program, options, operation);
    for (size_t i = 0; held && i < count; i++)
        built_program_release(held[i]);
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
        .bad_options = CL_INVALID_LINKER_OPTIONS,
        .failure = CL_LINK_PROGRAM_FAILURE,
        .notify = pfn_notify,
        .user_data = user_data,
    };
    code = link_inputs(program, options, input_programs, &operation);
    if (errcode_ret)
        *errcode_ret = code;
    // A link that began and failed still gives a program, for the sake of its log.
    if (!code || code == CL_LINK_PROGRAM_FAILURE)
        return program;
    icd_release(program, ICD_PROGRAM);
    return NULL;
}

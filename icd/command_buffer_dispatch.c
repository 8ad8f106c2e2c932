// Recorded launches, and changes to them. A change makes a new command, so replays that are in
// flight keep the old one.
#include "icd/command_buffer.h"
#include "icd/enqueue_kernel.h"
#include "icd/info.h"

#include <stdlib.h>
#include <string.h>

// All that a change can replace.
struct dispatch_state {
    cl_kernel kernel; // a private clone, which holds the arguments
    size_t global_offset[3];
    size_t global_size[3];
    size_t local_size[3]; // all 0 lets the driver choose
};

struct _cl_mutable_command_khr {
    struct icd_object object;
    cl_command_buffer_khr buffer; // which owns it
    cl_uint index;
    cl_kernel original;
    cl_uint work_dim;
    struct property_pairs properties; // the updatable fields, and the asserts
    struct dispatch_state state;
    struct dispatch_state draft; // has a kernel only during an update
    struct command *draft_command;
};

static void drop_draft(cl_mutable_command_khr dispatch)
{
    if (dispatch->draft.kernel)
        clReleaseKernel(dispatch->draft.kernel);
    command_release(dispatch->draft_command);
    dispatch->draft.kernel = NULL;
    dispatch->draft_command = NULL;
}

void command_buffer_destroy_dispatch(cl_mutable_command_khr dispatch)
{
    if (!dispatch)
        return;
    if (dispatch->state.kernel)
        clReleaseKernel(dispatch->state.kernel);
    icd_drop(dispatch->original);
    dispatch->object.type = 0;
    free(dispatch);
}

static bool is_incomplete(const struct dispatch_state *state)
{
    return kernel_binding(state->kernel)->unset_count != 0;
}

static struct range range_of(cl_mutable_command_khr dispatch, const struct dispatch_state *state)
{
    return (struct range){dispatch->work_dim, state->global_offset, state->global_size,
                          state->local_size[0] ? state->local_size : NULL};
}

// Until its last argument is set, a launch is a command that only keeps the others alive.
static cl_int make_keeper(const struct kernel_binding *kernel, cl_device_id device,
                          const struct range *range, struct command **command)
{
    struct weft_launch shape;
    cl_int code = range_resolve(range, &kernel_code(kernel, device)->info, 1, &shape);
    if (code != CL_SUCCESS)
        return code;
    *command = command_create_empty("kernel", kernel->info->argument_count);
    if (!*command)
        return icd_no_memory();
    for (uint32_t i = 0; i < kernel->info->argument_count; i++) {
        code = kernel->memory[i] ? kernel_hold_memory(kernel, i) : CL_SUCCESS;
        if (code != CL_SUCCESS) {
            command_release(*command);
            *command = NULL;
            return code;
        }
        command_keep(*command, icd_counted(kernel->memory[i]));
        icd_drop(kernel->memory[i]);
    }
    return CL_SUCCESS;
}

static cl_int make_command(cl_mutable_command_khr dispatch, cl_kernel kernel,
                           const struct range *range, struct command **command)
{
    const struct kernel_binding *binding = kernel_binding(kernel);
    if (binding->unset_count && dispatch->buffer->is_mutable &&
        (dispatch->properties.values[0] & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR))
        return make_keeper(binding, dispatch->buffer->queue->device, range, command);
    return enqueue_make_launch(dispatch->buffer->queue, kernel, range, NULL, command);
}

static void copy_sizes(size_t *target, const size_t *source, cl_uint work_dim)
{
    if (source)
        memcpy(target, source, work_dim * sizeof *source);
}

static void set_range(struct dispatch_state *state, const struct range *range)
{
    copy_sizes(state->global_offset, range->global_offset, range->work_dim);
    copy_sizes(state->global_size, range->global_size, range->work_dim);
    copy_sizes(state->local_size, range->local_size, range->work_dim);
}

static cl_int read_properties(const struct recording *recording, const struct range *range,
                              struct property_pairs *pairs)
{
    const cl_properties asserts = CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
    pairs->values[0] = COMMAND_BUFFER_MUTABLE_FIELDS;
    cl_int code =
        command_buffer_read_pairs(recording->properties, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR,
                                  CL_MUTABLE_DISPATCH_ASSERTS_KHR, pairs);
    if (code != CL_SUCCESS)
        return code;
    if ((pairs->values[0] & ~(cl_properties)COMMAND_BUFFER_MUTABLE_FIELDS) ||
        (pairs->values[1] & ~asserts))
        return icd_error(CL_INVALID_VALUE, "the updatable fields or the asserts have unknown bits");
    if (!range->local_size && (pairs->values[1] || recording->buffer->keeps_group_count))
        return icd_error(CL_INVALID_VALUE,
                         "an assert about the number of groups needs a local size");
    return CL_SUCCESS;
}

static cl_int record(const struct recording *recording, cl_mutable_command_khr dispatch,
                     const struct range *range)
{
    struct command *command;
    cl_int code = read_properties(recording, range, &dispatch->properties);
    if (code == CL_SUCCESS)
        dispatch->state.kernel = clCloneKernel(dispatch->original, &code);
    if (code == CL_SUCCESS)
        code = make_command(dispatch, dispatch->state.kernel, range, &command);
    if (code != CL_SUCCESS)
        return code;
    set_range(&dispatch->state, range);
    code = command_buffer_append(recording, (struct recorded_command){command, dispatch},
                                 &dispatch->index);
    if (code == CL_SUCCESS)
        recording->buffer->incomplete_count += is_incomplete(&dispatch->state);
    return code;
}

cl_int command_buffer_launch(RECORDING_HEAD, cl_kernel kernel, cl_uint work_dim,
                             const size_t *global_offset, const size_t *global_size,
                             const size_t *local_size, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct built_kernel *built;
    cl_int code = command_buffer_begin(&recording);
    if (code == CL_SUCCESS)
        code = enqueue_check_kernel(buffer->queue, kernel, &built);
    if (code != CL_SUCCESS)
        return code;
    cl_mutable_command_khr dispatch = calloc(1, sizeof *dispatch);
    if (!dispatch)
        return icd_no_memory();
    icd_object_init(&dispatch->object, ICD_MUTABLE_COMMAND, NULL);
    dispatch->buffer = buffer;
    dispatch->original = icd_hold(kernel);
    dispatch->work_dim = work_dim;
    code = record(&recording, dispatch,
                  &(struct range){work_dim, global_offset, global_size, local_size});
    if (code != CL_SUCCESS)
        command_buffer_destroy_dispatch(dispatch);
    else if (handle)
        *handle = dispatch;
    return code;
}

static cl_int check_config(cl_command_buffer_khr buffer, cl_uint type,
                           const cl_mutable_dispatch_config_0_9_5 *config)
{
    if (type != CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_0_9_5 || !config)
        return icd_error(CL_INVALID_VALUE, "a config is NULL or of an unknown type");
    cl_mutable_command_khr dispatch = config->command;
    if (!icd_is(dispatch, ICD_MUTABLE_COMMAND) || dispatch->buffer != buffer)
        return icd_error(CL_INVALID_MUTABLE_COMMAND_KHR,
                         "%p is not a launch of this command buffer", (void *)dispatch);
    cl_properties changed =
        (config->global_work_offset ? CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR : 0) |
        (config->global_work_size ? CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR : 0) |
        (config->local_work_size ? CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR : 0) |
        (config->num_args || config->num_svm_args ? CL_MUTABLE_DISPATCH_ARGUMENTS_KHR : 0) |
        (config->num_exec_infos ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
    if ((changed & ~dispatch->properties.values[0]) ||
        (config->work_dim && config->work_dim != dispatch->work_dim))
        return icd_error(CL_INVALID_OPERATION,
                         "the config changes work_dim or a field that is not updatable");
    if (!config->arg_list != !config->num_args || !config->arg_svm_list != !config->num_svm_args ||
        !config->exec_info_list != !config->num_exec_infos)
        return icd_error(CL_INVALID_VALUE, "a list in the config does not agree with its length");
    if (config->local_work_size && !config->local_work_size[0])
        return icd_error(CL_INVALID_WORK_GROUP_SIZE, "local_work_size has a zero");
    return CL_SUCCESS;
}

static cl_int set_arguments(cl_kernel kernel, const cl_mutable_dispatch_config_0_9_5 *config)
{
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; code == CL_SUCCESS && i < config->num_args; i++) {
        const cl_mutable_dispatch_arg_khr *argument = &config->arg_list[i];
        code = clSetKernelArg(kernel, argument->arg_index, argument->arg_size, argument->arg_value);
    }
    for (cl_uint i = 0; code == CL_SUCCESS && i < config->num_svm_args; i++) {
        const cl_mutable_dispatch_arg_khr *argument = &config->arg_svm_list[i];
        code = clSetKernelArgSVMPointer(kernel, argument->arg_index, argument->arg_value);
    }
    for (cl_uint i = 0; code == CL_SUCCESS && i < config->num_exec_infos; i++) {
        const cl_mutable_dispatch_exec_info_khr *info = &config->exec_info_list[i];
        code = clSetKernelExecInfo(kernel, info->param_name, info->param_value_size,
                                   info->param_value);
    }
    return code;
}

static cl_int draft_change(const cl_mutable_dispatch_config_0_9_5 *config)
{
    cl_mutable_command_khr dispatch = config->command;
    struct dispatch_state *draft = &dispatch->draft;
    cl_int code = CL_SUCCESS;
    if (!draft->kernel) {
        *draft = dispatch->state;
        draft->kernel = clCloneKernel(dispatch->state.kernel, &code);
    }
    if (code == CL_SUCCESS)
        code = set_arguments(draft->kernel, config);
    if (code != CL_SUCCESS)
        return code;
    set_range(draft, &(struct range){dispatch->work_dim, config->global_work_offset,
                                     config->global_work_size, config->local_work_size});
    command_release(dispatch->draft_command);
    dispatch->draft_command = NULL;
    struct range range = range_of(dispatch, draft);
    return make_command(dispatch, draft->kernel, &range, &dispatch->draft_command);
}

// Swaps the draft with what was recorded, which drop_draft() then releases.
static void adopt_draft(cl_mutable_command_khr dispatch)
{
    if (!dispatch->draft.kernel)
        return;
    struct recorded_command *recorded = &dispatch->buffer->commands[dispatch->index];
    struct dispatch_state old_state = dispatch->state;
    struct command *old_command = recorded->command;
    dispatch->state = dispatch->draft;
    recorded->command = dispatch->draft_command;
    dispatch->draft = old_state;
    dispatch->draft_command = old_command;
    dispatch->buffer->incomplete_count -=
        is_incomplete(&old_state) && !is_incomplete(&dispatch->state);
}

cl_int command_buffer_update(cl_command_buffer_khr buffer, cl_uint count, const cl_uint *types,
                             const void **configs)
{
    if (!icd_is(buffer, ICD_COMMAND_BUFFER))
        return icd_invalid(buffer, ICD_COMMAND_BUFFER);
    if (!buffer->finalized || !buffer->is_mutable)
        return icd_error(CL_INVALID_OPERATION,
                         "the command buffer is not finalized, or not mutable");
    if (!types != !count || !configs != !count)
        return icd_error(CL_INVALID_VALUE,
                         "config_types or configs does not agree with num_configs");
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
        code = check_config(buffer, types[i], configs[i]);
    if (code != CL_SUCCESS)
        return code;
    for (cl_uint i = 0; code == CL_SUCCESS && i < count; i++)
        code = draft_change(configs[i]);
    for (cl_uint i = 0; i < count; i++) {
        cl_mutable_command_khr dispatch =
            ((const cl_mutable_dispatch_config_0_9_5 *)configs[i])->command;
        if (code == CL_SUCCESS)
            adopt_draft(dispatch);
        drop_draft(dispatch);
    }
    return code;
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command,
                                  cl_mutable_command_info_khr param_name, size_t param_value_size,
                                  void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(command, ICD_MUTABLE_COMMAND))
        return icd_invalid(command, ICD_MUTABLE_COMMAND);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    size_t sizes_size = command->work_dim * sizeof(size_t);
    switch (param_name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
        return icd_info_pointer(info, command->buffer->queue);
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
        return icd_info_pointer(info, command->buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
        return icd_info_uint(info, CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
        return icd_info_bytes(info, command->properties.list, command->properties.size);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR:
        return icd_info_pointer(info, command->original);
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR:
        return icd_info_uint(info, command->work_dim);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR:
        return icd_info_bytes(info, command->state.global_offset, sizes_size);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:
        return icd_info_bytes(info, command->state.global_size, sizes_size);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
        return icd_info_bytes(info, command->state.local_size, sizes_size);
    default:
        return icd_info_unknown("mutable command", param_name);
    }
}

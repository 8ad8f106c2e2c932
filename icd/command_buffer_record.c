// Recording of every command but a launch.
#include "icd/command_buffer.h"

struct stand_in {
    struct _cl_command_queue queue;
    struct command *command;
};

static cl_int begin(const struct recording *recording, struct stand_in *stand_in)
{
    cl_int code = command_buffer_begin(recording);
    if (code != CL_SUCCESS)
        return code;
    if (recording->handle || (recording->properties && *recording->properties))
        return icd_error(CL_INVALID_VALUE, "only a launch can have properties or a mutable handle");
    cl_command_queue queue = recording->buffer->queue;
    *stand_in = (struct stand_in){.queue = {.object = {.type = ICD_QUEUE},
                                            .context = queue->context,
                                            .device = queue->device,
                                            .recorded = &stand_in->command}};
    return CL_SUCCESS;
}

static cl_int end(const struct recording *recording, const struct stand_in *stand_in, cl_int code)
{
    if (code != CL_SUCCESS)
        return code;
    return command_buffer_append(recording, (struct recorded_command){stand_in->command, NULL},
                                 NULL);
}

cl_int command_buffer_barrier(RECORDING_HEAD, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueBarrierWithWaitList(&stand_in.queue, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_copy(RECORDING_HEAD, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t size, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueCopyBuffer(&stand_in.queue, source, target, source_offset, target_offset,
                                   size, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

// NOLINTNEXTLINE(readability-function-size): the specification gives it these parameters
cl_int command_buffer_copy_rect(RECORDING_HEAD, cl_mem source, cl_mem target,
                                const size_t *source_origin, const size_t *target_origin,
                                const size_t *region, size_t source_row_pitch,
                                size_t source_slice_pitch, size_t target_row_pitch,
                                size_t target_slice_pitch, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueCopyBufferRect(&stand_in.queue, source, target, source_origin,
                                       target_origin, region, source_row_pitch, source_slice_pitch,
                                       target_row_pitch, target_slice_pitch, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_copy_to_image(RECORDING_HEAD, cl_mem source, cl_mem target,
                                    size_t source_offset, const size_t *target_origin,
                                    const size_t *region, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueCopyBufferToImage(&stand_in.queue, source, target, source_offset,
                                          target_origin, region, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_copy_image(RECORDING_HEAD, cl_mem source, cl_mem target,
                                 const size_t *source_origin, const size_t *target_origin,
                                 const size_t *region, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueCopyImage(&stand_in.queue, source, target, source_origin, target_origin,
                                  region, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_copy_from_image(RECORDING_HEAD, cl_mem source, cl_mem target,
                                      const size_t *source_origin, const size_t *region,
                                      size_t target_offset, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueCopyImageToBuffer(&stand_in.queue, source, target, source_origin, region,
                                          target_offset, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_fill(RECORDING_HEAD, cl_mem target, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueFillBuffer(&stand_in.queue, target, pattern, pattern_size, offset, size, 0,
                                   NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_fill_image(RECORDING_HEAD, cl_mem target, const void *colour,
                                 const size_t *origin, const size_t *region, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueFillImage(&stand_in.queue, target, colour, origin, region, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_svm_copy(RECORDING_HEAD, void *target, const void *source, size_t size,
                               RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueSVMMemcpy(&stand_in.queue, CL_FALSE, target, source, size, 0, NULL, NULL);
    return end(&recording, &stand_in, code);
}

cl_int command_buffer_svm_fill(RECORDING_HEAD, void *target, const void *pattern,
                               size_t pattern_size, size_t size, RECORDING_TAIL)
{
    struct recording recording = RECORDING;
    struct stand_in stand_in;
    cl_int code = begin(&recording, &stand_in);
    if (code == CL_SUCCESS)
        code = clEnqueueSVMMemFill(&stand_in.queue, target, pattern, pattern_size, size, 0, NULL,
                                   NULL);
    return end(&recording, &stand_in, code);
}

#include "tests/kernels/runner/on_driver.h"

#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct buffer {
    void *data;
    cl_mem memory;
};

static void bind_arguments(const struct script *script, cl_kernel kernel, struct buffer *buffers)
{
    for (unsigned i = 0; i < script->argument_count; i++) {
        const struct script_argument *argument = &script->arguments[i];
        if (script_is_buffer(argument)) {
            buffers[i].data = script_map_buffer(script, i);
            buffers[i].memory = clCreateBuffer(harness_context(), CL_MEM_USE_HOST_PTR,
                                               argument->size, buffers[i].data, NULL);
            SET_ARGUMENT(kernel, i, buffers[i].memory);
        } else if (argument->kind == ARGUMENT_SAME) {
            SET_ARGUMENT(kernel, i, buffers[argument->numbers[0]].memory);
        } else {
            harness_set_argument(kernel, i, argument->size,
                                 argument->kind == ARGUMENT_LOCAL ? NULL : argument->numbers);
        }
    }
}

static bool buffer_agrees(const struct script *script, unsigned launch, unsigned index,
                          cl_mem memory, FILE *results)
{
    size_t size = script->arguments[index].size, words = (size + 3) / 4, wrong = 0, first = 0;
    uint32_t *expected = calloc(words, 4), *found = calloc(words, 4);
    harness_read(memory, size, found);
    bool agrees = CHECK_EQUAL(fread(expected, 1, size, results), size);
    for (size_t i = 0; i < words; i++)
        if (found[i] != expected[i] && !wrong++)
            first = i;
    agrees &= CHECK_THAT(
        !wrong, "launch %u, argument %u: %zu of %zu words differ; word %zu is %#x, not %#x", launch,
        index, wrong, words, first, found[first], expected[first]);
    free(expected);
    free(found);
    return agrees;
}

static bool launch_agrees(const struct script *script, unsigned index, cl_kernel kernel,
                          FILE *results)
{
    const struct script_launch *launch = &script->launches[index];
    struct buffer buffers[SCRIPT_MAX_ARGUMENTS] = {0};
    bind_arguments(script, kernel, buffers);
    cl_event event;
    if (!CHECK_CL(clEnqueueNDRangeKernel(
            harness_queue(), kernel, launch->dimensions, launch->offset, launch->global,
            launch->driver_chooses_local ? NULL : launch->local, 0, NULL, &event)))
        return false;
    bool agrees = CHECK_CL(clWaitForEvents(1, &event));
    clReleaseEvent(event);
    for (unsigned i = 0; i < script->argument_count; i++) {
        if (!buffers[i].memory)
            continue;
        agrees = agrees && buffer_agrees(script, index, i, buffers[i].memory, results);
        clReleaseMemObject(buffers[i].memory);
        script_unmap_buffer(buffers[i].data, script->arguments[i].size);
    }
    return agrees;
}

bool on_driver_agrees(const struct script *script, const char *results)
{
    char *source;
    FILE *file = fopen(results, "re");
    if (!file ||
        asprintf(&source, "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n%s", script->source) < 0)
        harness_abandon("cannot read %s", results);
    cl_kernel kernel = harness_kernel(source, "test", script->options);
    bool agrees = true;
    for (unsigned i = 0; agrees && i < script->launch_count; i++)
        agrees = launch_agrees(script, i, kernel, file);
    clReleaseKernel(kernel);
    free(source);
    fclose(file);
    return agrees;
}

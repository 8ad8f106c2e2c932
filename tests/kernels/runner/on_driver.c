#include "tests/kernels/runner/on_driver.h"

#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LAUNCHES_AT_ONCE = 200, MOST_HEATING_SECONDS = 2 };

struct buffer {
    void *data;
    cl_mem memory;
};

static void bind_memory(const struct script *script, cl_kernel kernel, struct buffer *buffers)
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
        } else if (argument->kind == ARGUMENT_LOCAL) {
            harness_set_argument(kernel, i, argument->size, NULL);
        }
    }
}

static void release_buffers(const struct script *script, struct buffer *buffers)
{
    for (unsigned i = 0; i < script->argument_count; i++) {
        if (!buffers[i].memory)
            continue;
        clReleaseMemObject(buffers[i].memory);
        script_unmap_buffer(buffers[i].data, script->arguments[i].size);
    }
}

static bool enqueue(const struct script *script, unsigned index, cl_kernel kernel, cl_event *event)
{
    const struct script_launch *launch = &script->launches[index];
    for (unsigned i = 0; i < script->argument_count; i++) {
        const struct script_argument *argument = &script->arguments[i];
        if (argument->kind == ARGUMENT_INT || argument->kind == ARGUMENT_STRUCT)
            harness_set_argument(kernel, i, argument->size, script_value(script, launch, i));
    }
    return CHECK_CL(clEnqueueNDRangeKernel(
        harness_queue(), kernel, launch->dimensions, launch->offset, launch->global,
        launch->driver_chooses_local ? NULL : launch->local, 0, NULL, event));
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
    struct buffer buffers[SCRIPT_MAX_ARGUMENTS] = {0};
    bind_memory(script, kernel, buffers);
    cl_event event;
    if (!enqueue(script, index, kernel, &event))
        return false;
    bool agrees = CHECK_CL(clWaitForEvents(1, &event));
    clReleaseEvent(event);
    for (unsigned i = 0; agrees && i < script->argument_count; i++)
        if (buffers[i].memory)
            agrees = buffer_agrees(script, index, i, buffers[i].memory, results);
    release_buffers(script, buffers);
    return agrees;
}

static bool launches_agree(const struct script *script, cl_kernel kernel, FILE *results)
{
    bool agrees = CHECK(!fseek(results, 0, SEEK_SET));
    for (unsigned i = 0; agrees && i < script->launch_count; i++)
        agrees = launch_agrees(script, i, kernel, results);
    return agrees;
}

// Each variant is a mapping of its file in the cache.
static int count_variants(void)
{
    int count = 0;
    char *maps = harness_read_file("/proc/self/maps");
    for (const char *rest = maps; (rest = strstr(rest, "/entries-")); rest++)
        count++;
    free(maps);
    return count;
}

// An earlier kernel's code may go meanwhile, so this keeps the lowest count.
static bool has_loaded_more(int *fewest)
{
    int count = count_variants();
    if (count < *fewest)
        *fewest = count;
    return count > *fewest;
}

// Repeats `count` launches in turn, each on what the last left, until the driver loads new code.
static bool heat(const struct script *script, cl_kernel kernel, unsigned first, unsigned count)
{
    struct buffer buffers[SCRIPT_MAX_ARGUMENTS] = {0};
    bind_memory(script, kernel, buffers);
    int variants = count_variants();
    time_t end = time(NULL) + MOST_HEATING_SECONDS;
    bool works = true;
    while (works && !has_loaded_more(&variants) && time(NULL) <= end) {
        for (unsigned i = 0; works && i < LAUNCHES_AT_ONCE; i++)
            works = enqueue(script, first + i % count, kernel, NULL);
        works &= CHECK_CL(clFinish(harness_queue()));
    }
    release_buffers(script, buffers);
    return works;
}

// The first launch gets code that knows all about it, and the last two code for what they share.
static bool agrees_when_hot(const struct script *script, cl_kernel kernel, FILE *results)
{
    if (!heat(script, kernel, 0, 1) || !launches_agree(script, kernel, results))
        return false;
    return script->launch_count < 3 || (heat(script, kernel, script->launch_count - 2, 2) &&
                                        launches_agree(script, kernel, results));
}

bool on_driver_agrees(const struct script *script, const char *results, enum on_driver_style style)
{
    const char *barrier = style == ON_DRIVER_EXTRA_BARRIERS
                              ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
                              : "";
    char *source;
    FILE *file = fopen(results, "re");
    if (!file ||
        asprintf(&source,
                 "#pragma OPENCL FP_CONTRACT OFF\n#define optional_barrier() %s\n#line 1\n%s",
                 barrier, script->source) < 0)
        harness_abandon("cannot read %s", results);
    cl_kernel kernel = harness_kernel(source, "test", script->options);
    bool agrees = launches_agree(script, kernel, file) &&
                  (style != ON_DRIVER_MANY_LAUNCHES || agrees_when_hot(script, kernel, file));
    clReleaseKernel(kernel);
    free(source);
    fclose(file);
    return agrees;
}

#include "tests/kernels/runner/on_driver.h"

#include "tests/harness/harness.h"
#include "tests/kernels/runner/outcome.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LAUNCHES_AT_ONCE = 200, MOST_HEATING_SECONDS = 2 };

// Only plain C needs to know which accesses may stray.
static const char prologue[] = "#pragma OPENCL FP_CONTRACT OFF\n"
                               "#define within(start, size)\n"
                               "#define may_read(pointer, count) (pointer)\n"
                               "#define may_write(pointer, count) (pointer)\n";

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
        script_unmap_buffer(&script->arguments[i], buffers[i].data);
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

static bool launch_agrees(const struct script *script, unsigned index, cl_kernel kernel,
                          const struct expected *expected)
{
    if (outcome_of(expected) == OUTCOME_UNDEFINED)
        return true;
    struct buffer buffers[SCRIPT_MAX_ARGUMENTS] = {0};
    bind_memory(script, kernel, buffers);
    cl_event event;
    if (!enqueue(script, index, kernel, &event))
        return false;
    bool agrees = outcome_agrees(script, index, expected, kernel, event, buffers);
    clReleaseEvent(event);
    release_buffers(script, buffers);
    return agrees;
}

static bool launches_agree(const struct script *script, cl_kernel kernel,
                           const struct expected *expected)
{
    bool agrees = true;
    for (unsigned i = 0; agrees && i < script->launch_count; i++)
        agrees = launch_agrees(script, i, kernel, &expected[i]);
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
static bool heat(const struct script *script, cl_kernel kernel, const struct expected *expected,
                 unsigned first, unsigned count)
{
    for (unsigned i = first; i < first + count; i++)
        if (outcome_of(&expected[i]) != OUTCOME_COMPLETES)
            return true; // the launches after it would be skipped, and never get hot
    struct buffer buffers[SCRIPT_MAX_ARGUMENTS] = {0};
    bind_memory(script, kernel, buffers);
    int variants = count_variants();
    time_t end = time(NULL) + MOST_HEATING_SECONDS;
    bool works = true;
    while (works && !has_loaded_more(&variants) && time(NULL) <= end) {
        for (unsigned i = 0; works && i < LAUNCHES_AT_ONCE; i++)
            works = enqueue(script, first + i % count, kernel, NULL);
        // What an earlier launch left may send a later one astray.
        cl_int code = clFinish(harness_queue());
        works &= script->has_strays || CHECK_CL(code);
    }
    release_buffers(script, buffers);
    return works;
}

// The first launch gets code that knows all about it, and the last two code for what they share.
static bool agrees_when_hot(const struct script *script, cl_kernel kernel,
                            const struct expected *expected)
{
    if (!heat(script, kernel, expected, 0, 1) || !launches_agree(script, kernel, expected))
        return false;
    return script->launch_count < 3 ||
           (heat(script, kernel, expected, script->launch_count - 2, 2) &&
            launches_agree(script, kernel, expected));
}

bool on_driver_agrees(const struct script *script, const char *results, enum on_driver_style style)
{
    const char *barrier = style == ON_DRIVER_EXTRA_BARRIERS
                              ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"
                              : "";
    char *source, options[sizeof script->options + 32];
    if (asprintf(&source, "%s#define optional_barrier() %s\n#line 1\n%s", prologue, barrier,
                 script->source) < 0)
        harness_abandon("no memory for %s", script->path);
    snprintf(options, sizeof options, "%s%s", script->options,
             script->has_strays ? " -cl-kernel-arg-info" : "");
    struct expected expected[SCRIPT_MAX_LAUNCHES] = {0};
    for (unsigned i = 0; i < script->launch_count; i++)
        expected[i] = outcome_read(script, results, i);
    cl_kernel kernel = harness_kernel(source, "test", options);
    bool agrees = launches_agree(script, kernel, expected) &&
                  (style != ON_DRIVER_MANY_LAUNCHES || agrees_when_hot(script, kernel, expected));
    clReleaseKernel(kernel);
    for (unsigned i = 0; i < script->launch_count; i++)
        outcome_free(&expected[i]);
    free(source);
    return agrees;
}

#include "tests/kernels/runner/outcome.h"

#include "tests/kernels/runner/strays.h"

#include <CL/cl_weft.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXTENSION(name)                                                                            \
    ((name##_fn)clGetExtensionFunctionAddressForPlatform(harness_platform(), #name))

struct expected outcome_read(const struct script *script, const char *results, unsigned launch)
{
    struct expected expected = {0};
    size_t stride = sizeof expected.strays;
    for (unsigned i = 0; i < script->argument_count; i++)
        stride += script_is_buffer(&script->arguments[i]) ? script->arguments[i].size : 0;
    FILE *file = fopen(results, "re");
    bool is_whole = file && !fseek(file, (long)(launch * stride), SEEK_SET) &&
                    fread(&expected.strays, sizeof expected.strays, 1, file);
    for (unsigned i = 0; is_whole && i < script->argument_count; i++) {
        if (!script_is_buffer(&script->arguments[i]))
            continue;
        expected.contents[i] = calloc(script->arguments[i].size / 4 + 1, 4);
        is_whole = fread(expected.contents[i], script->arguments[i].size, 1, file);
    }
    if (!is_whole)
        harness_abandon("cannot read %s", results);
    fclose(file);
    return expected;
}

void outcome_free(struct expected *expected)
{
    for (unsigned i = 0; i < SCRIPT_MAX_ARGUMENTS; i++)
        free(expected->contents[i]);
}

enum outcome outcome_of(const struct expected *expected)
{
    const char *mode = getenv("WEFT_BOUNDS");
    if (!mode || !strcmp(mode, "guard"))
        return expected->strays & STRAY_WRITE ? OUTCOME_FAILS : OUTCOME_COMPLETES;
    if (!expected->strays || !strcmp(mode, "drop"))
        return OUTCOME_COMPLETES;
    return strcmp(mode, "fail") == 0 ? OUTCOME_FAILS : OUTCOME_UNDEFINED;
}

// Returns 0 if the command completes.
static cl_failure_kind_weft await_failure(cl_event event)
{
    if (clWaitForEvents(1, &event) == CL_SUCCESS)
        return 0;
    cl_failure_kind_weft kind = CL_UINT_MAX;
    cl_failure_weft failure = NULL;
    if (EXTENSION(clGetEventFailureWEFT))
        EXTENSION(clGetEventFailureWEFT)(event, &failure);
    if (failure) {
        EXTENSION(clGetFailureInfoWEFT)(failure, CL_FAILURE_KIND_WEFT, sizeof kind, &kind, NULL);
        EXTENSION(clReleaseFailureWEFT)(failure);
    }
    return kind;
}

static bool is_input(cl_kernel kernel, unsigned index)
{
    cl_kernel_arg_type_qualifier qualifiers = 0;
    CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                &qualifiers, NULL));
    return qualifiers & CL_KERNEL_ARG_TYPE_CONST;
}

// A buffer that reads as healthy is right, even after a launch that failed.
static bool buffer_agrees(unsigned launch, unsigned index, cl_mem memory, const void *contents,
                          size_t size, bool may_have_failed)
{
    size_t words = (size + 3) / 4, wrong = 0, first = 0;
    const uint32_t *expected = contents;
    uint32_t *found = calloc(words, 4);
    cl_int code =
        clEnqueueReadBuffer(harness_queue(), memory, CL_TRUE, 0, size, found, 0, NULL, NULL);
    for (size_t i = 0; code == CL_SUCCESS && i < words; i++)
        if (found[i] != expected[i] && !wrong++)
            first = i;
    bool agrees = CHECK_THAT(
        !wrong, "launch %u, argument %u: %zu of %zu words differ; word %zu is %#x, not %#x", launch,
        index, wrong, words, first, found[first], expected[first]);
    free(found);
    return agrees && CHECK_THAT(code == CL_SUCCESS || may_have_failed,
                                "launch %u, argument %u: reading gives %s", launch, index,
                                harness_code_name(code));
}

bool outcome_agrees(const struct script *script, unsigned launch, const struct expected *expected,
                    cl_kernel kernel, cl_event event, const struct buffer *buffers)
{
    bool fails = outcome_of(expected) == OUTCOME_FAILS;
    cl_failure_kind_weft kind = await_failure(event), wanted = fails ? CL_FAILURE_BOUNDS_WEFT : 0;
    bool agrees = CHECK_THAT(kind == wanted, "launch %u ends with failure kind %u, not %u", launch,
                             kind, wanted);
    for (unsigned i = 0; agrees && i < script->argument_count; i++) {
        const struct script_argument *argument = &script->arguments[i];
        if (buffers[i].memory)
            agrees = CHECK_THAT(script_margin_is_intact(argument, buffers[i].data),
                                "launch %u wrote beside argument %u", launch, i) &&
                     buffer_agrees(launch, i, buffers[i].memory, expected->contents[i],
                                   argument->size, fails && !is_input(kernel, i));
    }
    return agrees;
}

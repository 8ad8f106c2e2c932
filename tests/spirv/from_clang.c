// Each file in kernels/ gives the same bits from source and from clang's SPIR-V of it.
#include "tests/spirv/modules.h"

#include <stdio.h>
#include <stdlib.h>

// kernels/results.h has the same numbers.
enum { ITEMS = 64, GROUP = 32, RESULTS = 256, WORDS = ITEMS * RESULTS, SIDE = 8 };

static cl_mem make_image(cl_channel_order order, cl_channel_type type, cl_mem_object_type kind,
                         void *pixels)
{
    cl_image_desc description = {kind, SIDE, SIDE, .image_depth = 2, .image_array_size = 2};
    return clCreateImage(harness_context(), CL_MEM_COPY_HOST_PTR, &(cl_image_format){order, type},
                         &description, pixels, NULL);
}

static void run(cl_program program, cl_uint *words)
{
    unsigned seed = 1;
    for (size_t i = 0; i < WORDS; i++)
        words[i] = (cl_uint)rand_r(&seed) * 2654435761U;
    cl_mem objects[] = {
        harness_buffer(WORDS * sizeof *words, words),
        harness_buffer(WORDS * sizeof *words, NULL),
        make_image(CL_RGBA, CL_UNORM_INT8, CL_MEM_OBJECT_IMAGE2D, words),
        make_image(CL_RGBA, CL_SIGNED_INT8, CL_MEM_OBJECT_IMAGE3D, words),
        make_image(CL_RGBA, CL_UNSIGNED_INT16, CL_MEM_OBJECT_IMAGE2D_ARRAY, words),
    };
    cl_kernel kernel = clCreateKernel(program, "test", NULL);
    cl_uint count = 0;
    CHECK_CL(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    for (cl_uint i = 0; i < count && i < COUNT_OF(objects); i++)
        SET_ARGUMENT(kernel, i, objects[i]);
    harness_run(kernel, ITEMS, GROUP);
    harness_read(objects[1], WORDS * sizeof *words, words);
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        clReleaseMemObject(objects[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static void compare(const char *name)
{
    static cl_uint expected[WORDS];
    static cl_uint found[WORDS];
    char text[4096];
    snprintf(text, sizeof text, "#include \"" WEFT_SOURCE_DIR "/tests/spirv/kernels/%s.cl\"", name);
    run(harness_program(text, "-cl-std=CL3.0"), expected);
    snprintf(text, sizeof text, WEFT_BUILD_DIR "/tests/spirv/%s.spv", name);
    cl_program program = module_program(module_read(text));
    module_build(program, NULL);
    run(program, found);

    size_t written = 0;
    for (size_t i = 0; i < WORDS; i++) {
        written += expected[i] != 0;
        if (!CHECK_THAT(found[i] == expected[i], "result %zu of work-item %zu is %#x, not %#x",
                        i / ITEMS, i % ITEMS, found[i], expected[i]))
            i += ITEMS - 1 - i % ITEMS;
    }
    CHECK(written > ITEMS);
}

TEST(maths)
{
    compare("maths");
}

TEST(integers)
{
    compare("integers");
}

TEST(memory)
{
    compare("memory");
}

TEST(groups)
{
    compare("groups");
}

TEST(sub_groups)
{
    compare("sub_groups");
}

TEST(images)
{
    compare("images");
}

TEST(the_benchmark_is_right)
{
    const char *command[] = {WEFT_BUILD_DIR "/bench/measure", "--check", "--cache=256",
                             "--spirv=" WEFT_BUILD_DIR "/bench/spirv", NULL};
    struct harness_outcome outcome = harness_command(command, NULL);
    CHECK_THAT(outcome.status == 0, "it exits with %d:\n%s", outcome.status, outcome.output);
    CHECK_CONTAINS(outcome.output, "right");
    free(outcome.output);
}

CHILD_TEST(prints)
{
    cl_program program = module_program(module_read(WEFT_BUILD_DIR "/tests/spirv/print.spv"));
    module_build(program, NULL);
    module_run(program, &(cl_uint){7}, 1);
    CHECK_CL(clReleaseProgram(program));
}

TEST(printf_takes_an_array_as_its_format)
{
    struct harness_outcome outcome = harness_spawn("prints", NULL);
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "7 text 3.5 7,8\n");
    free(outcome.output);
}

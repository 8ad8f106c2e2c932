// Addressing and filtering for each type of image, against the specification's formulas in plain
// C, and coordinates that are far outside.
#include "tests/harness/harness.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WIDTH = 8, HEIGHT = 4, DEPTH = 2, SAMPLES = 2000 };

static const struct shape {
    cl_mem_object_type type;
    const char *options; // its name, and the components of a float4 that address it
    int dimensions;
    bool has_layers;
} shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, "-DIMAGE=image1d_t -DAXES=x", 1, false},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "-DIMAGE=image1d_array_t -DAXES=xz", 1, true},
    {CL_MEM_OBJECT_IMAGE2D, "-DIMAGE=image2d_t -DAXES=xy", 2, false},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "-DIMAGE=image2d_array_t -DAXES=xyzw", 2, true},
    {CL_MEM_OBJECT_IMAGE3D, "-DIMAGE=image3d_t -DAXES=xyzw", 3, false},
};

static const struct mode {
    cl_bool is_normalised;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
} modes[] = {
    {CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST},
    {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR},
    {CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST},
    {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR},
    {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST},
    {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR},
    {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST},
    {CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR},
};

static const int sizes[] = {WIDTH, HEIGHT, DEPTH};
static const cl_image_format one_float = {CL_R, CL_FLOAT};

static float pixel_value(const int at[3])
{
    for (int i = 0; i < 3; i++)
        if (at[i] < 0 || at[i] >= sizes[i])
            return 0;
    return (float)(1 + at[0] * at[0] + 70 * at[1] + 300 * at[2]);
}

static cl_mem make_image(const struct shape *shape, cl_mem_flags flags, float *pixels)
{
    int height = shape->dimensions > 1 ? HEIGHT : 1;
    for (int i = 0; i < WIDTH * height * DEPTH; i++)
        pixels[i] = pixel_value((int[]){i % WIDTH, i / WIDTH % height, i / WIDTH / height});
    cl_image_desc description = {shape->type, WIDTH, HEIGHT, DEPTH, .image_array_size = DEPTH};
    return clCreateImage(harness_context(), flags, &one_float, &description, pixels, NULL);
}

static cl_sampler make_sampler(const struct mode *mode)
{
    return clCreateSampler(harness_context(), mode->is_normalised, mode->addressing, mode->filter,
                           NULL);
}

static int clamped(int index, int size)
{
    return index < 0 ? 0 : index >= size ? size - 1 : index;
}

// The index of a filter's lower or upper pixel along one axis, and its weight.
static double tap(const struct mode *mode, double coordinate, int size, bool is_upper, int *index)
{
    if (mode->addressing == CL_ADDRESS_MIRRORED_REPEAT)
        coordinate = fabs(coordinate - 2 * rint(coordinate / 2));
    bool is_linear = mode->filter == CL_FILTER_LINEAR;
    double position = coordinate * (mode->is_normalised ? size : 1) - (is_linear ? 0.5 : 0);
    *index = (int)floor(position) + is_upper;
    if (mode->addressing == CL_ADDRESS_REPEAT)
        *index = (*index % size + size) % size;
    else if (mode->addressing != CL_ADDRESS_CLAMP)
        *index = clamped(*index, size);
    double fraction = is_linear ? position - floor(position) : 0;
    return is_upper ? fraction : 1 - fraction;
}

static double expected_sample(const struct shape *shape, const struct mode *mode, const float *at)
{
    double sum = 0;
    for (int corner = 0; corner < 1 << shape->dimensions; corner++) {
        int index[3] = {0, 0, shape->has_layers ? clamped((int)rintf(at[2]), DEPTH) : 0};
        double weight = 1;
        for (int i = 0; i < shape->dimensions; i++)
            weight *= tap(mode, at[i], sizes[i], corner >> i & 1, &index[i]);
        sum += weight * pixel_value(index);
    }
    return sum;
}

// Sizes are powers of two and coordinates are multiples of 1/32, so every result is exact.
static void check_sampling(const struct shape *shape, const char *more_options)
{
    static const char source[] =
        "kernel void sample(IMAGE image, sampler_t how, global const float4 *at, global float *out)"
        "{ out[get_global_id(0)] = read_imagef(image, how, at[get_global_id(0)].AXES).x; }";
    char options[128];
    (void)snprintf(options, sizeof options, "%s %s", shape->options, more_options);
    static float at[SAMPLES][4], found[SAMPLES], pixels[WIDTH * HEIGHT * DEPTH];
    cl_kernel kernel = harness_kernel(source, "sample", options);
    cl_mem image = make_image(shape, CL_MEM_COPY_HOST_PTR, pixels);
    cl_mem out = harness_buffer(sizeof found, NULL);
    for (const struct mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        for (uint32_t i = 0; i < 4 * SAMPLES; i++)
            at[i / 4][i % 4] =
                (float)((i * i * 2654435761U >> 8) % (mode->is_normalised ? 160 : 400)) / 32 - 2;
        cl_mem coordinates = harness_buffer(sizeof at, at);
        cl_sampler sampler = make_sampler(mode);
        SET_ARGUMENT(kernel, 0, image);
        SET_ARGUMENT(kernel, 1, sampler);
        SET_ARGUMENT(kernel, 2, coordinates);
        SET_ARGUMENT(kernel, 3, out);
        harness_run(kernel, SAMPLES, 0);
        harness_read(out, sizeof found, found);
        int wrong = 0;
        for (int i = 0; i < SAMPLES; i++)
            wrong += found[i] != expected_sample(shape, mode, at[i]);
        CHECK_THAT(!wrong, "%s, mode %td: %d samples are wrong", shape->options, mode - modes,
                   wrong);
        clReleaseSampler(sampler);
        clReleaseMemObject(coordinates);
    }
    clReleaseMemObject(image);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
}

TEST(every_type_samples_in_every_mode)
{
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        check_sampling(&shapes[i], "");
}

TEST(integer_coordinates_with_no_addressing_take_the_edge)
{
    cl_kernel kernel =
        harness_kernel("const sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;\n"
                       "kernel void stray(image2d_t image, global float4 *out)\n"
                       "{ *out = (float4)(read_imagef(image, none, (int2)(-1, 1)).x, "
                       "read_imagef(image, none, (int2)(2, 9)).x,\n"
                       "                  read_imagef(image, (int2)(3, -5)).x, read_imagef(image, "
                       "(int2)(8, 0)).x); }",
                       "stray", NULL);
    float pixels[WIDTH * HEIGHT * DEPTH], found[4];
    cl_mem image = make_image(&shapes[2], CL_MEM_COPY_HOST_PTR, pixels);
    cl_mem out = harness_buffer(sizeof found, NULL);
    SET_ARGUMENT(kernel, 0, image);
    SET_ARGUMENT(kernel, 1, out);
    harness_run(kernel, 1, 0);
    harness_read(out, sizeof found, found);
    CHECK(found[0] == 71 && found[1] == 215 && found[2] == 10 && found[3] == 50);
    clReleaseMemObject(image);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
}

// The compiler takes such coordinates apart, unless they have passed through memory.
static const char made_from_integers[] =
    "float2 hide(float2 at) { volatile float2 kept = at; return kept; }\n"
    "#define DIFFERS(at) any(read_imagef(image, how, at) != read_imagef(image, how, hide(at)))\n"
    "kernel void compare(image2d_t image, sampler_t how, global int *wrong)\n"
    "{\n"
    "    size_t id = get_global_id(0);\n"
    "    int x = (int)id % 64 - 20, y = (int)id / 64 - 12;\n"
    "    float2 at = convert_float2((int2)(x, y));\n"
    "    int far = id % 2 ? INT_MAX - (int)id : INT_MIN + (int)id;\n"
    "    if (DIFFERS(at) | DIFFERS(at.yx + (float2)(0.75f, -3.25f)) | DIFFERS(0.5f + at - 2) |\n"
    "        DIFFERS(((float2)(id - 3, (char)y))) | DIFFERS(((float2)(far + 9.5f, (uchar)y))) |\n"
    "        DIFFERS(3 - at) | DIFFERS(at + 0.99999994f))\n"
    "        atomic_inc(wrong);\n"
    "}\n";

TEST(coordinates_made_from_integers_sample_alike)
{
    cl_kernel kernel = harness_kernel(made_from_integers, "compare", "-weft-width=8");
    float pixels[WIDTH * HEIGHT * DEPTH];
    cl_mem image = make_image(&shapes[2], CL_MEM_COPY_HOST_PTR, pixels);
    cl_int wrong = 0;
    cl_mem count = harness_buffer(sizeof wrong, NULL);
    for (size_t i = 0; i < 3; i++) {
        cl_sampler sampler = make_sampler(&modes[i]);
        SET_ARGUMENT(kernel, 0, image);
        SET_ARGUMENT(kernel, 1, sampler);
        SET_ARGUMENT(kernel, 2, count);
        harness_run(kernel, 2048, 0);
        harness_read(count, sizeof wrong, &wrong);
        CHECK_THAT(!wrong, "mode %zu: %d work-items saw a difference", i, wrong);
        clReleaseSampler(sampler);
    }
    clReleaseMemObject(image);
    clReleaseMemObject(count);
    clReleaseKernel(kernel);
}

TEST(unoptimised_kernels_sample_alike)
{
    check_sampling(&shapes[4], "-cl-opt-disable");
}

TEST(bounds_modes_find_nothing_to_report)
{
    check_sampling(&shapes[3], "-weft-bounds=fail");
}

// Each work-item reads and writes at one combination of wild coordinates.
static const char wild_source[] =
    "constant int integers[] = {INT_MIN, -1, 1 << 29, INT_MAX, 8, -65536, 1 << 30, 1 << 16};\n"
    "constant float reals[] = {0.0f / 0.0f, INFINITY, -INFINITY, 3e38f, -3e38f, 3e9f, -1e-30f, "
    "1};\n"
    "#define PICK(table) table[i % 8], table[i / 8 % 8], table[i / 64 % 8], 0\n"
    "kernel void wild(IMAGE in, write_only IMAGE out, sampler_t how, global float *sums)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    int4 whole = (int4)(PICK(integers));\n"
    "    float4 real = (float4)(PICK(reals));\n"
    "    sums[i] = read_imagef(in, how, real.AXES).x + read_imagef(in, how, whole.AXES).x +\n"
    "              read_imagef(in, whole.AXES).x;\n"
    "    write_imagef(out, whole.AXES, -1);\n"
    "}\n";

static void check_wild_coordinates(const struct shape *shape, float *pixels, size_t size)
{
    static const struct mode wild_modes[] = {{CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR},
                                             {CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR},
                                             {CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}};
    float before[WIDTH * HEIGHT * DEPTH], sum;
    cl_kernel kernel = harness_kernel(wild_source, "wild", shape->options);
    cl_mem image = make_image(shape, CL_MEM_USE_HOST_PTR, pixels);
    cl_mem sums = harness_buffer(2048 * sizeof sum, NULL);
    memcpy(before, pixels, size);
    for (size_t i = 0; i < COUNT_OF(wild_modes); i++) {
        cl_sampler sampler = make_sampler(&wild_modes[i]);
        SET_ARGUMENT(kernel, 0, image);
        SET_ARGUMENT(kernel, 1, image);
        SET_ARGUMENT(kernel, 2, sampler);
        SET_ARGUMENT(kernel, 3, sums);
        harness_run(kernel, 2048, 0);
        harness_read(sums, sizeof sum, &sum);
        clReleaseSampler(sampler);
    }
    CHECK(!memcmp(before, pixels, size));
    clReleaseMemObject(image);
    clReleaseMemObject(sums);
    clReleaseKernel(kernel);
}

TEST(no_coordinate_leaves_the_image)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = sizeof(float) * WIDTH * HEIGHT * DEPTH;
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
    for (size_t i = 3; i < COUNT_OF(shapes); i++) {
        check_wild_coordinates(&shapes[i], (float *)(pages + page), size);
        check_wild_coordinates(&shapes[i], (float *)(pages + 2 * page - size), size);
    }
    munmap(pages, 3 * page);
}

// Only the pages with pixels are ever touched.
TEST(offsets_may_pass_32_bits)
{
    const size_t row_pitch = 1UL << 29, slice_pitch = HEIGHT * row_pitch, size = 3 * slice_pitch;
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        harness_abandon("cannot reserve %zu bytes", size);
    cl_image_desc description = {
        CL_MEM_OBJECT_IMAGE3D,           128, HEIGHT, 3, .image_row_pitch = row_pitch,
        .image_slice_pitch = slice_pitch};
    cl_mem image = clCreateImage(harness_context(), CL_MEM_USE_HOST_PTR, &one_float, &description,
                                 bytes, NULL);
    cl_kernel kernel = harness_kernel(
        "kernel void add(read_write image3d_t image)\n"
        "{\n"
        "    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);\n"
        "    write_imagef(image, at, read_imagef(image, at) + (float)(at.x + "
        "get_image_dim(image).z));\n"
        "}\n",
        "add", "-cl-std=CL3.0");
    float *last_row = (float *)(bytes + size - row_pitch);
    last_row[100] = 0.5F;
    SET_ARGUMENT(kernel, 0, image);
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 3, NULL, (size_t[]){128, HEIGHT, 3},
                                    NULL, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    CHECK(last_row[100] == 103.5F && last_row[127] == 130 && last_row[128] == 0);
    clReleaseMemObject(image);
    clReleaseKernel(kernel);
    munmap(bytes, size);
}

// Images and samplers through the API: creation, queries, transfers, arguments and failures.
#include "tests/harness/harness.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BOX(x, y, z) ((const size_t[]){x, y, z})
#define FORMAT(order, type) (&(cl_image_format){order, type})
#define WORDS FORMAT(CL_R, CL_UNSIGNED_INT32)
#define FLAT(width, height, ...)                                                                   \
    (&(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, width, height, .image_depth = 0, __VA_ARGS__})

static cl_mem make(cl_mem_flags flags, const cl_image_format *format,
                   const cl_image_desc *description, void *host)
{
    cl_int code;
    cl_mem image = clCreateImage(harness_context(), flags, format, description, host, &code);
    if (code != CL_SUCCESS)
        harness_abandon("clCreateImage gave %s", harness_code_name(code));
    return image;
}

static cl_int refusal(cl_mem_flags flags, const cl_image_format *format,
                      const cl_image_desc *description, void *host)
{
    cl_int code;
    CHECK(!clCreateImage(harness_context(), flags, format, description, host, &code));
    return code;
}

static size_t query(cl_mem image, cl_image_info name)
{
    size_t value = SIZE_MAX;
    CHECK_CL(clGetImageInfo(image, name, sizeof value, &value, NULL));
    return value;
}

static cl_int read_box(cl_mem image, const size_t *origin, const size_t *region, void *bytes)
{
    return clEnqueueReadImage(harness_queue(), image, CL_TRUE, origin, region, 0, 0, bytes, 0, NULL,
                              NULL);
}

static uint32_t *counting(size_t count)
{
    static uint32_t words[1024];
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)i;
    return words;
}

TEST(bad_descriptions_are_refused)
{
    uint32_t *host = counting(64);
    const cl_mem_flags copy = CL_MEM_COPY_HOST_PTR;
    CHECK_CODE(refusal(0, NULL, FLAT(4, 4), NULL), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    CHECK_CODE(refusal(0, FORMAT(CL_R, CL_UNORM_SHORT_565), FLAT(4, 4), NULL),
               CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    CHECK_CODE(refusal(0, FORMAT(CL_RGB, CL_UNORM_SHORT_565), FLAT(4, 4), NULL),
               CL_IMAGE_FORMAT_NOT_SUPPORTED);
    CHECK_CODE(refusal(0, WORDS, NULL, NULL), CL_INVALID_IMAGE_DESCRIPTOR);
    CHECK_CODE(refusal(0, WORDS, FLAT(4, 4, .num_mip_levels = 1), NULL),
               CL_INVALID_IMAGE_DESCRIPTOR);
    CHECK_CODE(refusal(0, WORDS, FLAT(0, 4), NULL), CL_INVALID_IMAGE_SIZE);
    CHECK_CODE(refusal(0, WORDS, FLAT(4, (1UL << 32) + 4), NULL), CL_INVALID_IMAGE_SIZE);
    CHECK_CODE(refusal(0, WORDS, FLAT(4, 4), host), CL_INVALID_HOST_PTR);
    CHECK_CODE(refusal(0, WORDS, FLAT(4, 4, .image_row_pitch = 16), NULL),
               CL_INVALID_IMAGE_DESCRIPTOR);
    const size_t bad_pitches[] = {12, 18, 1UL << 63};
    for (size_t i = 0; i < COUNT_OF(bad_pitches); i++)
        CHECK_CODE(refusal(copy, WORDS, FLAT(4, 4, .image_row_pitch = bad_pitches[i]), host),
                   CL_INVALID_IMAGE_DESCRIPTOR);
    cl_mem buffer = harness_buffer(60, NULL);
    CHECK_CODE(refusal(0, WORDS, FLAT(4, 4, .mem_object = buffer), NULL), CL_INVALID_IMAGE_SIZE);
    CHECK_CODE(refusal(copy, WORDS, FLAT(2, 2, .mem_object = buffer), NULL), CL_INVALID_VALUE);
    clReleaseMemObject(buffer);
}

TEST(queries_follow_the_type)
{
    static const struct {
        cl_mem_object_type type;
        size_t height, depth, layers, slice_pitch;
    } cases[] = {
        {CL_MEM_OBJECT_IMAGE1D, 0, 0, 0, 0},  {CL_MEM_OBJECT_IMAGE1D_ARRAY, 0, 0, 7, 12},
        {CL_MEM_OBJECT_IMAGE2D, 4, 0, 0, 0},  {CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 0, 7, 48},
        {CL_MEM_OBJECT_IMAGE3D, 4, 5, 0, 48},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_image_desc description = {cases[i].type, 3, 4, 5, .image_array_size = 7};
        cl_mem image = make(0, WORDS, &description, NULL);
        CHECK_EQUAL(query(image, CL_IMAGE_ELEMENT_SIZE), 4);
        CHECK_EQUAL(query(image, CL_IMAGE_WIDTH), 3);
        CHECK_EQUAL(query(image, CL_IMAGE_HEIGHT), cases[i].height);
        CHECK_EQUAL(query(image, CL_IMAGE_DEPTH), cases[i].depth);
        CHECK_EQUAL(query(image, CL_IMAGE_ARRAY_SIZE), cases[i].layers);
        CHECK_EQUAL(query(image, CL_IMAGE_ROW_PITCH), 12);
        CHECK_EQUAL(query(image, CL_IMAGE_SLICE_PITCH), cases[i].slice_pitch);
        clReleaseMemObject(image);
    }
}

TEST(boxes_move_between_padded_layouts)
{
    // Pixel (x, y, z) holds x + 5 y + 20 z.
    cl_image_desc solid = {CL_MEM_OBJECT_IMAGE3D,  4, 3, 3, .image_row_pitch = 20,
                           .image_slice_pitch = 80};
    cl_mem source = make(CL_MEM_COPY_HOST_PTR, WORDS, &solid, counting(60));
    uint32_t found[8] = {0};
    CHECK_CL(read_box(source, BOX(2, 1, 1), BOX(2, 2, 2), found));
    CHECK(!memcmp(found, (uint32_t[]){27, 28, 32, 33, 47, 48, 52, 53}, sizeof found));

    cl_image_desc rows = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, .image_array_size = 4};
    cl_mem layers = make(0, WORDS, &rows, NULL);
    cl_mem buffer = harness_buffer(sizeof found, NULL);
    cl_command_queue queue = harness_queue();
    CHECK_CL(clEnqueueCopyImage(queue, source, layers, BOX(0, 1, 2), BOX(1, 2, 0), BOX(2, 2, 1), 0,
                                NULL, NULL));
    CHECK_CL(clEnqueueCopyImageToBuffer(queue, layers, buffer, BOX(1, 2, 0), BOX(2, 2, 1), 8, 0,
                                        NULL, NULL));
    harness_read(buffer, sizeof found, found);
    CHECK(!memcmp(found, (uint32_t[]){0, 0, 45, 46, 50, 51, 0, 0}, sizeof found));

    // The host's layers of a 1D array are a slice pitch apart.
    CHECK_CL(clEnqueueWriteImage(queue, layers, CL_TRUE, BOX(0, 0, 0), BOX(2, 2, 1), 8, 40,
                                 counting(20), 0, NULL, NULL));
    CHECK_CL(clEnqueueCopyBufferToImage(queue, buffer, layers, 8, BOX(0, 2, 0), BOX(2, 2, 1), 0,
                                        NULL, NULL));
    CHECK_CL(read_box(layers, BOX(0, 0, 0), BOX(2, 4, 1), found));
    CHECK(!memcmp(found, (uint32_t[]){0, 1, 10, 11, 45, 46, 50, 51}, sizeof found));
    clReleaseMemObject(source);
    clReleaseMemObject(layers);
    clReleaseMemObject(buffer);
}

TEST(bad_transfers_are_refused)
{
    cl_mem image = make(0, WORDS, FLAT(4, 4), NULL);
    cl_mem other = make(CL_MEM_HOST_NO_ACCESS, FORMAT(CL_R, CL_FLOAT), FLAT(4, 4), NULL);
    cl_mem buffer = harness_buffer(60, NULL);
    cl_command_queue queue = harness_queue();
    const size_t *zero = BOX(0, 0, 0), *all = BOX(4, 4, 1);
    uint32_t words[16];
    CHECK_CODE(read_box(image, BOX(1, 0, 0), all, words), CL_INVALID_VALUE);
    CHECK_CODE(read_box(image, BOX(SIZE_MAX, 0, 0), BOX(2, 1, 1), words), CL_INVALID_VALUE);
    CHECK_CODE(read_box(image, zero, BOX(4, 4, 0), words), CL_INVALID_VALUE);
    CHECK_CODE(read_box(image, zero, all, NULL), CL_INVALID_VALUE);
    CHECK_CODE(read_box(other, zero, all, words), CL_INVALID_OPERATION);
    CHECK_CODE(read_box(buffer, zero, all, words), CL_INVALID_MEM_OBJECT);
    CHECK_CODE(clEnqueueReadImage(queue, image, CL_TRUE, zero, all, 12, 0, words, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK_CODE(clEnqueueCopyImage(queue, image, other, zero, zero, all, 0, NULL, NULL),
               CL_IMAGE_FORMAT_MISMATCH);
    CHECK_CODE(
        clEnqueueCopyImage(queue, image, image, zero, BOX(1, 1, 0), BOX(2, 2, 1), 0, NULL, NULL),
        CL_MEM_COPY_OVERLAP);
    CHECK_CL(
        clEnqueueCopyImage(queue, image, image, zero, BOX(2, 0, 0), BOX(2, 4, 1), 0, NULL, NULL));
    CHECK_CODE(clEnqueueCopyImageToBuffer(queue, image, buffer, zero, all, 0, 0, NULL, NULL),
               CL_INVALID_VALUE);
    clReleaseMemObject(image);
    clReleaseMemObject(other);
    clReleaseMemObject(buffer);
}

static uint32_t filled_with(const cl_image_format *format, const void *colour)
{
    cl_mem image = make(0, format, FLAT(3, 3), NULL);
    uint32_t pixel = 0;
    CHECK_CL(clEnqueueFillImage(harness_queue(), image, colour, BOX(1, 1, 0), BOX(2, 2, 1), 0, NULL,
                                NULL));
    CHECK_CL(read_box(image, BOX(2, 2, 0), BOX(1, 1, 1), &pixel));
    clReleaseMemObject(image);
    return pixel;
}

TEST(fills_convert_their_colour)
{
    const float colour[] = {0.5F, NAN, 7, 0.25F};
    CHECK_EQUAL(filled_with(FORMAT(CL_RGBA, CL_UNORM_INT8), colour), 0x40ff0080);
    CHECK_EQUAL(filled_with(FORMAT(CL_ARGB, CL_SNORM_INT8), colour), 0x7f004020);
    CHECK_EQUAL(filled_with(FORMAT(CL_sBGRA, CL_UNORM_INT8), colour), 0x40bc00ff);
    CHECK_EQUAL(filled_with(FORMAT(CL_RA, CL_HALF_FLOAT), colour), 0x34003800);
    CHECK_EQUAL(filled_with(FORMAT(CL_INTENSITY, CL_UNORM_INT16), colour), 0x8000);
    CHECK_EQUAL(filled_with(FORMAT(CL_DEPTH, CL_FLOAT), &(float){-2}), 0xc0000000);
    const int32_t numbers[] = {-200, 70000, -5, 3};
    CHECK_EQUAL(filled_with(FORMAT(CL_RGBA, CL_SIGNED_INT8), numbers), 0x03fb7f80);
    CHECK_EQUAL(filled_with(FORMAT(CL_RG, CL_UNSIGNED_INT16), numbers), 0xffffffff);
}

TEST(maps_and_views_share_the_bytes)
{
    uint32_t *host = counting(24);
    cl_int code;
    cl_mem buffer = clCreateBuffer(harness_context(), CL_MEM_USE_HOST_PTR, 96, host, &code);
    cl_mem image = make(0, FORMAT(CL_RGBA, CL_UNORM_INT8),
                        FLAT(4, 4, .image_row_pitch = 24, .mem_object = buffer), NULL);
    cl_mem view = make(0, FORMAT(CL_sRGBA, CL_UNORM_INT8), FLAT(4, 4, .mem_object = image), NULL);
    CHECK_CODE(refusal(0, FORMAT(CL_BGRA, CL_UNORM_INT8), FLAT(4, 4, .mem_object = image), NULL),
               CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    CHECK_EQUAL(query(image, CL_IMAGE_BUFFER), (size_t)buffer);
    clReleaseMemObject(buffer);
    clReleaseMemObject(image);
    size_t pitch = 0;
    uint32_t *mapped = clEnqueueMapImage(harness_queue(), view, CL_TRUE, CL_MAP_READ, BOX(1, 2, 0),
                                         BOX(2, 2, 1), &pitch, NULL, 0, NULL, NULL, &code);
    CHECK_CL(code);
    CHECK(mapped == host + 13 && pitch == 24);
    CHECK_CL(clEnqueueUnmapMemObject(harness_queue(), view, mapped, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    clReleaseMemObject(view);
}

TEST(samplers_keep_their_properties)
{
    cl_int code;
    const cl_sampler_properties given[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
    cl_sampler sampler = clCreateSamplerWithProperties(harness_context(), given, &code);
    CHECK_CL(code);
    cl_sampler_properties kept[4];
    size_t size = 0;
    cl_addressing_mode mode = 0;
    CHECK_CL(clGetSamplerInfo(sampler, CL_SAMPLER_PROPERTIES, sizeof kept, kept, &size));
    CHECK(size == sizeof given && !memcmp(kept, given, sizeof given));
    CHECK_CL(clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, sizeof mode, &mode, NULL));
    CHECK_EQUAL(mode, CL_ADDRESS_CLAMP);
    CHECK_CL(clReleaseSampler(sampler));

    const cl_sampler_properties twice[] = {given[0], given[1], given[0], given[1], 0};
    CHECK(!clCreateSamplerWithProperties(harness_context(), twice, &code));
    CHECK_CODE(code, CL_INVALID_VALUE);
    CHECK(!clCreateSampler(harness_context(), CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR, &code));
    CHECK_CODE(code, CL_INVALID_VALUE);
}

TEST(arguments_must_suit_their_parameters)
{
    cl_kernel kernel = harness_kernel(
        "kernel void take(read_only image2d_t flat, write_only image3d_t solid, sampler_t how,"
        "                 image2d_depth_t depths) {}",
        "take", NULL);
    cl_mem image = make(CL_MEM_READ_ONLY, WORDS, FLAT(4, 4), NULL);
    cl_mem hidden = make(CL_MEM_WRITE_ONLY, WORDS, FLAT(4, 4), NULL);
    cl_mem buffer = harness_buffer(64, NULL);
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &image));
    CHECK_CODE(clSetKernelArg(kernel, 0, sizeof(cl_mem), &hidden), CL_INVALID_ARG_VALUE);
    CHECK_CODE(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
    CHECK_CODE(clSetKernelArg(kernel, 1, sizeof(cl_mem), &hidden), CL_INVALID_MEM_OBJECT);
    CHECK_CODE(clSetKernelArg(kernel, 2, sizeof(cl_mem), &image), CL_INVALID_SAMPLER);
    CHECK_CODE(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL), CL_INVALID_MEM_OBJECT);
    CHECK_CODE(clSetKernelArg(kernel, 2, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);
    CHECK_CODE(clSetKernelArg(kernel, 3, sizeof(cl_mem), &image), CL_INVALID_MEM_OBJECT);
    CHECK_CODE(clSetKernelArg(kernel, 2, sizeof(cl_uint), &image), CL_INVALID_ARG_SIZE);
    clReleaseMemObject(image);
    clReleaseMemObject(hidden);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

// The padding between rows is no part of the image, so it neither fails nor needs healing.
TEST(a_failure_covers_the_pixels_and_a_write_heals_them)
{
    cl_kernel kernel = harness_kernel(
        "kernel void paint(read_only image2d_t in, write_only image2d_t out, global uint *from)"
        "{ write_imageui(out, (int2)(0), read_imageui(in, (int2)(0)) + *from); }",
        "paint", NULL);
    cl_mem buffer = harness_buffer(96, NULL), none = NULL;
    cl_mem padded = make(0, WORDS, FLAT(4, 4, .image_row_pitch = 24, .mem_object = buffer), NULL);
    cl_mem input = make(CL_MEM_COPY_HOST_PTR, WORDS, FLAT(4, 4), counting(16));
    SET_ARGUMENT(kernel, 0, input);
    SET_ARGUMENT(kernel, 1, padded);
    SET_ARGUMENT(kernel, 2, none);
    cl_command_queue queue = harness_queue();
    CHECK_CL(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    uint32_t words[24];
    const size_t *zero = BOX(0, 0, 0), *all = BOX(4, 4, 1);
    CHECK_CODE(read_box(padded, zero, all, words), CL_OUT_OF_RESOURCES);
    CHECK_CL(read_box(input, zero, all, words));
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 16, 8, words, 0, NULL, NULL));

    CHECK_CL(clEnqueueFillImage(queue, padded, words, zero, BOX(2, 4, 1), 0, NULL, NULL));
    CHECK_CL(read_box(padded, zero, BOX(2, 4, 1), words));
    CHECK_CODE(read_box(padded, zero, BOX(3, 1, 1), words), CL_OUT_OF_RESOURCES);
    CHECK_CL(clEnqueueCopyImage(queue, input, padded, zero, zero, all, 0, NULL, NULL));
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
    CHECK_EQUAL(words[6], 4);
    clReleaseMemObject(buffer);
    clReleaseMemObject(padded);
    clReleaseMemObject(input);
    clReleaseKernel(kernel);
}

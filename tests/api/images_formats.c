// Kernels read and write every format that the device lists, against the specification's rules in
// plain C.
#include "tests/harness/harness.h"

#include <CL/cl_half.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 67, HEIGHT = 17, PIXELS = WIDTH * HEIGHT, MOST_FORMATS = 128 };

// Reads one pixel further than the image goes, so that the last column is the border.
static const char source[] =
    "kernel void convert(read_only image2d_t in, global TYPE *seen, write_only image2d_t out,\n"
    "                    global const TYPE *colours, global int2 *format)\n"
    "{\n"
    "    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    int index = at.y * get_image_width(in) + at.x;\n"
    "    seen[index] = READ(in, border, at + (int2)(1, 0));\n"
    "    WRITE(out, at, colours[index]);\n"
    "    if (index == 0)\n"
    "        *format = (int2)(get_image_channel_order(in), get_image_channel_data_type(out));\n"
    "}\n";

enum kind { UNORM, SNORM, REAL, SIGNED, UNSIGNED };

static const struct channel {
    cl_channel_type name;
    enum kind kind;
    size_t size;
} channels[] = {
    {CL_UNORM_INT8, UNORM, 1},        {CL_UNORM_INT16, UNORM, 2},
    {CL_SNORM_INT8, SNORM, 1},        {CL_SNORM_INT16, SNORM, 2},
    {CL_HALF_FLOAT, REAL, 2},         {CL_FLOAT, REAL, 4},
    {CL_SIGNED_INT8, SIGNED, 1},      {CL_SIGNED_INT16, SIGNED, 2},
    {CL_SIGNED_INT32, SIGNED, 4},     {CL_UNSIGNED_INT8, UNSIGNED, 1},
    {CL_UNSIGNED_INT16, UNSIGNED, 2}, {CL_UNSIGNED_INT32, UNSIGNED, 4},
};

static const struct order {
    cl_channel_order name;
    const char *stored; // the component in each channel
    const char *read;   // what each component is read as
} orders[] = {
    {CL_R, "r", "r001"},         {CL_A, "a", "000a"},       {CL_RG, "rg", "rg01"},
    {CL_RA, "ra", "r00a"},       {CL_RGBA, "rgba", "rgba"}, {CL_BGRA, "bgra", "rgba"},
    {CL_ARGB, "argb", "rgba"},   {CL_ABGR, "abgr", "rgba"}, {CL_INTENSITY, "r", "rrrr"},
    {CL_LUMINANCE, "r", "rrr1"}, {CL_DEPTH, "r", "r001"},   {CL_sRGBA, "rgba", "rgba"},
    {CL_sBGRA, "bgra", "rgba"},
};

union component {
    float real;
    int32_t integer;
    uint32_t bits;
};

struct trial {
    cl_image_format format;
    const struct order *order;
    const struct channel *channel;
    size_t pixel_size;
    unsigned char in[16 * PIXELS], out[16 * PIXELS];
    union component seen[PIXELS][4], colours[PIXELS][4];
};

static double greatest(const struct channel *channel)
{
    bool is_signed = channel->kind == SNORM || channel->kind == SIGNED;
    return ldexp(1, 8 * (int)channel->size - is_signed) - 1;
}

static double stored_number(const struct channel *channel, const unsigned char *bytes)
{
    union component raw = {.bits = 0};
    memcpy(&raw, bytes, channel->size);
    if (channel->kind == REAL)
        return channel->size == 2 ? cl_half_to_float((cl_half)raw.bits) : raw.real;
    return raw.bits > greatest(channel) ? raw.bits - 2 * (greatest(channel) + 1) : raw.bits;
}

static double colour_number(const struct channel *channel, union component value)
{
    if (channel->kind == SIGNED)
        return value.integer;
    return channel->kind == UNSIGNED ? (double)value.bits : value.real;
}

static bool is_curved(const struct trial *trial, char component)
{
    return component != 'a' && (trial->order->name == CL_sRGBA || trial->order->name == CL_sBGRA);
}

static bool agree(double found, double expected, double tolerance)
{
    return found == expected || (isnan(found) && isnan(expected)) ||
           fabs(found - expected) <= tolerance;
}

static bool is_read_right(const struct trial *trial, int pixel, int component)
{
    const struct channel *channel = trial->channel;
    char letter = trial->order->read[component];
    double found = colour_number(channel, trial->seen[pixel][component]);
    if (letter == '0' || letter == '1' || pixel % WIDTH == WIDTH - 1)
        return found == (letter == '1');
    size_t place = (size_t)(strchr(trial->order->stored, letter) - trial->order->stored);
    double value = stored_number(channel, trial->in + (size_t)(pixel + 1) * trial->pixel_size +
                                              place * channel->size);
    if (channel->kind != UNORM && channel->kind != SNORM)
        return agree(found, value, 0);
    value = fmax(value / greatest(channel), -1);
    if (fabs(value) == 1 || !is_curved(trial, letter))
        return agree(found, value, fabs(value) == 1 ? 0 : fabs(value) * 0x1p-23);
    value = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    return agree(found, value, value * 1e-4);
}

static bool is_written_right(const struct trial *trial, int pixel, size_t place)
{
    const struct channel *channel = trial->channel;
    static const char components[] = "rgba";
    char letter = trial->order->stored[place];
    double value =
        colour_number(channel, trial->colours[pixel][strchr(components, letter) - components]);
    double found = stored_number(channel, trial->out + (size_t)pixel * trial->pixel_size +
                                              place * channel->size);
    if (channel->kind == REAL && channel->size == 2)
        value = cl_half_to_float(cl_half_from_float((float)value, CL_HALF_RTE));
    if (channel->kind == REAL)
        return agree(found, value, 0);
    if (is_curved(trial, letter))
        value = value < 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055;
    if (channel->kind == UNORM || channel->kind == SNORM)
        value = isnan(value) ? 0 : value * greatest(channel);
    double least = channel->kind == SNORM || channel->kind == SIGNED ? -greatest(channel) - 1 : 0;
    return agree(found, fmin(fmax(value, least), greatest(channel)), 0.51);
}

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static void prepare(struct trial *trial, cl_image_format format)
{
    static const float edges[] = {0, -0.0F, 1, -1, NAN, INFINITY, -INFINITY, 1e30F, 1e-7F, 65520};
    *trial = (struct trial){.format = format, .order = orders, .channel = channels};
    while (trial->order->name != format.image_channel_order)
        trial->order++;
    while (trial->channel->name != format.image_channel_data_type)
        trial->channel++;
    trial->pixel_size = trial->channel->size * strlen(trial->order->stored);
    for (size_t i = 0; i < sizeof trial->in; i++)
        trial->in[i] = i < 64 ? UINT8_MAX : (unsigned char)next_random();
    for (size_t i = 0; i < 4UL * PIXELS; i++) {
        union component *value = &trial->colours[i / 4][i % 4];
        value->integer = (int32_t)next_random() / (1 << next_random() % 31);
        if (trial->channel->kind < SIGNED)
            value->real = i % 7 ? (float)next_random() * 0x1.2p-31F - 1.1F
                                : edges[next_random() % COUNT_OF(edges)];
    }
}

static void run(struct trial *trial, cl_kernel kernel)
{
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, WIDTH, .image_height = HEIGHT};
    cl_context context = harness_context();
    cl_mem arguments[] = {
        clCreateImage(context, CL_MEM_USE_HOST_PTR, &trial->format, &description, trial->in, NULL),
        harness_buffer(sizeof trial->seen, NULL),
        clCreateImage(context, CL_MEM_USE_HOST_PTR, &trial->format, &description, trial->out, NULL),
        harness_buffer(sizeof trial->colours, trial->colours),
        harness_buffer(sizeof trial->format, NULL),
    };
    for (cl_uint i = 0; i < COUNT_OF(arguments); i++)
        SET_ARGUMENT(kernel, i, arguments[i]);
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 2, NULL, (size_t[]){WIDTH, HEIGHT},
                                    NULL, 0, NULL, NULL));
    cl_image_format reported;
    harness_read(arguments[1], sizeof trial->seen, trial->seen);
    harness_read(arguments[4], sizeof reported, &reported);
    CHECK(!memcmp(&reported, &trial->format, sizeof reported));
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        clReleaseMemObject(arguments[i]);
}

static void judge(const struct trial *trial)
{
    int bad_reads = 0, bad_writes = 0;
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        for (int component = 0; component < 4; component++)
            bad_reads += !is_read_right(trial, pixel, component);
        for (size_t place = 0; trial->order->stored[place]; place++)
            bad_writes += !is_written_right(trial, pixel, place);
    }
    CHECK_THAT(!bad_reads && !bad_writes, "order %#x, type %#x: %d bad reads and %d bad writes",
               trial->order->name, trial->channel->name, bad_reads, bad_writes);
}

// One vector's worth of work-items compiles fastest. Each `number` gives a program of its own.
static cl_kernel build(enum kind kind, cl_uint number)
{
    const char *type = kind == SIGNED ? "int" : kind == UNSIGNED ? "uint" : "float";
    const char *suffix = kind == SIGNED ? "i" : kind == UNSIGNED ? "ui" : "f";
    char options[128];
    (void)snprintf(options, sizeof options,
                   "-weft-width=8 -DN=%u -DTYPE=%s4 -DREAD=read_image%s -DWRITE=write_image%s",
                   number, type, suffix, suffix);
    return harness_kernel(source, "convert", options);
}

// A kernel that meets many formats ends up with code that serves them all.
static void check_formats(bool keeps_kernels)
{
    cl_image_format formats[MOST_FORMATS];
    cl_uint count = 0;
    CHECK_CL(clGetSupportedImageFormats(harness_context(), CL_MEM_KERNEL_READ_AND_WRITE,
                                        CL_MEM_OBJECT_IMAGE2D, MOST_FORMATS, formats, &count));
    CHECK_EQUAL(count, 88);
    static struct trial trial;
    cl_kernel kernels[UNSIGNED + 1] = {NULL};
    for (cl_uint i = 0; i < count; i++) {
        prepare(&trial, formats[i]);
        enum kind kind = trial.channel->kind < REAL ? REAL : trial.channel->kind;
        cl_kernel kernel = kernels[kind] ? kernels[kind] : build(kind, keeps_kernels ? count : i);
        run(&trial, kernel);
        judge(&trial);
        if (keeps_kernels)
            kernels[kind] = kernel;
        else
            clReleaseKernel(kernel);
    }
    for (int kind = REAL; keeps_kernels && kind <= UNSIGNED; kind++)
        clReleaseKernel(kernels[kind]);
}

TEST(each_format_in_its_own_kernel)
{
    check_formats(false);
}

TEST(all_formats_through_one_kernel)
{
    check_formats(true);
}

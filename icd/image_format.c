#include "icd/image_format.h"

#include "icd/mem.h"

// The kinds and sizes of channel type, as bits of a set.
#define TYPE(type) (1U << ((type) - CL_SNORM_INT8))
#define BYTES                                                                                      \
    (TYPE(CL_SNORM_INT8) | TYPE(CL_UNORM_INT8) | TYPE(CL_SIGNED_INT8) | TYPE(CL_UNSIGNED_INT8))
#define REALS                                                                                      \
    (TYPE(CL_SNORM_INT8) | TYPE(CL_SNORM_INT16) | TYPE(CL_UNORM_INT8) | TYPE(CL_UNORM_INT16) |     \
     TYPE(CL_HALF_FLOAT) | TYPE(CL_FLOAT))
#define PLAIN                                                                                      \
    (REALS | BYTES | TYPE(CL_SIGNED_INT16) | TYPE(CL_SIGNED_INT32) | TYPE(CL_UNSIGNED_INT16) |     \
     TYPE(CL_UNSIGNED_INT32))
#define PACKED_RGB (TYPE(CL_UNORM_SHORT_565) | TYPE(CL_UNORM_SHORT_555) | TYPE(CL_UNORM_INT_101010))

enum { ZERO = WEFT_SOURCE_ZERO, ONE = WEFT_SOURCE_ONE };

static const struct order {
    cl_channel_order name;
    unsigned types;
    unsigned count_shift; // log2 of the number of channels
    unsigned sources[4];  // of red, green, blue and alpha
} orders[] = {
    {CL_R, PLAIN, 0, {0, ZERO, ZERO, ONE}},
    {CL_A, PLAIN, 0, {ZERO, ZERO, ZERO, 0}},
    {CL_RG, PLAIN, 1, {0, 1, ZERO, ONE}},
    {CL_RA, PLAIN, 1, {0, ZERO, ZERO, 1}},
    {CL_RGBA, PLAIN, 2, {0, 1, 2, 3}},
    {CL_BGRA, BYTES, 2, {2, 1, 0, 3}},
    {CL_ARGB, BYTES, 2, {1, 2, 3, 0}},
    {CL_ABGR, BYTES, 2, {3, 2, 1, 0}},
    {CL_INTENSITY, REALS, 0, {0, 0, 0, 0}},
    {CL_LUMINANCE, REALS, 0, {0, 0, 0, ONE}},
    {CL_DEPTH, TYPE(CL_UNORM_INT16) | TYPE(CL_FLOAT), 0, {0, ZERO, ZERO, ONE}},
    {CL_sRGBA, TYPE(CL_UNORM_INT8), 2, {0, 1, 2, 3}},
    {CL_sBGRA, TYPE(CL_UNORM_INT8), 2, {2, 1, 0, 3}},
};

static const struct channel {
    cl_channel_type name;
    enum weft_channel_kind kind;
    unsigned size_shift;
} channels[] = {
    {CL_UNORM_INT8, WEFT_CHANNEL_UNORM, 0},        {CL_UNORM_INT16, WEFT_CHANNEL_UNORM, 1},
    {CL_SNORM_INT8, WEFT_CHANNEL_SNORM, 0},        {CL_SNORM_INT16, WEFT_CHANNEL_SNORM, 1},
    {CL_SIGNED_INT8, WEFT_CHANNEL_SIGNED, 0},      {CL_SIGNED_INT16, WEFT_CHANNEL_SIGNED, 1},
    {CL_SIGNED_INT32, WEFT_CHANNEL_SIGNED, 2},     {CL_UNSIGNED_INT8, WEFT_CHANNEL_UNSIGNED, 0},
    {CL_UNSIGNED_INT16, WEFT_CHANNEL_UNSIGNED, 1}, {CL_UNSIGNED_INT32, WEFT_CHANNEL_UNSIGNED, 2},
    {CL_HALF_FLOAT, WEFT_CHANNEL_REAL, 1},         {CL_FLOAT, WEFT_CHANNEL_REAL, 2},
};

#define ORDER_COUNT (sizeof orders / sizeof orders[0])
#define CHANNEL_COUNT (sizeof channels / sizeof channels[0])

static bool is_supported(const struct order *order, const struct channel *channel,
                         cl_mem_object_type type)
{
    bool is_flat = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    return (order->types & TYPE(channel->name)) && (order->name != CL_DEPTH || is_flat);
}

// Whether OpenCL defines the format at all.
static bool is_defined(cl_channel_order order, cl_channel_type type)
{
    if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2)
        return false;
    if (TYPE(type) & PACKED_RGB)
        return order == CL_RGB || order == CL_RGBx;
    return type != CL_UNORM_INT_101010_2 || order == CL_RGBA;
}

static unsigned pack(const struct order *order, const struct channel *channel)
{
    bool is_srgb = order->name == CL_sRGBA || order->name == CL_sBGRA;
    unsigned sources = 0;
    for (unsigned i = 0; i < 4; i++)
        sources |= order->sources[i] << (3 * i);
    return weft_format_put(WEFT_FORMAT_ORDER, order->name - CL_R) |
           weft_format_put(WEFT_FORMAT_TYPE, channel->name - CL_SNORM_INT8) |
           weft_format_put(WEFT_FORMAT_KIND, is_srgb ? WEFT_CHANNEL_SRGB : channel->kind) |
           weft_format_put(WEFT_FORMAT_CHANNEL_SHIFT, channel->size_shift) |
           weft_format_put(WEFT_FORMAT_PIXEL_SHIFT, channel->size_shift + order->count_shift) |
           weft_format_put(WEFT_FORMAT_SOURCES, sources);
}

cl_int image_format_pack(const cl_image_format *format, cl_mem_object_type type, unsigned *packed)
{
    if (!format)
        return icd_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
    cl_channel_order order = format->image_channel_order;
    cl_channel_type channel = format->image_channel_data_type;
    if (!is_defined(order, channel))
        return icd_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                         "channel order %#x with channel type %#x is no image format", order,
                         channel);
    for (size_t i = 0; i < ORDER_COUNT; i++) {
        for (size_t j = 0; orders[i].name == order && j < CHANNEL_COUNT; j++) {
            if (channels[j].name == channel && is_supported(&orders[i], &channels[j], type)) {
                *packed = pack(&orders[i], &channels[j]);
                return CL_SUCCESS;
            }
        }
    }
    return icd_error(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                     "images of type %#x cannot have channel order %#x with channel type %#x", type,
                     order, channel);
}

static cl_channel_order linear_order(cl_channel_order order)
{
    return order == CL_sRGBA ? CL_RGBA : order == CL_sBGRA ? CL_BGRA : order;
}

bool image_format_can_view(const cl_image_format *view, const cl_image_format *original)
{
    cl_channel_order from = original->image_channel_order;
    cl_channel_order to = view->image_channel_order;
    return view->image_channel_data_type == original->image_channel_data_type &&
           (linear_order(to) == linear_order(from) || (to == CL_DEPTH && from == CL_R));
}

// Kernels can read and write every format, so the flags select nothing.
cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *image_formats, cl_uint *num_image_formats)
{
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (code == CL_SUCCESS)
        code = mem_check_combination(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE);
    if (code != CL_SUCCESS)
        return code;
    if (!image_is_type(image_type))
        return icd_error(CL_INVALID_VALUE, "%#x is no type of image", image_type);
    if (image_formats && !num_entries)
        return icd_error(CL_INVALID_VALUE, "num_entries is 0, and image_formats is not NULL");
    cl_uint count = 0;
    for (size_t i = 0; i < ORDER_COUNT; i++) {
        for (size_t j = 0; j < CHANNEL_COUNT; j++) {
            if (!is_supported(&orders[i], &channels[j], image_type))
                continue;
            if (image_formats && count < num_entries)
                image_formats[count] = (cl_image_format){orders[i].name, channels[j].name};
            count++;
        }
    }
    if (num_image_formats)
        *num_image_formats = count;
    return CL_SUCCESS;
}

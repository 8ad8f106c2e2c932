// An image, as a kernel's argument. The driver and the built-in library both include this file, so
// it is C and OpenCL C at once.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef global char *weft_image_address;
#else
typedef char *weft_image_address;
#endif

// Every image has three axes, each at least 1 long. An array's layers lie along the third.
struct weft_image_argument {
    weft_image_address address;
    unsigned long size; // in bytes, as are the pitches
    unsigned long row_pitch;
    unsigned long slice_pitch;
    int width;
    int height;
    int depth;
    unsigned format; // the fields below; kernels are specialised on it
};

// What a stored channel means.
enum weft_channel_kind {
    WEFT_CHANNEL_UNORM,
    WEFT_CHANNEL_SNORM,
    WEFT_CHANNEL_UNSIGNED,
    WEFT_CHANNEL_SIGNED,
    WEFT_CHANNEL_REAL,
    WEFT_CHANNEL_SRGB, // but for alpha, which is WEFT_CHANNEL_UNORM
};

// A colour's component comes from one of the stored channels 0 to 3, or else is one of these.
enum weft_component_source { WEFT_SOURCE_ZERO = 4, WEFT_SOURCE_ONE };

// Each field of a format: the bit at which it starts, times 32, plus its length.
enum weft_format_field {
    WEFT_FORMAT_ORDER = 0 * 32 + 5,          // counted from CL_R
    WEFT_FORMAT_TYPE = 5 * 32 + 5,           // counted from CL_SNORM_INT8
    WEFT_FORMAT_KIND = 10 * 32 + 3,          // enum weft_channel_kind
    WEFT_FORMAT_CHANNEL_SHIFT = 13 * 32 + 2, // log2 of a channel's bytes
    WEFT_FORMAT_PIXEL_SHIFT = 15 * 32 + 3,   // log2 of a pixel's bytes
    WEFT_FORMAT_IS_HUGE = 18 * 32 + 1,       // an offset into the image may not fit an int
    WEFT_FORMAT_SOURCES = 19 * 32 + 12,      // 3 bits each for red, green, blue and alpha
};

static inline unsigned weft_format_get(unsigned format, enum weft_format_field field)
{
    return format >> (field / 32) & ((1U << (field % 32)) - 1);
}

static inline unsigned weft_format_put(enum weft_format_field field, unsigned value)
{
    return value << (field / 32);
}

static inline unsigned weft_format_source(unsigned format, unsigned component)
{
    return weft_format_get(format, WEFT_FORMAT_SOURCES) >> (3 * component) & 7;
}

// A sampler is the sum of OpenCL C's CLK_* values.
enum weft_sampler_bits {
    WEFT_SAMPLER_NORMALISED = 0x01,
    WEFT_SAMPLER_ADDRESSING = 0x0e, // twice the mode's distance from CL_ADDRESS_NONE
    WEFT_SAMPLER_NEAREST = 0x10,
    WEFT_SAMPLER_LINEAR = 0x20,
};

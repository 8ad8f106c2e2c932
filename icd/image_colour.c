// A fill's colour becomes a pixel by the rules of write_image, whatever the host's rounding mode.
#include "icd/image_format.h"

#include <CL/cl_half.h>
#include <string.h>

union component {
    float real;
    int32_t integer;
    uint32_t bits;
};

static double bound(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

// A NaN gives 0, and a tie the even number.
static int32_t round_within(float value, double low, double high)
{
    double bounded = __builtin_isnan(value) ? 0 : bound(value, low, high);
    double size = __builtin_fabs(bounded);
    int32_t whole = (int32_t)size;
    whole += size - whole > 0.5 || (size - whole == 0.5 && whole % 2);
    return bounded < 0 ? -whole : whole;
}

static double power(double base, int exponent)
{
    double product = 1;
    for (int i = 0; i < exponent; i++)
        product *= base;
    return product;
}

// Counts the midpoints between codes that lie below the value. The curve's exponent is 12/5, so
// this needs no maths library.
static uint32_t to_srgb(float value)
{
    if (!(value >= 0.0031308F))
        return (uint32_t)round_within(value * 12.92F * UINT8_MAX, 0, UINT8_MAX);
    uint32_t code = 0;
    while (code < UINT8_MAX &&
           power(((code + 0.5) / UINT8_MAX + 0.055) / 1.055, 12) <= power(value, 5))
        code++;
    return code;
}

static uint32_t encode(enum weft_channel_kind kind, size_t size, union component value)
{
    double mask = UINT32_MAX >> (32 - 8 * size);
    double greatest = (mask - 1) / 2;
    switch (kind) {
    case WEFT_CHANNEL_UNORM:
        return (uint32_t)round_within(value.real * (float)mask, 0, mask);
    case WEFT_CHANNEL_SNORM:
        return (uint32_t)round_within(value.real * (float)greatest, -greatest - 1, greatest);
    case WEFT_CHANNEL_UNSIGNED:
        return (uint32_t)bound(value.bits, 0, mask);
    case WEFT_CHANNEL_SIGNED:
        return (uint32_t)(int32_t)bound(value.integer, -greatest - 1, greatest);
    case WEFT_CHANNEL_SRGB:
        return to_srgb(value.real);
    default:
        return size == sizeof(cl_half) ? cl_half_from_float(value.real, CL_HALF_RTE) : value.bits;
    }
}

void image_format_encode(unsigned packed, const void *colour, char pixel[IMAGE_LARGEST_PIXEL])
{
    enum weft_channel_kind kind = weft_format_get(packed, WEFT_FORMAT_KIND);
    size_t size = (size_t)1 << weft_format_get(packed, WEFT_FORMAT_CHANNEL_SHIFT);
    // Backwards, so that red wins a channel that several components share. A depth is one number,
    // and only the components that are stored are read.
    for (unsigned i = 4; i--;) {
        unsigned channel = weft_format_source(packed, i);
        if (channel >= WEFT_SOURCE_ZERO)
            continue;
        union component value;
        memcpy(&value, (const char *)colour + i * sizeof value, sizeof value);
        bool is_linear_alpha = i == 3 && kind == WEFT_CHANNEL_SRGB;
        uint32_t bits = encode(is_linear_alpha ? WEFT_CHANNEL_UNORM : kind, size, value);
        memcpy(pixel + channel * size, &bits, size);
    }
}

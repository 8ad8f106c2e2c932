// Loads and stores of one pixel, in any format. A pixel moves whole, and its address is linear in
// x, so that neighbouring work-items share one vector access.
#include "compiler/builtins/library/image.h"

// The application's own memory may hold an image at any address.
typedef ushort __attribute__((aligned(1))) loose_ushort;
typedef uint __attribute__((aligned(1))) loose_uint;
typedef uint2 __attribute__((aligned(1))) loose_uint2;
typedef uint4 __attribute__((aligned(1))) loose_uint4;

#define FIELD(name) weft_format_get(format, WEFT_FORMAT_##name)

// Adding it leaves a small float's nearest integer in the low bits.
#define ROUNDER 0x1.8p23f

// Offsets of 32 bits halve the cost of a gather.
HELPER global char *locate(uint format, PIXELS_PARAMETERS, int x, int y, int z)
{
    int pixel_size = 1 << FIELD(PIXEL_SHIFT);
    if (FIELD(IS_HUGE))
        return address + z * slice_pitch + y * row_pitch + (long)x * pixel_size;
    return address + (z * (int)slice_pitch + y * (int)row_pitch + x * pixel_size);
}

HELPER uint channel_bits(uint format)
{
    return 8 << FIELD(CHANNEL_SHIFT);
}

// A channel with all its bits set.
HELPER uint channel_mask(uint format)
{
    return UINT_MAX >> (32 - channel_bits(format));
}

// ---- Loading

HELPER uint4 load_words(uint format, const global char *pixel)
{
    switch (FIELD(PIXEL_SHIFT)) {
    case 0:
        return (uint4)(*(const global uchar *)pixel, 0, 0, 0);
    case 1:
        return (uint4)(*(const global loose_ushort *)pixel, 0, 0, 0);
    case 2:
        return (uint4)(*(const global loose_uint *)pixel, 0, 0, 0);
    case 3:
        return (uint4)(*(const global loose_uint2 *)pixel, 0, 0);
    default:
        return *(const global loose_uint4 *)pixel;
    }
}

HELPER uint4 unpack(uint format, uint4 words)
{
    switch (FIELD(CHANNEL_SHIFT)) {
    case 0:
        return words.xxxx >> (uint4)(0, 8, 16, 24) & UCHAR_MAX;
    case 1:
        return words.xxyy >> (uint4)(0, 16, 0, 16) & USHRT_MAX;
    default:
        return words;
    }
}

HELPER int4 extend_sign(uint format, uint4 channels)
{
    uint spare = 32 - channel_bits(format);
    return as_int4(channels << spare) >> spare;
}

// The reciprocals are such that the greatest value gives exactly 1.
HELPER float4 from_unorm(uint format, uint4 channels)
{
    return convert_float4(as_int4(channels)) * (1.0f / channel_mask(format));
}

HELPER float4 from_snorm(uint format, uint4 channels)
{
    int greatest = channel_mask(format) >> 1;
    return convert_float4(max(extend_sign(format, channels), -greatest)) * (1.0f / greatest);
}

HELPER float4 from_srgb(float4 value)
{
    float3 curve = native_exp2(2.4f * native_log2(mad(value.xyz - 1, 1 / 1.055f, 1)));
    return (float4)(value.xyz <= 0.04045f ? value.xyz * (1 / 12.92f) : curve, value.w);
}

HELPER uint4 decode(uint format, uint4 channels)
{
    switch (FIELD(KIND)) {
    case WEFT_CHANNEL_UNORM:
        return as_uint4(from_unorm(format, channels));
    case WEFT_CHANNEL_SNORM:
        return as_uint4(from_snorm(format, channels));
    case WEFT_CHANNEL_SRGB:
        return as_uint4(from_srgb(from_unorm(format, channels)));
    case WEFT_CHANNEL_SIGNED:
        return as_uint4(extend_sign(format, channels));
    case WEFT_CHANNEL_REAL:
        if (channel_bits(format) == 16)
            return as_uint4(convert_float4(as_half4(convert_ushort4(channels))));
        return channels;
    default:
        return channels;
    }
}

HELPER uint component_of(uint format, uint4 channels, uint component)
{
    uint source = weft_format_source(format, component);
    bool is_integer = FIELD(KIND) == WEFT_CHANNEL_UNSIGNED || FIELD(KIND) == WEFT_CHANNEL_SIGNED;
    uint one = is_integer ? 1 : as_uint(1.0f);
    return source < WEFT_SOURCE_ZERO ? channels[source % 4] : source == WEFT_SOURCE_ONE ? one : 0;
}

// In every format the border's colour is that of a pixel whose bits are all 0.
uint4 specialised_load(uint format, PIXELS_PARAMETERS, int x, int y, int z, bool is_border)
{
    uint4 words = load_words(format, locate(format, PIXELS, x, y, z));
    uint4 channels = decode(format, unpack(format, is_border ? 0 : words));
    return (uint4)(component_of(format, channels, 0), component_of(format, channels, 1),
                   component_of(format, channels, 2), component_of(format, channels, 3));
}

// ---- Storing

HELPER uint channel_of(uint format, uint4 colour, uint channel)
{
    return weft_format_source(format, 0) == channel   ? colour.x
           : weft_format_source(format, 1) == channel ? colour.y
           : weft_format_source(format, 2) == channel ? colour.z
                                                      : colour.w;
}

// A NaN gives `low`.
HELPER float4 bound(float4 value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

HELPER uint4 to_unorm(uint format, float4 value)
{
    return as_uint4(bound(value, 0, 1) * (float)channel_mask(format) + ROUNDER);
}

HELPER uint4 to_snorm(uint format, float4 value)
{
    float greatest = channel_mask(format) >> 1;
    float4 scaled = value == value ? value * greatest : 0;
    return as_uint4(bound(scaled, -greatest - 1, greatest) + ROUNDER);
}

HELPER float4 to_srgb(float4 value)
{
    value = bound(value, 0, 1);
    float3 curve = mad(native_exp2(native_log2(value.xyz) * (1 / 2.4f)), 1.055f, -0.055f);
    return (float4)(value.xyz < 0.0031308f ? value.xyz * 12.92f : curve, value.w);
}

// The bits above a channel's own are left over.
HELPER uint4 encode(uint format, uint4 channels)
{
    int greatest = channel_mask(format) >> 1;
    switch (FIELD(KIND)) {
    case WEFT_CHANNEL_UNORM:
        return to_unorm(format, as_float4(channels));
    case WEFT_CHANNEL_SNORM:
        return to_snorm(format, as_float4(channels));
    case WEFT_CHANNEL_SRGB:
        return to_unorm(format, to_srgb(as_float4(channels)));
    case WEFT_CHANNEL_UNSIGNED:
        return min(channels, channel_mask(format));
    case WEFT_CHANNEL_SIGNED:
        return as_uint4(clamp(as_int4(channels), -greatest - 1, greatest));
    default:
        if (channel_bits(format) == 16)
            return convert_uint4(as_ushort4(convert_half4(as_float4(channels))));
        return channels;
    }
}

HELPER uint4 pack(uint format, uint4 channels)
{
    uint4 low = channels & channel_mask(format);
    switch (FIELD(CHANNEL_SHIFT)) {
    case 0:
        return (uint4)(low.x | low.y << 8 | low.z << 16 | low.w << 24, 0, 0, 0);
    case 1:
        return (uint4)(low.x | low.y << 16, low.z | low.w << 16, 0, 0);
    default:
        return channels;
    }
}

HELPER void store_words(uint format, global char *pixel, uint4 words)
{
    switch (FIELD(PIXEL_SHIFT)) {
    case 0:
        *(global uchar *)pixel = (uchar)words.x;
        break;
    case 1:
        *(global loose_ushort *)pixel = (ushort)words.x;
        break;
    case 2:
        *(global loose_uint *)pixel = words.x;
        break;
    case 3:
        *(global loose_uint2 *)pixel = words.xy;
        break;
    default:
        *(global loose_uint4 *)pixel = words;
    }
}

void specialised_store(uint format, PIXELS_PARAMETERS, int x, int y, int z, uint4 colour)
{
    uint4 channels = (uint4)(channel_of(format, colour, 0), channel_of(format, colour, 1),
                             channel_of(format, colour, 2), channel_of(format, colour, 3));
    store_words(format, locate(format, PIXELS, x, y, z), pack(format, encode(format, channels)));
}

// Reads at floating-point coordinates: every addressing mode and filter.
#include "compiler/builtins/library/image.h"

// A pixel's place along one axis, and its share of a linear filter's result.
struct tap {
    int index;
    bool is_border;
    float weight;
};

struct taps {
    struct tap low, high;
};

// A position's pixel, and how far into it. passes/coordinates.c knows these two by name.
SPECIALISED int specialised_index(float position)
{
    return to_index(floor(position));
}

SPECIALISED float specialised_fraction(float position)
{
    return position - floor(position);
}

HELPER uint addressing(uint sampler)
{
    return sampler & WEFT_SAMPLER_ADDRESSING;
}

HELPER float to_pixels(uint sampler, float coordinate, int size)
{
    if (addressing(sampler) == CLK_ADDRESS_REPEAT)
        coordinate -= floor(coordinate);
    else if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        coordinate = fabs(coordinate - 2 * rint(0.5f * coordinate));
    return sampler & WEFT_SAMPLER_NORMALISED ? coordinate * size : coordinate;
}

HELPER struct tap place(uint sampler, int index, int size, float weight)
{
    if (addressing(sampler) == CLK_ADDRESS_REPEAT)
        return (struct tap){index >= size ? 0 : confine(index, size), false, weight};
    if (has_border(sampler))
        return (struct tap){confine(index, size), is_outside(index, size), weight};
    return (struct tap){clamp_to_edge(index, size), false, weight};
}

HELPER struct tap nearest_tap(uint sampler, float coordinate, int size)
{
    return place(sampler, specialised_index(to_pixels(sampler, coordinate, size)), size, 1);
}

HELPER struct taps linear_taps(uint sampler, float coordinate, int size)
{
    float position = to_pixels(sampler, coordinate, size) - 0.5f;
    float fraction = specialised_fraction(position);
    int index = specialised_index(position);
    return (struct taps){place(sampler, index, size, 1 - fraction),
                         place(sampler, index + 1, size, fraction)};
}

// For an axis that is not sampled.
HELPER struct tap fixed_tap(int index)
{
    return (struct tap){index, false, 1};
}

HELPER uint4 load_at(uint format, PIXELS_PARAMETERS, struct tap x, struct tap y, struct tap z)
{
    return specialised_load(format, PIXELS, x.index, y.index, z.index,
                            x.is_border || y.is_border || z.is_border);
}

HELPER float4 blend(struct taps taps, float4 low, float4 high)
{
    return mad(high, taps.high.weight, low * taps.low.weight);
}

HELPER float4 filter_row(uint format, PIXELS_PARAMETERS, struct taps x, struct tap y, struct tap z)
{
    return blend(x, as_float4(load_at(format, PIXELS, x.low, y, z)),
                 as_float4(load_at(format, PIXELS, x.high, y, z)));
}

HELPER float4 filter_slice(uint format, PIXELS_PARAMETERS, struct taps x, struct taps y,
                           struct tap z)
{
    return blend(y, filter_row(format, PIXELS, x, y.low, z),
                 filter_row(format, PIXELS, x, y.high, z));
}

// Weights may not sum to exactly 1, and a component that is not stored must stay what it is.
HELPER uint4 keep_opaque(uint format, float4 colour)
{
    colour.w = weft_format_source(format, 3) == WEFT_SOURCE_ONE ? 1 : colour.w;
    return as_uint4(colour);
}

uint4 specialised_sample(uint sampler, uint format, PIXELS_PARAMETERS, int width, int height,
                         int depth, float u, float v, float w, int dimensions, int layer)
{
    if (!(sampler & WEFT_SAMPLER_LINEAR)) {
        return load_at(format, PIXELS, nearest_tap(sampler, u, width),
                       dimensions > 1 ? nearest_tap(sampler, v, height) : fixed_tap(0),
                       dimensions > 2 ? nearest_tap(sampler, w, depth) : fixed_tap(layer));
    }
    struct taps x = linear_taps(sampler, u, width);
    if (dimensions == 1)
        return keep_opaque(format, filter_row(format, PIXELS, x, fixed_tap(0), fixed_tap(layer)));
    struct taps y = linear_taps(sampler, v, height);
    if (dimensions == 2)
        return keep_opaque(format, filter_slice(format, PIXELS, x, y, fixed_tap(layer)));
    struct taps z = linear_taps(sampler, w, depth);
    return keep_opaque(format, blend(z, filter_slice(format, PIXELS, x, y, z.low),
                                     filter_slice(format, PIXELS, x, y, z.high)));
}

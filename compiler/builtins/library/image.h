// What the files of image functions share. docs/images.md says how they fit together.
#pragma once

#include "compiler/abi/image.h"
#include "compiler/builtins/library/library.h"

// Where an image's pixels lie. The three functions below take these and not the image itself, so
// that its description stays in registers.
#define PIXELS_PARAMETERS global char *address, ulong row_pitch, ulong slice_pitch
#define PIXELS address, row_pitch, slice_pitch

// A colour is passed as bits, which are floats unless the format holds plain integers.

// The pixel must exist. `is_border` asks for the border's colour in place of its own.
SPECIALISED uint4 specialised_load(uint format, PIXELS_PARAMETERS, int x, int y, int z,
                                   bool is_border);

// The pixel must exist.
SPECIALISED void specialised_store(uint format, PIXELS_PARAMETERS, int x, int y, int z,
                                   uint4 colour);

// Samples along the first `dimensions` axes. With fewer than three, it samples in slice `layer`.
SPECIALISED uint4 specialised_sample(uint sampler, uint format, PIXELS_PARAMETERS, int width,
                                     int height, int depth, float u, float v, float w,
                                     int dimensions, int layer);

HELPER bool is_outside(int index, int size)
{
    return (uint)index >= (uint)size;
}

// Some index within the axis, for one that is either within it or of no account.
HELPER int confine(int index, int size)
{
    return min((uint)index, (uint)size - 1);
}

HELPER int clamp_to_edge(int index, int size)
{
    return min(max(index, 0), size - 1);
}

HELPER bool has_border(uint sampler)
{
    return (sampler & WEFT_SAMPLER_ADDRESSING) == CLK_ADDRESS_CLAMP;
}

// For any whole number, so that a float far outside an image converts with a defined result.
HELPER int to_index(float whole)
{
    whole = whole > -2 ? whole : -2;
    return (int)(whole < 0x1p30f ? whole : 0x1p30f);
}

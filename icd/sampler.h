#pragma once

#include "icd/context.h"

#define SAMPLER_PROPERTY_COUNT 3

struct _cl_sampler {
    struct icd_object object;
    cl_context context;
    cl_bool is_normalised;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    cl_sampler_properties properties[2 * SAMPLER_PROPERTY_COUNT + 1]; // as given
    size_t properties_size;                                           // in bytes
};

// Its value in a kernel.
uint32_t sampler_bits(cl_sampler sampler);

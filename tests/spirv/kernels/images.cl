#include "results.h"

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
constant sampler_t edged = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void test(global const uint *in, global uint *out, read_only image2d_t picture,
                 read_only image3d_t volume, read_write image2d_array_t layers)
{
    int slot = 0;
    int4 place = (int4)(get_global_id(0) % 8, get_global_id(0) / 8, WORD(0) >> 31, 0);
    PUT_REALS(read_imagef(picture, smooth, (float2)(WORD(0), WORD(1)) / 1e9f));
    PUT_REALS(read_imagef(picture, place.xy));
    PUT(read_imagei(volume, edged, (float4)(place.x - 1, place.y, place.z, 0)).y);
    PUT(read_imageui(layers, place).z);
    write_imageui(layers, place, (uint4)(WORD(0) >> 15));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    PUT(read_imageui(layers, place).z);
    PUT(get_image_width(picture) + 100 * get_image_depth(volume));
    PUT(get_image_dim(picture).y + 100 * get_image_array_size(layers));
    PUT(get_image_channel_order(picture));
    // Clang 22 does not add CLK_SNORM_INT8 to the number that SPIR-V gives.
    PUT(get_image_channel_data_type(volume) % 16);
}

// Once the formats are known, clamped and bordered reads are no gathers, even through a helper and
// at coordinates that were made floats. The word is that of CL_RGBA with CL_UNORM_INT8.
//! weftc --report --width 4 --known in+44=0x34410045 --known out+44=0x34410045
//! has 4 lanes along dimension 0
//! lacks gather
//! lacks lane by lane
// With no format, every read calls one function.
//! weftc --ir=image-formats
//! has @weft.specialised_load(
//! lacks @weft.specialised_sample(
const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

float4 beside(image2d_t image, int2 at, int step)
{
    return read_imagef(image, border, at + (int2)(step, 0));
}

kernel void smooth(image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 between = read_imagef(in, edge, convert_float2(at) + 1);
    write_imagef(out, at, beside(in, at, -1) + beside(in, at, 1) - between);
}

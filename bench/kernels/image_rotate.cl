const sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void image_rotate(__read_only image2d_t in, __write_only image2d_t out, float cosine,
                           float sine)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = 0.5f * convert_float2(get_image_dim(in));
    float2 d = convert_float2(at) + 0.5f - centre;
    float2 from = centre + (float2)(cosine * d.x - sine * d.y, sine * d.x + cosine * d.y);
    write_imagef(out, at, read_imagef(in, smooth, from));
}

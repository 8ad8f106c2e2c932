__kernel void image_sharpen(read_only image2d_t in, write_only image2d_t out)
{
    const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int x = get_global_id(0), y = get_global_id(1);
    float4 around = read_imagef(in, edge, (int2)(x - 1, y)) + read_imagef(in, edge, (int2)(x + 1, y)) +
                    read_imagef(in, edge, (int2)(x, y - 1)) + read_imagef(in, edge, (int2)(x, y + 1));
    write_imagef(out, (int2)(x, y), 5.0f * read_imagef(in, edge, (int2)(x, y)) - around);
}

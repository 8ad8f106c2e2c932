__kernel void tone_map(__global const uchar4 *in, __global uchar4 *out, float gamma, float saturation)
{
    size_t i = get_global_id(0);
    float4 colour = convert_float4(in[i]) / 255.0f;
    float grey = dot(colour.xyz, (float3)(0.299f, 0.587f, 0.114f));
    colour.xyz = pow(clamp(grey + saturation * (colour.xyz - grey), 0.0f, 1.0f), gamma);
    out[i] = convert_uchar4_sat_rte(colour * 255.0f);
}

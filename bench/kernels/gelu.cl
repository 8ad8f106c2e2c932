kernel void gelu(global const float4 *in, global float4 *out)
{
    float4 x = in[get_global_id(0)];
    out[get_global_id(0)] = 0.5f * x * (1.0f + tanh(0.79788456f * (x + 0.044715f * x * x * x)));
}

__kernel void dct8x8(__global const float *image, __global float *out, __constant float *basis,
                     uint width)
{
    __local float block[64], halfway[64];
    uint i = get_local_id(0), j = get_local_id(1);
    uint at = get_global_id(1) * width + get_global_id(0);
    block[j * 8 + i] = image[at];
    barrier(CLK_LOCAL_MEM_FENCE);

    float acc = 0.0f;
    for (uint k = 0; k < 8; k++)
        acc += basis[j * 8 + k] * block[k * 8 + i];
    halfway[j * 8 + i] = acc;
    barrier(CLK_LOCAL_MEM_FENCE);

    acc = 0.0f;
    for (uint k = 0; k < 8; k++)
        acc += halfway[j * 8 + k] * basis[i * 8 + k];
    out[at] = acc;
}

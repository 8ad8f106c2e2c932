// Each work-item keeps a 4x4 block of the result in registers.
__kernel void gemm_float4(__global const float4 *A, __global const float4 *B, __global float4 *C,
                          uint M, uint N, uint K)
{
    const uint col = get_global_id(0), row = get_global_id(1) * 4;
    const uint n4 = N / 4, k4 = K / 4;
    float4 acc[4] = {(float4)0, (float4)0, (float4)0, (float4)0};

    for (uint k = 0; k < k4; k++) {
        float4 b0 = B[(4 * k + 0) * n4 + col];
        float4 b1 = B[(4 * k + 1) * n4 + col];
        float4 b2 = B[(4 * k + 2) * n4 + col];
        float4 b3 = B[(4 * k + 3) * n4 + col];
#pragma unroll
        for (uint r = 0; r < 4; r++) {
            float4 a = A[(row + r) * k4 + k];
            acc[r] += a.x * b0 + a.y * b1 + a.z * b2 + a.w * b3;
        }
    }
    for (uint r = 0; r < 4; r++)
        C[(row + r) * n4 + col] = acc[r];
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__kernel void gemm_half(__global const half *A, __global const half *B, __global float *C, int N)
{
    int col = get_global_id(0), row = get_global_id(1);
    float total = 0.0f;
    for (int block = 0; block < N; block += 16) {
        half partial = 0;
        for (int k = block; k < block + 16; k++)
            partial += A[row * N + k] * B[k * N + col];
        total += partial;
    }
    C[row * N + col] = total;
}

#define WARP 32

// Thirty-two work-items share each row of a CSR matrix.
__kernel void spmv_warp(int rows, __global const int *starts, __global const int *columns,
                        __global const float *values, __global const float *x, __global float *y)
{
    __local float partial[128];
    int t = get_local_id(0);
    int lane = t & (WARP - 1);
    int row = get_global_id(0) / WARP;

    float sum = 0.0f;
    if (row < rows) {
        int end = starts[row + 1];
        for (int j = starts[row] + lane; j < end; j += WARP)
            sum += values[j] * x[columns[j]];
    }
    partial[t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = WARP / 2; offset > 0; offset >>= 1) {
        if (lane < offset)
            partial[t] += partial[t + offset];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0 && row < rows)
        y[row] = partial[t];
}

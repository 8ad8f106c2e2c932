#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The lower triangle of A'A, accumulated in place as a loop nest ported from Fortran does it.
__kernel void syrk_double(__global double *a, __global double *c, double alpha, int n, int m)
{
    int j = get_global_id(0);
    int i = get_global_id(1);
    if ((i < n) && (j <= i)) {
        c[i * n + j] = 0.0;
        for (int k = 0; k < m; k++)
            c[i * n + j] += alpha * a[k * n + i] * a[k * n + j];
    }
}

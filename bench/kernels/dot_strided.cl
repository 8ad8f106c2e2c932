#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define GROUP 256

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void dot_strided(__global const double *restrict a, __global const double *restrict b,
                 __global double *restrict sums, int n)
{
    __local double cache[GROUP];
    const size_t lid = get_local_id(0);
    double sum = 0.0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    cache[lid] = sum;

    for (int offset = GROUP / 2; offset > 0; offset /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < offset)
            cache[lid] += cache[lid + offset];
    }
    if (lid == 0)
        sums[get_group_id(0)] = cache[0];
}

//! weftc --width=4 --report
//! has line 8: gather: each work-item has its own row, moved 4 steps at a time
kernel void test(global const float *matrix, global float *sums, uint n)
{
    uint row = get_global_id(0);
    float sum = 0;
    for (uint i = 0; i < n; i++)
        sum += matrix[row * n + i];
    sums[row] = sum;
}

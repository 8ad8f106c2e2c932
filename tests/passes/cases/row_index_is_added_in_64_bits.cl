// The index is claimed to be inside `a`, so its sum does not wrap and each row is a pointer.
//! weftc --ir=insert-checks
//! has add i64
kernel void test(global const float *a, global float *c, int n)
{
    int y = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k];
    c[y] = sum;
}

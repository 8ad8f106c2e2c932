// A matrix product runs several rows at once, which load each element of `b` once between them.
//! weftc --global-size=1024,1024 --report
//! has lanes along dimension 0
//! has columns by
//! lacks by 1 rows
kernel void test(global const float *a, global const float *b, global float *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

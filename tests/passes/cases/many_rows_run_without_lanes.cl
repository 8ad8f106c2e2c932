// Each work-item walks its own rows. Lanes suit one row each, but not many, and then the loops are
// widened instead, through a private array too.
//! weftc --kernel=smooth --assume=all --report
//! has lanes would be slower
//! weftc --kernel=smooth --assume=all --ir
//! has fadd <
//! weftc --kernel=total --assume=all --report
//! has lanes along dimension 0
kernel void smooth(global double *out, global const double *in, int n)
{
    double sums[256];
    int row = get_global_id(0) * n;
    for (int i = 0; i < 256; i++)
        sums[i] = in[row + i] + in[row + n + i] + in[row + 2 * n + i] + in[row + n * n + i];
    for (int i = 0; i < 255; i++)
        out[row + i] = in[row + 3 * n + i] - sums[i] - sums[i + 1];
}

kernel void total(global float *out, global const float *in, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[get_global_id(0) * n + i];
    out[get_global_id(0)] = sum;
}

// A window's stride is only likely, and its loops are short. A column's loop is long.
//! weftc --global-size=4194304 --kernel window --ir
//! has llvm.prefetch
//! weftc --global-size=4194304 --kernel column --skip=prefetch --ir
//! has fadd <
//! lacks llvm.prefetch
kernel void window(global const float *in, global float *total, int side, int reach)
{
    int x = get_global_id(0) % side, y = get_global_id(0) / side;
    float sum = 0;
    for (int row = y; row < min(y + reach, side); row++)
        sum += in[row * side + x];
    if (sum < 0)
        *total = sum;
}

kernel void column(global const float *in, global float *total, int side)
{
    int x = get_global_id(0) % side;
    float sum = 0;
    for (int row = 0; row < side; row++)
        sum += in[row * side + x];
    if (sum < 0)
        *total = sum;
}

//! arguments: zeros(900) ints(900, -9, 9) int(30)
//! launch: global(30, 30) local(6, 6)
kernel void test(global int *out, global const int *in, int side)
{
    __local int left[6][6], right[6][7];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (int start = 0; start < side; start += 6) {
        left[y][x] = in[get_global_id(1) * side + start + x];
        right[x][y] = in[(start + y) * side + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 6; k++)
            sum += left[y][k] * right[x][k];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(1) * side + get_global_id(0)] = sum;
}

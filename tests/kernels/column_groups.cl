// Groups of one column, which are coarsened: a vertical blur through both kinds of local memory.
//! arguments: zeros(4200) ints(4200, -99, 99) local(18) int(67)
//! launch: global(70, 48) local(1, 16)
//! launch: global(67, 16) local(1, 8) offset(3, 0)
kernel void test(global int *out, global const int *in, local int *column, int width)
{
    __local short doubled[16];
    int x = get_global_id(0), y = get_global_id(1), own = get_local_id(1), size = get_local_size(1);
    if (x >= width)
        return;
    int kept = in[y * 70 + x];
    column[own + 1] = kept;
    doubled[own] = 2 * kept;
    if (!own) {
        column[0] = in[max(y - 1, 0) * 70 + x];
        column[size + 1] = in[(y + size) * 70 + x] + get_group_id(0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = 0; round < x % 3; round++) {
        int below = doubled[(own + 1) % size];
        barrier(CLK_LOCAL_MEM_FENCE);
        doubled[own] += below;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * 70 + x] = kept + column[own] + 3 * column[own + 2] + doubled[size - 1 - own];
}

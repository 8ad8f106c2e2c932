// Sixteen-byte elements through a padded local tile, as a complex matrix product prepares them.
//! arguments: zeros(1024) ints(196, 0x3ff00000, 0x40100000) int(7) int(1)
//! launch: global(8, 8) local(4, 4)
//! launch: global(8, 8) local(8, 8)
kernel void test(global double2 *out, global const double2 *in, int side, int conjugate)
{
    __local double2 tile[16][17];
    int lx = get_local_id(0), ly = get_local_id(1), span = 2 * get_local_size(0);
    for (int j = 0; j < 4; j++) {
        int column = lx * 2 + j % 2, row = ly * 2 + j / 2;
        int x = get_group_id(1) * span + column, y = get_group_id(0) * span + row;
        double2 value = 0;
        if (x < side && y < side)
            value = in[y * side + x];
        tile[row][column] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 4; j++) {
        int column = lx * 2 + j % 2, row = ly * 2 + j / 2;
        double2 value = tile[column][row];
        if (conjugate)
            value.y = -value.y;
        out[(get_group_id(1) * span + row) * 16 + get_group_id(0) * span + column] =
            (double2){2 * value.x - 3 * value.y, 2 * value.y + 3 * value.x};
    }
}

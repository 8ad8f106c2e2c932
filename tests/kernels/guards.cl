//! arguments: zeros(1200) int(37) int(21) int(-3)
//! launch: global(48, 24) local(16, 8)
//! launch: global(40, 25) local(40, 1)
kernel void test(global int *out, int width, int height, int negative)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * 48 + x;
    if (x >= width || y >= height)
        return;
    if (x > 2 && x <= 30)
        out[at] += 1;
    if (width - x < 5)
        out[at] += 2;
    if (3 * x + y < 50)
        out[at] += 4;
    if (x < negative)
        out[at] += 8;
    if ((uint)x < (uint)negative)
        out[at] += 16;
    if (x == y)
        out[at] += 32;
    if ((uint)(x - 10) < 7u)
        out[at] += 64;
}

//! arguments: zeros(1001) ints(1001, 0, 999) int(13) int(7)
//! launch: global(1001) local(77)
kernel void test(global int *out, global const int *in, int width, int height)
{
    int i = get_global_id(0);
    int x = i % width, y = i / width % height, z = i / (width * height);
    out[(x * height + y) * 11 + z] = in[y * width + x] + in[i / 32 * 32] + (i - 500) / width + (i - 500) % 8;
}

// Lanes lie far apart while a tile's rows are neighbours, for each size of element, and whichever
// way the lanes run.
//! arguments: ints(9600, -99, 99) zeros(2400) zeros(4800) zeros(9600) zeros(19200) zeros(9600) zeros(9600) zeros(19200) zeros(9600)
//! launch: global(64, 48) local(16, 16)
//! launch: global(96, 48) local(32, 8)
//! launch: global(75, 38) local(25, 2)
#define TRANSPOSE_BOTH_WAYS(type, out)                                                             \
    out[4800 + across] = ((global const type *)in)[down];                                          \
    out[down] = ((global const type *)in)[across];                                                 \
    barrier(CLK_LOCAL_MEM_FENCE)

kernel void test(global const int *in, global char *bytes, global short *shorts, global int *words,
                 global long *longs, global int *picked, global char4 *pixels, global int2 *pairs,
                 global int *turned)
{
    __local int tile[32][33];
    int x = get_global_id(0), y = get_global_id(1), height = get_global_size(1);
    int across = y * get_global_size(0) + x, down = x * height + y;
    TRANSPOSE_BOTH_WAYS(char, bytes);
    TRANSPOSE_BOTH_WAYS(short, shorts);
    TRANSPOSE_BOTH_WAYS(int, words);
    TRANSPOSE_BOTH_WAYS(long, longs);
    TRANSPOSE_BOTH_WAYS(char4, pixels);
    TRANSPOSE_BOTH_WAYS(int2, pairs);
    turned[4800 + across] = in[x * height + height - 1 - y];
    turned[x * height + height - 1 - y] = in[across];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[get_local_id(0)][get_local_id(1)] = in[across];
    barrier(CLK_LOCAL_MEM_FENCE);
    picked[across] = tile[get_local_size(0) - 1 - get_local_id(0)][get_local_id(1)];
    picked[4800 + across] = in[(in[x] & 31) * height + y];
}

// A row of 8 fills half of a mask register, among so many masks that some are spilled. The other
// half must stay off, or the last read leaves its buffer. Cut down from generated kernel 3000012.
//! arguments: zeros(128) zeros(128) bytes(16384) int(23) int(3)
//! launch: global(8, 4) local(8, 4)
#define FOLD(value) ((uint)value + (uint)((ulong)value >> 32))
#define RESULT (FOLD(a0) + 3u * FOLD(a1) + 5u * FOLD(a2) + 7u * FOLD(a3))

kernel void test(global uint *out, global uint *other, global const uint *in, int n, int m)
{
    int x = get_global_id(0), y = get_global_id(1), id = y * get_global_size(0) + x;
    int column = get_local_id(0), mine = get_local_id(1) * get_local_size(0) + column;
    int band = (int)get_group_id(1) % 64, group = get_group_id(0) + get_group_id(1);
    int a0 = in[column + n], a1 = in[n] % 64;
    ushort a2 = in[column + m];
    char a3 = n;
    switch (m % 5) {
    case 3:
        if (column + m - 8 <= band && (x == 2 || 7 * mine + n != 42))
            for (int i = mine % 3; i < (int)((a2 & in[x * 10 + y]) % 6) && 2 * mine - 6 == m; i++) {
                other[id + 32] += (int)in[(short)(id + i)] >>
                                  (in[(int)get_group_id(0) % 64 * 64 + (uint)id % 16] & 31);
                if ((size_t)(7 * x) < band) {
                    out[id] = RESULT;
                    return;
                }
            }
        for (int i = mine % 3; i < (int)((uint)a3 % 6); i++)
            for (int j = 0; j < (int)(y * in[clamp(y + i - 5, 0, (int)(in[group] % 64))] % 6) &&
                            (uint)(column - 3) < band;
                 j++) {
                if (m >= 27) {
                    out[id] = RESULT;
                    return;
                }
                a1 = (uint)((long)a0 / (m + 1)) + (uint)a0;
            }
    case 1:
        a3 = ((uint)(3900 - id) + a2) % ((in[4 * y + band] + 4 * id + m) % 99 + 1);
    }
    a1 = other[id + 96];
    out[id] = RESULT;
}

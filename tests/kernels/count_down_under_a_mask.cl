// Shrunk from a generated kernel. With bounds checks that drop, `fuel` becomes a sum with an
// extended mask, on which LLVM's code generator for AVX-512 would never finish.
//! arguments: zeros(576) zeros(576) zeros(9) bytes(16384) floats(4096, -8, 8) int(23) int(4)
//! launch: global(24, 1, 6) local(8, 1, 2) offset(0, 0, 0)
struct record {
    uchar tag;
    short parts[3];
    ulong total;
};
void stir(private uint *word, uint times)
{
    while (times--)
        *word = *word * 5 + times;
}

kernel void test(global uint *out, global uint *other, global uint *totals, global const uint *in,
                 global const float *reals, int n, int m)
{
    int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1) - get_global_offset(1);
    int z = get_global_id(2) - get_global_offset(2);
    int id = (z * get_global_size(1) + y) * get_global_size(0) + x;
    int mine = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
               get_local_id(0);
    int id_of_group = get_group_id(0) + get_group_id(1) + get_group_id(2);
    int fuel = 12;
    int a0 = in[(3900 - 4 * y - m)];
    uchar a1 = (y + 0);
    int a2 = n;
    short a3 = in[(2 * x + 0)];
    uint4 quad = (uint4){id, n, in[id], 7};
    uint words[8] = {1, id, n};
    uchar grid[2][3] = {{1, 2, 3}, {4}};
    struct record record = {id, {1, 2, 3}, m}, spare = {0};
    for (int i1 = mine % 3; i1 < (int)((uint)(4 % 3 != 0 ? (uint)get_global_id(1)
                                                         : (uint)in[(uchar)((7 * x + 0) + 191)]) %
                                       6);
         i1++) {
        if ((size_t)((id + i1) - 0) < (int)(in[id_of_group] % 64)) {
            {
                do {
                    if (((int)(in[m] % 64) == (int)(in[m] % 64) || (int)((y + i1) - 8) > n)) {
                        out[id * 4 + 0] = 1u * ((uint)a0 + (uint)((ulong)a0 >> 32)) +
                                          3u * ((uint)a1 + (uint)((ulong)a1 >> 32)) +
                                          5u * ((uint)a2 + (uint)((ulong)a2 >> 32)) +
                                          7u * ((uint)a3 + (uint)((ulong)a3 >> 32)) +
                                          9u * (quad.x + 3 * quad.y + 5 * quad.z + 7 * quad.w) +
                                          11u * (words[0]) + 13u * (words[1]) + 15u * (words[2]) +
                                          17u * (words[3]) + 19u * (words[4]) + 21u * (words[5]) +
                                          23u * (words[6]) + 25u * (words[7]) +
                                          27u * (grid[id % 2][id % 3]) + 29u * (record.tag) +
                                          31u * (record.parts[id % 3]) + 33u * (spare.parts[1]) +
                                          35u * (record.total + spare.total);
                        return;
                    }
                } while (--fuel > 0 && 2 == 17);
            }
            if (get_local_id(0) == 2)
                break;
        }
        stir(&words[21 % 8], (uint)in[(3 * y + i1) % (((int)get_group_id(1) % 64) + 1)] % 3);
        {
room4:;
            if (in[id] >> 5 & 1 && --fuel > 0)
                goto room4;
room5:;
        }
    }
    out[id * 4 + 0] =
        1u * ((uint)a0 + (uint)((ulong)a0 >> 32)) + 3u * ((uint)a1 + (uint)((ulong)a1 >> 32)) +
        5u * ((uint)a2 + (uint)((ulong)a2 >> 32)) + 7u * ((uint)a3 + (uint)((ulong)a3 >> 32)) +
        9u * (quad.x + 3 * quad.y + 5 * quad.z + 7 * quad.w) + 11u * (words[0]) + 13u * (words[1]) +
        15u * (words[2]) + 17u * (words[3]) + 19u * (words[4]) + 21u * (words[5]) +
        23u * (words[6]) + 25u * (words[7]) + 27u * (grid[id % 2][id % 3]) + 29u * (record.tag) +
        31u * (record.parts[id % 3]) + 33u * (spare.parts[1]) + 35u * (record.total + spare.total);
}

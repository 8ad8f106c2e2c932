__kernel void crc32(__global const uchar *packets, __constant uint *table, __global uint *sums,
                    uint length)
{
    __global const uchar *bytes = packets + get_global_id(0) * length;
    uint crc = 0xffffffffu;
    for (uint i = 0; i < length; i++)
        crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >> 8);
    sums[get_global_id(0)] = ~crc;
}

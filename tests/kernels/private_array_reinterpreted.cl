//! arguments: zeros(96) ints(96, 0, 32)
//! launch: global(96) local(48)
kernel void test(global uint *out, global const int *in)
{
    int i = get_global_id(0);
    union {
        uint words[8];
        uchar bytes[32];
        ulong longs[4];
    } data;
    for (int j = 0; j < 8; j++)
        data.words[j] = 0x01020304u * (i + j);
    data.bytes[in[i]] = 0xee;
    uint4 part = vload4(0, data.words + in[i] % 5);
    out[i] = (data.longs[in[95 - i] % 4] >> 20) + part.x + 3 * part.w + data.bytes[31 - in[i]];
}

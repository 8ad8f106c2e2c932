// Each store narrows a value into one field of a wide record, so a register's worth of memory holds
// a single lane. The fields beside it must stay as they were.
//! arguments: bytes(4096) bytes(4096) bytes(4096) bytes(4096) bytes(1024)
//! launch: global(64) local(16)
//! launch: global(64) local(4)
kernel void test(global uchar *by_4, global uchar *by_8, global ushort *shorts, global uint *words,
                 global const ulong *in)
{
    size_t i = get_global_id(0);
    ulong wide = in[i] * in[i + 64] >> 7;
    by_4[i * 4 + 1] = wide;
    by_8[i * 8] = wide >> 9;
    shorts[i * 4 + 2] = wide >> 17;
    words[i * 4 + 1] = wide >> 21;
}

// The test of the remainder is checked to be the same all over a tile, so its first part speaks for
// the others, even when no work-item there is on.
//! arguments: zeros(1024) ints(1024, 0, 64) int(1000)
//! launch: global(1024) local(64)
//! launch: global(1024) local(256)
kernel void test(global uint *out, global const int *in, int period)
{
    uint i = get_global_id(0), value = in[i], block = i / 16;
    out[i] = in[block];
    if (i + value / 64 & 16) {
        if ((block + 1) % period != 0)
            out[i] += in[value] * 3;
        else
            out[i] ^= in[value + 1] / (value + 1);
    }
}

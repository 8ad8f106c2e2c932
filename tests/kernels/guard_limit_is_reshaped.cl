// LLVM packs the four products into a vector, and one of them bounds the loop over work-items.
//! arguments: zeros(8192) ints(1024, -9, -1) int(10) int(1) int(1) int(1)
//! launch: global(1024) local(256)
kernel void test(global int *out, global const int *next, int a, int b, int c, int d)
{
    int i = get_global_id(0);
    int p = a * a * 3 + 1, q = b * b * 5 + 2, r = c * c * 7 + 3, s = d * d * 9 + 4;
    if (i < p) {
        int at = i;
        while (next[at] >= 0)
            at = next[at];
        out[8 * at] = p;
        out[8 * at + 1] = q;
        out[8 * at + 2] = r;
        out[8 * at + 3] = s;
    }
}

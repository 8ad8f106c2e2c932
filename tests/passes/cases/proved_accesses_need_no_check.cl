// Each of these is proved inside, so the code has a footprint and calls no hook.
//! weftc --local-size=16 --global-size=256 --known=n=256 --known=width=16 --ir
//! has @weft_footprint
//! lacks @weft_hooks
constant int steps[3] = {-1, 0, 1};

kernel void test(global const int *in, global int *out, int n, int width)
{
    local int tree[32];
    int i = get_global_id(0), lid = get_local_id(0), sum = 0;
    for (int k = 0; k < 3; k++) {
        int at = lid + steps[k];
        tree[16 + (at < 0 ? 15 : at == 16 ? 0 : at)] = k;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i / width % 4 != 0)
        sum += in[i - width];
    for (int j = i; j < n; j += get_global_size(0))
        sum += in[j];
    tree[lid] = sum + tree[16 + (in[i] & 15)];
    for (int count = 16, stride = 1; count > 0; count >>= 1, stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < count)
            tree[stride * (2 * lid + 2) - 1] += tree[stride * (2 * lid + 1) - 1];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tree[31];
}

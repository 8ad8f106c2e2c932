// Each of these is one step from being proved inside.
//! weftc --local-size=16 -DINDEX=lid+steps[in[0]&3] --ir
//! has @weft_hooks
//! weftc --local-size=16 -DINDEX=lid<count?stride*(lid+1):0 --ir
//! has @weft_hooks
//! weftc --local-size=16 -DINDEX=lid/4!=0?lid-5:0 --ir
//! has @weft_hooks
//! weftc --local-size=16 -DINDEX=in[0]%16 --ir
//! has @weft_hooks
//! weftc --local-size=16 -DINDEX=lid<count?stride*(lid+1)-1:0 --ir
//! has @weft_footprint
//! lacks @weft_hooks
constant int steps[4] = {0, 0, 1, 0};

kernel void test(global const int *in, global int *out)
{
    local int tree[16];
    int lid = get_local_id(0);
    tree[lid] = in[lid];
    for (int count = 8, stride = 2; count > 0; count >>= 1, stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        out[lid] += tree[INDEX];
    }
}

// Each level of a tree runs only as many work-items as pass its guard.
//! weftc --local-size=8 --report
//! has width 4, 4 lanes
//! has one work-item runs it
kernel void test(global int *data)
{
    local int sums[8];
    int id = get_local_id(0);
    sums[id] = data[get_global_id(0)];
    for (int s = 4; s; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < s)
            sums[id] = sums[id] * 3 + sums[id + s];
    }
    if (!id)
        data[get_group_id(0)] = sums[0];
}

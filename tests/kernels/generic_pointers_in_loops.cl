//! arguments: zeros(128) ints(128, -9, 9) int(5)
//! launch: global(64) local(32)
//! options: -cl-std=CL3.0
struct view {
    int *data;
    int step;
};

int total(struct view *view, int count)
{
    int sum = 0;
    for (int *at = view->data; count--; at += view->step)
        sum += *at;
    return sum;
}

kernel void test(global int *out, global int *in, int count)
{
    __local int shared[48];
    int id = get_local_id(0), own = get_global_id(0);
    shared[id] = in[own] * 3;
    shared[id % 16 + 32] = id % 16;
    barrier(CLK_LOCAL_MEM_FENCE);
    struct view near = {shared + id, 2}, far = {id & 1 ? in : in + own, 3};
    struct view either = {id % 3 ? (int *)shared : (int *)in, 1};
    out[own] = total(&near, count) - total(&far, count);
    out[own + 64] = total(&either, id);
}

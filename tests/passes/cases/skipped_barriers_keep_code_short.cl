// Without the added barriers, each region would hold a copy of all the later tests.
//! weftc --local-size=16 --report
//! has region 11,
//! weftc --local-size=16 --report --skip=extra-barriers
//! has region 9,
//! lacks region 10,
#define MAYBE(i)                                                                                   \
    if (flags[i]) {                                                                                \
        shared[get_local_id(0) ^ i] = sum;                                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        sum += shared[get_local_id(0)];                                                            \
    }

kernel void test(global const int *flags, global int *out)
{
    local int shared[16];
    int sum = out[get_global_id(0)];
    MAYBE(1) MAYBE(2) MAYBE(3) MAYBE(4) MAYBE(5) MAYBE(6) MAYBE(7) MAYBE(8) MAYBE(9)
    out[get_global_id(0)] = sum;
}

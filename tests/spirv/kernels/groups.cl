#include "results.h"

kernel void test(global const uint *in, global uint *out)
{
    int slot = 0;
    PUT(get_work_dim() + 10 * get_group_id(0) + 100 * get_num_groups(0) + 1000 * get_local_id(0));
    PUT(get_local_size(0) + 100 * get_global_size(WORD(0) % 2) + get_global_offset(0));
    PUT(get_enqueued_local_size(0) + 100 * get_global_linear_id() + get_local_linear_id());

    local uint shared[32], total;
    event_t copied = async_work_group_strided_copy(shared, in, 32, 3, 0);
    wait_group_events(1, &copied);
    PUT(shared[31 - get_local_id(0)]);
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, WORD(0));
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    PUT(total);
    atomic_xor(out + ITEMS * slot++, WORD(0));
    atomic_max(out + ITEMS * slot++, WORD(0));
    atomic_fetch_sub_explicit((global atomic_uint *)out + ITEMS * slot++, WORD(0),
                              memory_order_acq_rel, memory_scope_device);
    mem_fence(CLK_GLOBAL_MEM_FENCE);

    // Two work-items each write half of a vector.
    local uint4 quads[16];
    local uint4 *quad = quads + get_local_id(0) / 2;
    uint2 pair = (uint2)(WORD(0), WORD(1));
    if (get_local_id(0) % 2)
        *quad = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) % 2)
        quad->xz = pair;
    else
        quad->wy = pair;
    barrier(CLK_LOCAL_MEM_FENCE);
    PUT(quad->x + 3 * quad->y + 5 * quad->z + 7 * quad->w);

    PUT(work_group_reduce_min((int)WORD(0)));
    PUT(work_group_scan_inclusive_max(WORD(0)));
    PUT(work_group_scan_exclusive_add(WORD(0)));
    PUT_REAL(work_group_reduce_add((float)WORD(0)));
    PUT(work_group_broadcast(WORD(0), 5));
    PUT(work_group_any(WORD(0) % 32 == 0) != 0);
}

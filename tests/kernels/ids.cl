//! arguments: zeros(24000)
//! launch: global(105) local(35) offset(7)
//! launch: global(30, 14) local(5, 7) offset(3, 100)
//! launch: global(6, 10, 9) local(3, 2, 3) offset(1, 2, 3)
//! launch: global(2, 96) local(1, 48)
kernel void test(global uint *out)
{
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--)
        index = index * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
    out += index * 19;
    *out++ = get_work_dim();
    for (uint axis = 0; axis < 3; axis++) {
        *out++ = get_global_id(axis);
        *out++ = get_local_id(axis);
        *out++ = get_group_id(axis);
        *out++ = get_local_size(axis);
        *out++ = get_num_groups(axis);
        *out++ = get_global_offset(axis);
    }
}

kernel void reduce_sub_group(global const int *in, global int *sums)
{
    local int partial[256];
    int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (get_sub_group_id() == 0) {
        sum = 0;
        for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size())
            sum += partial[i];
        sum = sub_group_reduce_add(sum);
        if (get_sub_group_local_id() == 0)
            sums[get_group_id(0)] = sum;
    }
}

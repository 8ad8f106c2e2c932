// One group for each row, so that loads are coalesced.
__kernel void gemv_groups(__global const float *matrix, __global const float *vector,
                          __global float *result, uint width, __local float *partial)
{
    const uint lid = get_local_id(0);
    __global const float *row = matrix + get_group_id(0) * width;
    float sum = 0;
    for (uint x = lid; x < width; x += get_local_size(0))
        sum += row[x] * vector[x];
    partial[lid] = sum;

    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            partial[lid] += partial[lid + stride];
    }
    if (lid == 0)
        result[get_group_id(0)] = partial[0];
}

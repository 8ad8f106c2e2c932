// Neighbour lists by columns, whose lengths differ.
kernel void ragged_list(global float *out, global const float *values, global const int *lists,
                        global const int *lengths, int n)
{
    int i = get_global_id(0), length = lengths[i];
    float sum = 0;
    for (int j = 0; j < length; j++)
        sum += values[lists[j * n + i]];
    out[i] = sum;
}

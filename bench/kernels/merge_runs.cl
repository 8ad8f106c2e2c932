// One pass of a merge sort, with a work-item for each pair of runs.
kernel void merge_runs(global int *out, global const int *in, int run)
{
    int to = get_global_id(0) * 2 * run, left = to, right = to + run;
    int left_end = right, right_end = right + run;
    while (left < left_end && right < right_end)
        if (in[right] < in[left])
            out[to++] = in[right++];
        else
            out[to++] = in[left++];
    while (left < left_end)
        out[to++] = in[left++];
    while (right < right_end)
        out[to++] = in[right++];
}

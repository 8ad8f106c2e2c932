// A running sum loads only its first element, so its stores move a block at a time.
//! weftc --assume=all --width=4 --report
//! has scatter: each work-item has its own row
kernel void running_sums(global float *sums, global const float *terms, int length)
{
    int start = get_global_id(0) * length;
    for (int j = 1; j < length; j++)
        sums[start + j] = sums[start + j - 1] + terms[start + j];
}

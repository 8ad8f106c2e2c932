// A loop over a work-item's own chunk needs no gather for each element.
//! weftc --width=4 --report
//! has each work-item has its own row, moved 4 steps at a time
kernel void test(global const float *in, global float *out, int length)
{
    int id = get_global_id(0);
    float sum = 0;
    for (int i = id * length; i < (id + 1) * length; i++)
        sum += in[i];
    out[id] = sum;
}

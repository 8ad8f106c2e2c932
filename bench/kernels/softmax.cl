#define GROUP 128

kernel void softmax(global const float *logits, global float *out, int columns)
{
    local float shared[GROUP];
    const int tid = get_local_id(0);
    logits += get_group_id(0) * columns;
    out += get_group_id(0) * columns;

    float peak = -INFINITY;
    for (int c = tid; c < columns; c += GROUP)
        peak = fmax(peak, logits[c]);
    shared[tid] = peak;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s >>= 1) {
        if (tid < s)
            shared[tid] = fmax(shared[tid], shared[tid + s]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    peak = shared[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int c = tid; c < columns; c += GROUP)
        sum += out[c] = exp(logits[c] - peak);
    shared[tid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s >>= 1) {
        if (tid < s)
            shared[tid] += shared[tid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int c = tid; c < columns; c += GROUP)
        out[c] /= shared[0];
}

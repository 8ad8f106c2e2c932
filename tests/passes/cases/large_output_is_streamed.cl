//! weftc --kernel=triad --global-size=4194304 --cpu-cache=8192 --assume=all --ir
//! has !nontemporal
//! has fence
// The output fits, may be an input too, is read, or is published by an atomic.
//! weftc --kernel=triad --global-size=1048576 --cpu-cache=8192 --assume=all --ir
//! has store <
//! lacks !nontemporal
//! weftc --kernel=triad --global-size=4194304 --cpu-cache=8192 --ir
//! has store <
//! lacks !nontemporal
//! weftc --kernel=in_place --global-size=4194304 --cpu-cache=8192 --assume=all --ir
//! has store <
//! lacks !nontemporal
//! weftc --kernel=published --global-size=4194304 --cpu-cache=8192 --assume=all --width=16 --ir
//! has store <
//! lacks !nontemporal
kernel void triad(global float *out, global const float *left, global const float *right)
{
    size_t i = get_global_id(0);
    out[i] = left[i] + 3 * right[i];
}

kernel void in_place(global float *out, global const float *right)
{
    size_t i = get_global_id(0);
    out[i] += 3 * right[i];
}

kernel void published(global int *out, global int *count)
{
    out[get_global_id(0)] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(count);
}

// A minimum looks before it locks, unless a fence gives every write a meaning.
//! weftc --kernel=relax --ir
//! has load atomic
//! weftc --kernel=publish --ir
//! has atomicrmw min
//! lacks load atomic
kernel void relax(global int *distances, global const int *targets)
{
    atomic_min(&distances[targets[get_global_id(0)]], distances[get_global_id(0)] + 1);
}

kernel void publish(global int *distances, global const int *targets)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_min(&distances[targets[get_global_id(0)]], distances[get_global_id(0)] + 1);
}

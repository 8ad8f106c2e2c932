//! weftc --kernel=known --options=-cl-std=CL3.0 --ir=space-queries
//! has store i32
//! lacks call ptr addrspace(1) @weft.__to_global
//! weftc --kernel=mixed --options=-cl-std=CL3.0 --ir=space-queries
//! has call ptr addrspace(1) @weft.__to_global
kernel void known(global int *out, local int *shared)
{
    int *far = out + get_global_id(0), *near = shared;
    *to_global(far) = !to_global(near);
}

kernel void mixed(global int *out, local int *shared)
{
    int *either = get_global_id(0) % 2 ? (int *)out : (int *)shared;
    *out = !to_global(either);
}

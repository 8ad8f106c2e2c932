//! weftc --kernel=blocks --local-size=64 --options=-cl-std=CL3.0 --bounds=off --report
//! has 8 lanes along dimension 0
//! lacks gather
//! lacks scatter
//! lacks checks before each tile
//! weftc --kernel=shifted --local-size=64 --options=-cl-std=CL3.0 --bounds=off --report
//! has checks before each tile
#define EIGHTS __attribute__((intel_reqd_sub_group_size(8)))

EIGHTS kernel void blocks(global uint *out, global const uint *in)
{
    uint first = get_group_id(0) * 128 + get_sub_group_id() * 16;
    uint2 block = intel_sub_group_block_read2(in + first);
    intel_sub_group_block_write2(out + first, block + sub_group_reduce_add(block.x));
}

EIGHTS kernel void shifted(global uint *out, global const uint *in, uint by)
{
    out[get_global_id(0)] = sub_group_reduce_add(in[1000 * ((get_local_id(0) + by) >> 3)]);
}

// One vote guards the gather, and the driver makes the reads of a tile that loses it.
//! weftc --width=4 --ir=simplify
//! has @weft.vote
//! weftc --width=4 --report
//! has 4 lanes
//! has gather
kernel void test(global const int *index, global const float *in, global float *out)
{
    out[get_global_id(0)] = in[index[get_global_id(0)]];
}

// Each field of a local struct is then one vector access.
//! weftc --width=4 --local-size=64 --ir
//! has load <4 x float>
//! lacks masked.gather
//! lacks masked.scatter
struct record {
    float fields[9];
};

kernel void swap(global float *data)
{
    local struct record records[64];
    records[get_local_id(0)].fields[7] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = records[63 - get_local_id(0)].fields[7];
}

__kernel void nbody(__global const float4 *bodies, __global float4 *accelerations, int n,
                    float softening, __local float4 *tile)
{
    int lid = get_local_id(0), size = get_local_size(0);
    float4 me = bodies[get_global_id(0)];
    float3 acc = (float3)(0.0f);
    for (int base = 0; base < n; base += size) {
        tile[lid] = bodies[base + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float3 d = tile[j].xyz - me.xyz;
            float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            acc += d * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[get_global_id(0)] = (float4)(acc, 0.0f);
}

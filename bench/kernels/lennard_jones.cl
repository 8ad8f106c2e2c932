__kernel void lennard_jones(__global const float4 *positions, __global const int *neighbours,
                            __global float4 *forces, int neighbour_count, float cutoff2, int atoms)
{
    uint atom = get_global_id(0);
    float4 here = positions[atom];
    float4 force = 0.0f;
    for (int j = 0; j < neighbour_count; j++) {
        float4 d = here - positions[neighbours[j * atoms + atom]];
        float r2 = dot(d.xyz, d.xyz);
        if (r2 < cutoff2) {
            float r2inv = 1.0f / r2;
            float r6inv = r2inv * r2inv * r2inv;
            force.xyz += d.xyz * (r2inv * r6inv * (48.0f * r6inv - 24.0f));
        }
    }
    forces[atom] = force;
}

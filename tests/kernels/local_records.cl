//! arguments: zeros(512) floats(512, -8, 8) local(126)
//! launch: global(126) local(63)
//! launch: global(32) local(16)
//! launch: global(2) local(1)
struct particle {
    float x, y;
    int kind;
};

kernel void test(global float *out, global const float *in, local float2 *pairs)
{
    __local struct particle particles[64];
    int id = get_local_id(0), count = get_local_size(0);
    int own = get_global_id(0);
    particles[id].x = in[own];
    particles[id].y = in[own + 128];
    particles[id].kind = own % 3;
    pairs[count - 1 - id] = (float2){in[own + 256], own};
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = id ? (particles + id)[-1].y : 0;
    for (int i = 0; i + id < count; i++)
        sum += particles[i + id].kind ? particles[i].x : pairs[i + id].y;
    out[own] = sum;
    out[own + 128] = pairs[id].x - particles[id].y;
}

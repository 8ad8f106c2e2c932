typedef struct {
    float x, y, z;
    float vx, vy, vz;
    float age;
} Particle;

typedef struct {
    float step, gravity, drag, bounce;
} Physics;

__kernel void particle_structs(__global const Particle *in, __global Particle *out, Physics physics)
{
    Particle p = in[get_global_id(0)];
    float speed = sqrt(p.vx * p.vx + p.vy * p.vy + p.vz * p.vz);
    float damping = 1.0f - physics.drag * speed * physics.step;
    p.vx *= damping;
    p.vy = p.vy * damping - physics.gravity * physics.step;
    p.vz *= damping;
    if (p.y < 0.0f)
        p.vy = fabs(p.vy) * physics.bounce;
    p.x += p.vx * physics.step;
    p.y += p.vy * physics.step;
    p.z += p.vz * physics.step;
    p.age += physics.step;
    out[get_global_id(0)] = p;
}

float uniform(uint *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24f;
}

// The mean price along one random path, with normal steps by the Box-Muller transform.
kernel void monte_carlo(global const uint *seeds, global float *means, int steps, float drift,
                        float spread)
{
    uint state = seeds[get_global_id(0)] | 1;
    float price = 1.0f, total = 0.0f;
    for (int step = 0; step < steps; step++) {
        float radius = sqrt(-2.0f * log(uniform(&state)));
        float normal = radius * cos(2.0f * M_PI_F * uniform(&state));
        price *= exp(drift + spread * normal);
        total += price;
    }
    means[get_global_id(0)] = total / steps;
}

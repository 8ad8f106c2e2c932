// Only where the estimates are close, and the kernel cannot be counting on its lanes.
//! weftc --kernel=walk --report --plan=lanes
//! has scalar plan gets a trial
//! weftc --kernel=in_step --report
//! has region 0: width
//! lacks trial
//! weftc --kernel=polynomial --report
//! has region 0: width
//! lacks scalar plan
int sum_along(global const int *parents)
{
    int sum = 0;
    for (int node = get_global_id(0); node; node = parents[node])
        sum += (node * node ^ node >> 3) + (node << 5 ^ node >> 7) + (node << 9 ^ node >> 11);
    return sum;
}

kernel void walk(global int *out, global const int *parents)
{
    out[get_global_id(0)] = sum_along(parents);
}

kernel void in_step(volatile local int *out, global const int *parents)
{
    out[get_global_id(0)] = sum_along(parents);
}

kernel void polynomial(global float *values, int degree)
{
    float value = values[get_global_id(0)], sum = 1;
    for (int i = 0; i < degree; i++)
        sum = (sum * value + 1) * value + 2;
    values[get_global_id(0)] = sum;
}

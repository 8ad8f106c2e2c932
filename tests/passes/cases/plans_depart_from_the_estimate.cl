//! weftc --kernel=test --local-size=256 --report
//! has region 0: width
//! has the wider plan gets a trial
//! weftc --kernel=chain --report
//! has the narrower plan gets a trial
//! weftc --kernel=test --local-size=256 --report --plan=wider
//! has columns by 1 rows
//! weftc --kernel=test --local-size=16 --report --plan=narrower
//! has lanes along dimension 0
//! lacks columns
//! weftc --kernel=test --local-size=256 --report --plan=scalar
//! has region 0: width 1,

kernel void test(global const float *in, global float *out, int n)
{
    float sum = 0;
    for (int i = get_local_id(0); i < n; i += 256)
        sum += in[i];
    out[get_global_id(0)] = sum;
}

// With 4 lanes, only a tile of several vectors can be narrowed.
kernel void chain(global float *values, int n)
{
    float x = values[get_global_id(0)];
    for (int i = 0; i < n; i++)
        x = x * x + 0.1f;
    values[get_global_id(0)] = x;
}

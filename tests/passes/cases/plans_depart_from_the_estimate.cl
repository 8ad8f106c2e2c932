//! weftc --local-size=256 --report
//! has region 0: width
//! has the wider plan gets a trial
//! has the narrower plan gets a trial
//! weftc --local-size=256 --report --plan=wider
//! has columns by 1 rows
//! weftc --local-size=16 --report --plan=narrower
//! has lanes along dimension 0
//! lacks columns
//! weftc --local-size=256 --report --plan=scalar
//! has region 0: width 1,

kernel void test(global const float *in, global float *out, int n)
{
    float sum = 0;
    for (int i = get_local_id(0); i < n; i += 256)
        sum += in[i];
    out[get_global_id(0)] = sum;
}

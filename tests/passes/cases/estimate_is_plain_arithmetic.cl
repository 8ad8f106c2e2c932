// An estimate is a call until late, but it does not force its callers inline.
//! weftc --kernel=tree --ir=inline
//! has define internal float @twice_
#define TWICE(name, inner)                                                                         \
    float name(float x) { return inner(x) + inner(x + 1); }
#define FOUR(a, b, c, d, inner) TWICE(a, inner) TWICE(b, a) TWICE(c, b) TWICE(d, c)
FOUR(twice_1, twice_2, twice_3, twice_4, native_rsqrt)
FOUR(twice_5, twice_6, twice_7, twice_8, twice_4)
FOUR(twice_9, twice_10, twice_11, twice_12, twice_8)
FOUR(twice_13, twice_14, twice_15, twice_16, twice_12)
FOUR(twice_17, twice_18, twice_19, twice_20, twice_16)

kernel void tree(global float *values)
{
    values[get_global_id(0)] = twice_20(values[get_global_id(0)]);
}

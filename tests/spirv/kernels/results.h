// A test kernel reads random words from `in`, and hands each of its results to PUT().
#define ITEMS 64
#define PUT(value) out[ITEMS * slot++ + get_global_id(0)] = (uint)(value)
#define PUT_REAL(value) PUT(as_uint((float)(value)))
#define PUT_REALS(value) PUT(as_uint4(value).x ^ as_uint4(value).w)
#define WORD(index) in[ITEMS * (index) + get_global_id(0)]

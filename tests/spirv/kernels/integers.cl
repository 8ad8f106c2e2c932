#include "results.h"

#define BOTH(name, ...)                                                                            \
    {                                                                                              \
        int left = WORD(0), right = WORD(1);                                                       \
        PUT(name(__VA_ARGS__));                                                                    \
    }                                                                                              \
    {                                                                                              \
        uint left = WORD(0), right = WORD(1);                                                      \
        PUT(name(__VA_ARGS__));                                                                    \
    }
#define BINARY(name) BOTH(name, left, right)

kernel void test(global const uint *in, global uint *out)
{
    int slot = 0;
    BINARY(abs_diff) BINARY(add_sat) BINARY(hadd) BINARY(rhadd) BINARY(max) BINARY(min)
    BINARY(mul_hi) BINARY(rotate) BINARY(sub_sat)
    BOTH(abs, left) BOTH(clz, left) BOTH(ctz, left) BOTH(popcount, left)
    BOTH(mad_hi, left, right, left) BOTH(mad_sat, left >> 15, right >> 15, left)
    BOTH(clamp, left, min(right, left / 2), max(right, left / 2))
    BOTH(mul24, left >> 9, right >> 9) BOTH(mad24, left >> 9, right >> 9, left)
    BOTH(bitselect, left, right, left / 3)
    BOTH(, left / (right >> 20 | 1)) BOTH(, left % (right >> 20 | 1)) BOTH(, left >> right)
    BOTH(, left < right) BOTH(, left >= right) BOTH(, (long)left * right >> 32)
    BOTH(, as_uint((float)left))
    PUT(upsample((char)WORD(0), (uchar)WORD(1)));
    PUT(upsample((ushort)WORD(0), (ushort)WORD(1)));
    PUT(convert_uchar_sat((int)WORD(0) >> 22));
    PUT(convert_int_rtn((int)WORD(0) / 65536.0f));
    PUT_REAL(convert_float_rtp(WORD(0)));
    if (__builtin_expect(WORD(0) > WORD(1), 0)) {
        __builtin_assume(WORD(0) != 0);
        PUT(WORD(1) / WORD(0) + 1);
    }
}

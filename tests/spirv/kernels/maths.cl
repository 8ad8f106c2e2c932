#include "results.h"

#define UNARY(name) PUT_REAL(name(small));
#define FAST(name) UNARY(half_##name) UNARY(native_##name)
#define BINARY(name) PUT_REAL(name(small, large));

kernel void test(global const uint *in, global uint *out)
{
    int slot = 0;
    float small = (WORD(0) % 1000 + 1) / 1024.0f, large = (WORD(1) % 1000 + 1024) / 256.0f;
    UNARY(acos) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh)
    UNARY(atanpi) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(erfc)
    UNARY(erf) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(fabs) UNARY(floor)
    UNARY(lgamma) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb) UNARY(rint)
    UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan)
    UNARY(tanh) UNARY(tanpi) UNARY(tgamma) UNARY(trunc) UNARY(degrees) UNARY(radians)
    UNARY(sign)
    FAST(cos) FAST(exp) FAST(exp2) FAST(exp10) FAST(log) FAST(log2) FAST(log10) FAST(recip)
    FAST(rsqrt) FAST(sin) FAST(sqrt) FAST(tan)
    BINARY(atan2) BINARY(atan2pi) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin)
    BINARY(fmod) BINARY(hypot) BINARY(maxmag) BINARY(minmag) BINARY(nextafter) BINARY(pow)
    BINARY(powr) BINARY(remainder) BINARY(max) BINARY(min) BINARY(step) BINARY(half_divide)
    BINARY(half_powr) BINARY(native_divide) BINARY(native_powr)
    PUT_REAL(acosh(large));
    PUT_REAL(ldexp(small, -3));
    PUT_REAL(pown(large, (int)(WORD(2) % 5) - 2));
    PUT_REAL(rootn(large, 3));
    PUT_REAL(fma(small, large, small));
    PUT_REAL(mad(small, large, small));
    PUT_REAL(mix(small, large, small));
    PUT_REAL(clamp(large, small, 5.0f));
    PUT_REAL(smoothstep(small, 8.0f, large));
    PUT_REAL(nan(WORD(2)));
    PUT_REAL(exp((double)large));
    PUT(ilogb(small));

    float part;
    int count;
    PUT_REAL(fract(large, &part) + part);
    PUT_REAL(modf(large, &part) - part);
    PUT_REAL(sincos(large, &part) + part);
    PUT_REAL(frexp(large, &count) + count);
    PUT_REAL(lgamma_r(large, &count) + count);
    PUT_REAL(remquo(large, small, &count) + count);

    float4 first = (float4)(small, large, -small, 2), second = first.wxzy + 1;
    PUT_REAL(dot(first, second));
    PUT_REAL(length(first));
    PUT_REAL(fast_length(first.xy));
    PUT_REAL(distance(first.xyz, second.xyz));
    PUT_REAL(fast_distance(first, second));
    PUT_REALS(cross(first, second));
    PUT_REALS(normalize(first));
    PUT_REALS(fast_normalize(first));
    PUT_REALS(fmax(first, second));
    PUT_REALS(select(first, second, first < second));
    PUT_REALS(shuffle2(first, second, (uint4)(WORD(2))));
    PUT_REALS(isfinite(first / 0 * first.zyxw) + signbit(first));
}

// Names one floating-point type, that of REAL_BITS bits, for a template to use. Include it again
// for each type.
#undef REAL
#undef SIGNED
#undef UNSIGNED
#undef FRACTION_BITS
#undef EXPONENT_BIAS
#undef LEAST_NORMAL
#undef BY_TYPE

#if REAL_BITS == 16
#define REAL half
#define SIGNED short
#define UNSIGNED ushort
#define FRACTION_BITS 10
#define EXPONENT_BIAS 15
#define LEAST_NORMAL 0x1p-14h
#elif REAL_BITS == 32
#define REAL float
#define SIGNED int
#define UNSIGNED uint
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define LEAST_NORMAL 0x1p-126f
#define BY_TYPE(for_float, for_double) for_float
#else
#define REAL double
#define SIGNED long
#define UNSIGNED ulong
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define LEAST_NORMAL 0x1p-1022
#define BY_TYPE(for_float, for_double) for_double
#endif

#define AS_BITS(value) __builtin_astype((REAL)(value), UNSIGNED)
#define AS_REAL(bits) __builtin_astype((UNSIGNED)(bits), REAL)
#define POWER_OF_TWO(exponent) AS_REAL((UNSIGNED)((exponent) + EXPONENT_BIAS) << FRACTION_BITS)
#define SIGN_BIT ((UNSIGNED)1 << (REAL_BITS - 1))
#define IS_POSITIVE_NORMAL(value)                                                                  \
    (AS_BITS(value) - AS_BITS(LEAST_NORMAL) < AS_BITS(INFINITY) - AS_BITS(LEAST_NORMAL))

// Adding this rounds a small number to an integer, and leaves that in the sum's low bits.
#define ROUNDER ((REAL)(3L << (FRACTION_BITS - 1)))

#define JOIN_EXPANDED(left, right) left##right
#define JOIN(left, right) JOIN_EXPANDED(left, right)
#define VECTOR(width) JOIN(REAL, width)

// The low bits of a `count` hold an integer, plus the exponent's bias twice over.
#define COUNTER (ROUNDER + 2 * EXPONENT_BIAS)

// Unlike clamp(), keeps a NaN.
HELPER REAL bounded(REAL value, REAL least, REAL greatest)
{
    value = value > greatest ? greatest : value;
    return value < least ? least : value;
}

// For a value of up to 2. Two factors, since 2^count may be out of range when the product is not.
// A product that underflows takes some CPUs a hundred cycles, so one that must vanish gets a zero.
HELPER REAL times_power_of_two(REAL value, REAL count)
{
    UNSIGNED first = AS_BITS(count) >> 1 << FRACTION_BITS;
    UNSIGNED second = (AS_BITS(count) << FRACTION_BITS) - first;
    bool vanishes = count < COUNTER - (EXPONENT_BIAS + FRACTION_BITS);
    return value * AS_REAL(first) * AS_REAL(vanishes ? 0 : second);
}

// For magnitudes up to log(2) / 2.
HELPER REAL small_exp(REAL value)
{
    return mad(mad(exp_polynomial(value), value, (REAL)1), value, (REAL)1);
}

// The high part of log(2) is short, so its product with an exponent is exact.
#define LN2_HIGH BY_TYPE(0x1.62e4p-1f, 0x1.62e42fefa3p-1)
#define LN2_LOW BY_TYPE(0x1.7f7d1cp-20f, 0x1.3de6af278ece6p-42)
#define LOG10_2_HIGH BY_TYPE(0x1.344p-2f, 0x1.34413509f7p-2)
#define LOG10_2_LOW BY_TYPE(0x1.3509f8p-18f, 0x1.3fde623e2566bp-43)

HELPER REAL small_log1p(REAL value)
{
    return mad(value * value, log_polynomial(value), value);
}

BUILTIN REAL log(REAL value)
{
    REAL exponent;
    REAL rest = split_logarithm(value, &exponent) - 1;
    return mad(exponent, (REAL)M_LN2, small_log1p(rest));
}

BUILTIN REAL log2(REAL value)
{
    REAL exponent;
    REAL rest = split_logarithm(value, &exponent) - 1;
    return mad(small_log1p(rest), (REAL)M_LOG2E, exponent);
}

BUILTIN REAL log10(REAL value)
{
    REAL exponent;
    REAL rest = split_logarithm(value, &exponent) - 1;
    REAL low = mad(small_log1p(rest), (REAL)M_LOG10E, exponent * LOG10_2_LOW);
    return mad(exponent, LOG10_2_HIGH, low);
}

// 1 + value is rounded, so it only chooses the exponent, and the rest comes from the value itself.
BUILTIN REAL log1p(REAL value)
{
    REAL exponent;
    REAL sum = 1 + value;
    REAL fraction = split_logarithm(sum, &exponent);
    REAL scale = AS_REAL(AS_BITS(fraction) - AS_BITS(sum) + AS_BITS(1));
    REAL rest = fabs(exponent) < FRACTION_BITS ? mad(value, scale, scale - 1) : fraction - 1;
    REAL low = mad(rest * rest, log_polynomial(rest), exponent * LN2_LOW);
    return value == 0 ? value : mad(exponent, LN2_HIGH, rest + low);
}

// Past this, 1 is lost beside a number, and its square may overflow.
#define FAR_FROM_ONE ((REAL)0x1p60)

BUILTIN REAL asinh(REAL value)
{
    REAL size = fabs(value);
    REAL near = size + size * size / (1 + sqrt(mad(size, size, (REAL)1)));
    bool is_far = size > FAR_FROM_ONE;
    return copysign(log1p(is_far ? size : near) + (is_far ? (REAL)M_LN2 : 0), value);
}

BUILTIN REAL acosh(REAL value)
{
    REAL excess = value - 1;
    REAL near = excess + sqrt(mad(excess, excess, 2 * excess));
    bool is_far = value > FAR_FROM_ONE;
    REAL result = log1p(is_far ? value : near) + (is_far ? (REAL)M_LN2 : 0);
    return value < 1 ? NAN : result;
}

BUILTIN REAL atanh(REAL value)
{
    REAL size = fabs(value);
    return copysign((REAL)0.5 * log1p(2 * size / (1 - size)), value);
}

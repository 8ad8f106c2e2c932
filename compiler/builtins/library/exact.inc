BUILTIN REAL round(REAL value)
{
    // Adding one half would carry the number just below it up to 1.
    REAL under_half = AS_REAL(AS_BITS(0.5) - 1);
    return trunc(value + copysign(under_half, value));
}

BUILTIN REAL fdim(REAL left, REAL right)
{
    return left <= right ? 0 : left - right;
}

BUILTIN REAL maxmag(REAL left, REAL right)
{
    return fabs(left) > fabs(right) ? left : fabs(right) > fabs(left) ? right : fmax(left, right);
}

BUILTIN REAL minmag(REAL left, REAL right)
{
    return fabs(left) < fabs(right) ? left : fabs(right) < fabs(left) ? right : fmin(left, right);
}

BUILTIN REAL nan(UNSIGNED code)
{
    return AS_REAL(AS_BITS(NAN) >> (FRACTION_BITS - 1) << (FRACTION_BITS - 1) | code);
}

BUILTIN REAL nextafter(REAL from, REAL to)
{
    REAL stepped = AS_REAL(AS_BITS(from) + ((from < to) == (from > 0) ? 1 : -1));
    REAL moved = from == 0 ? copysign(AS_REAL(1), to) : stepped;
    return isunordered(from, to) ? from + to : from == to ? to : moved;
}

BUILTIN REAL fract(REAL value, private REAL *whole)
{
    *whole = floor(value);
    REAL under_one = AS_REAL(AS_BITS(1) - 1);
    REAL part = value - *whole;
    part = part > under_one ? under_one : part;
    return (isinf(value) | (value == 0)) ? copysign((REAL)0, value) : part;
}

BUILTIN REAL modf(REAL value, private REAL *whole)
{
    *whole = trunc(value);
    return copysign(isinf(value) ? (REAL)0 : value - *whole, value);
}

// For a finite value that is not zero, gives a fraction in [0.5, 1).
HELPER REAL split_exponent(REAL value, private int *exponent)
{
    bool is_tiny = fabs(value) < LEAST_NORMAL;
    UNSIGNED bits = AS_BITS(is_tiny ? value * POWER_OF_TWO(FRACTION_BITS) : value);
    UNSIGNED field = bits & AS_BITS(INFINITY);
    *exponent = (int)(field >> FRACTION_BITS) - (EXPONENT_BIAS - 1) - (is_tiny ? FRACTION_BITS : 0);
    return AS_REAL((bits ^ field) | AS_BITS(0.5));
}

BUILTIN REAL frexp(REAL value, private int *exponent)
{
    int found;
    REAL fraction = split_exponent(value, &found);
    bool is_ordinary = isfinite(value) & (value != 0);
    *exponent = is_ordinary ? found : 0;
    return is_ordinary ? fraction : value;
}

BUILTIN int ilogb(REAL value)
{
    int exponent;
    split_exponent(value, &exponent);
    return value == 0     ? FP_ILOGB0
           : isnan(value) ? FP_ILOGBNAN
           : isinf(value) ? INT_MAX
                          : exponent - 1;
}

BUILTIN REAL logb(REAL value)
{
    int exponent;
    split_exponent(value, &exponent);
    return value == 0 ? (REAL)-INFINITY : isfinite(value) ? (REAL)(exponent - 1) : fabs(value);
}

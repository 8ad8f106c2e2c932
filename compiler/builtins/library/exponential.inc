// Splits the value as whole * log(2) plus the result.
HELPER REAL split_ln2(REAL value, private REAL *count)
{
    *count = mad(value, (REAL)M_LOG2E, COUNTER);
    REAL whole = *count - COUNTER;
    return mad(whole, -LN2_LOW, mad(whole, -LN2_HIGH, value));
}

BUILTIN REAL exp(REAL value)
{
    REAL count;
    REAL rest = split_ln2(bounded(value, BY_TYPE(-110.0f, -750.0), BY_TYPE(90.0f, 711.0)), &count);
    return times_power_of_two(small_exp(rest), count);
}

BUILTIN REAL exp2(REAL value)
{
    value = bounded(value, BY_TYPE(-160.0f, -1080.0), BY_TYPE(130.0f, 1030.0));
    REAL count = value + COUNTER;
    return times_power_of_two(small_exp((value - (count - COUNTER)) * (REAL)M_LN2), count);
}

BUILTIN REAL exp10(REAL value)
{
    value = bounded(value, BY_TYPE(-48.0f, -326.0), BY_TYPE(40.0f, 310.0));
    REAL count = mad(value, (REAL)(M_LN10 / M_LN2), COUNTER);
    REAL whole = count - COUNTER;
    REAL rest = mad(whole, -LOG10_2_LOW, mad(whole, -LOG10_2_HIGH, value));
    return times_power_of_two(small_exp(rest * (REAL)M_LN10), count);
}

// (exp(value) - 1) / 2^halvings, while that power of two in the result is a normal number.
HELPER REAL halved_expm1(REAL value, int halvings)
{
    REAL count;
    REAL rest = split_ln2(value, &count);
    REAL scale = AS_REAL((AS_BITS(count) - EXPONENT_BIAS - halvings) << FRACTION_BITS);
    return mad(scale, mad(rest * rest, exp_polynomial(rest), rest),
               scale - POWER_OF_TWO(-halvings));
}

BUILTIN REAL expm1(REAL value)
{
    REAL result = 2 * halved_expm1(bounded(value, (REAL)-40, BY_TYPE(89.0f, 710.0)), 1);
    return fabs(value) < POWER_OF_TWO(-60) ? value : result;
}

// Finite for a little longer than exp() is.
HELPER REAL half_of_exp(REAL size)
{
    REAL count;
    REAL rest = split_ln2(bounded(size, (REAL)-INFINITY, BY_TYPE(91.0f, 712.0)), &count);
    return times_power_of_two(small_exp(rest), count - 1);
}

BUILTIN REAL cosh(REAL value)
{
    REAL rising = half_of_exp(fabs(value));
    return rising + (REAL)0.25 / rising;
}

BUILTIN REAL sinh(REAL value)
{
    REAL size = fabs(value);
    REAL rising = half_of_exp(size);
    REAL far = rising - (REAL)0.25 / rising;
    REAL near = mad(size * size * size, sinh_polynomial(size * size), size);
    return copysign(size < 1 ? near : far, value);
}

BUILTIN REAL tanh(REAL value)
{
    REAL grown = halved_expm1(bounded(2 * fabs(value), (REAL)-INFINITY, (REAL)40), 0);
    return copysign(grown / (grown + 2), value);
}

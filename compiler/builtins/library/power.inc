#define TWO_LOG2E_HIGH ((REAL)(2 * M_LOG2E))
#define TWO_LOG2E_LOW BY_TYPE(0x1.4ae0cp-25f, 0x1.777d0ffda0d24p-55)

// The logarithm is x + y, where y is at most a hundredth of x.
HELPER VECTOR(2) precise_log2(REAL size)
{
    REAL correction = -(REAL)0;
    if (RARELY(size < LEAST_NORMAL)) {
        size *= POWER_OF_TWO(FRACTION_BITS);
        correction = -FRACTION_BITS;
    }
    REAL exponent;
    REAL rest = split_normal(size, &exponent) - 1;
    exponent += correction;

    REAL inverse = 1 / (rest + 2);
    REAL ratio = rest * inverse;
    REAL ratio_error = fma(-ratio, rest, mad(ratio, (REAL)-2, rest)) * inverse;
    REAL high = mad(ratio, TWO_LOG2E_HIGH, exponent);
    REAL low = fma(ratio, TWO_LOG2E_HIGH, exponent - high);
    low = mad(ratio_error, mad(ratio * ratio, TWO_LOG2E_HIGH, TWO_LOG2E_HIGH), low);
    return add_odd_powers((VECTOR(2))(high, mad(ratio, TWO_LOG2E_LOW, low)), ratio);
}

// size^(power + power_error), for a finite power and a finite size that is not zero.
HELPER REAL finite_power(REAL size, REAL power, REAL power_error)
{
    VECTOR(2) logarithm = precise_log2(size);
    REAL rough = logarithm.x + logarithm.y;
    REAL limit = BY_TYPE(200, 1500);
    REAL count = clamp(power * rough, -limit, limit) + COUNTER;
    REAL rest = mad(power, logarithm.y, fma(power, logarithm.x, COUNTER - count));
    rest = power_error == 0 ? rest : mad(power_error, rough, rest);
    return times_power_of_two(small_exp(clamp(rest, (REAL)-1, (REAL)1) * (REAL)M_LN2), count);
}

HELPER bool is_ordinary(REAL base, REAL power)
{
    return (AS_BITS(base) - 1 < AS_BITS(INFINITY) - 1) & isfinite(power);
}

// Corrects finite_power() for the arguments that it does not take.
HELPER REAL any_power(REAL finite, REAL size, REAL power)
{
    REAL limit = size == 1 ? 1 : (size < 1) == (power < 0) ? INFINITY : 0;
    REAL result = is_ordinary(size, power) ? finite : limit;
    return isunordered(size, power) ? NAN : result;
}

BUILTIN REAL pow(REAL base, REAL power)
{
    REAL result = finite_power(fabs(base), power, 0);
    if (RARELY(!is_ordinary(base, power))) {
        bool is_whole = trunc(power) == power;
        bool is_odd = is_whole & (trunc(power / 2) != power / 2);
        result = any_power(result, fabs(base), power);
        result = (!is_whole & (base < 0) & isfinite(base)) ? NAN : result;
        result = is_odd ? copysign(result, base) : result;
        result = ((power == 0) | (base == 1)) ? 1 : result;
    }
    return result;
}

BUILTIN REAL powr(REAL base, REAL power)
{
    REAL result = finite_power(fabs(base), power, 0);
    if (RARELY(!is_ordinary(base, power)))
        result =
            ((base < 0) | (base == 1) | (power == 0)) ? NAN : any_power(result, fabs(base), power);
    return result;
}

BUILTIN REAL pown(REAL base, int count)
{
    REAL power = count;
    REAL error = (REAL)((count & ~0xff) - power) + (count & 0xff);
    REAL result = any_power(finite_power(fabs(base), power, error), fabs(base), power);
    return count == 0 ? 1 : (count & 1) ? copysign(result, base) : result;
}

BUILTIN REAL rootn(REAL base, int degree)
{
    REAL power = 1 / (REAL)degree;
    REAL error = (REAL)fma((double)-power, (double)degree, 1.0) * power;
    REAL result = any_power(finite_power(fabs(base), power, error), fabs(base), power);
    return (degree & 1) ? copysign(result, base) : ((degree == 0) | (base < 0)) ? NAN : result;
}

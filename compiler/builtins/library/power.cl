// The powers of a float, as 2^(y log2 x) with the logarithm carried in two floats.
#include "compiler/builtins/library/logarithm.h"

#define REAL_BITS 32
#include "compiler/builtins/library/real.h"

#define TWO_LOG2E_HIGH 0x1.715476p+1f
#define TWO_LOG2E_LOW 0x1.4ae0cp-25f

// The logarithm is x + y, where y is at most a hundredth of x.
HELPER float2 precise_log2(float size)
{
    float correction = -0.0f;
    if (RARELY(size < FLT_MIN)) {
        size *= 0x1p23f;
        correction = -23;
    }
    float exponent;
    float rest = split_normal(size, &exponent) - 1;
    exponent += correction;

    float inverse = 1 / (rest + 2);
    float ratio = rest * inverse;
    float ratio_error = fma(-ratio, rest, mad(ratio, -2.0f, rest)) * inverse;
    float square = ratio * ratio;
    float high = mad(ratio, TWO_LOG2E_HIGH, exponent);
    float low = fma(ratio, TWO_LOG2E_HIGH, exponent - high);
    low = mad(ratio_error, mad(square, TWO_LOG2E_HIGH, TWO_LOG2E_HIGH), low);
    return (float2)(high,
                    mad(ratio, mad(square, log2_ratio_polynomial(square), TWO_LOG2E_LOW), low));
}

// size^(power + power_error), for a finite power and a finite size that is not zero.
HELPER float finite_power(float size, float power, float power_error)
{
    float2 logarithm = precise_log2(size);
    float rough = logarithm.x + logarithm.y;
    float count = clamp(power * rough, -200.0f, 200.0f) + COUNTER;
    float rest = mad(power, logarithm.y, fma(power, logarithm.x, COUNTER - count));
    rest = power_error == 0 ? rest : mad(power_error, rough, rest);
    return times_power_of_two(small_exp(clamp(rest, -1.0f, 1.0f) * M_LN2_F), count);
}

HELPER bool is_ordinary(float base, float power)
{
    return (as_uint(base) - 1 < as_uint(FLT_MAX)) & isfinite(power);
}

// Corrects finite_power() for the arguments that it does not take.
HELPER float any_power(float finite, float size, float power)
{
    float limit = size == 1 ? 1 : (size < 1) == (power < 0) ? INFINITY : 0;
    float result = is_ordinary(size, power) ? finite : limit;
    return isunordered(size, power) ? NAN : result;
}

BUILTIN float pow(float base, float power)
{
    float result = finite_power(fabs(base), power, 0);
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

BUILTIN float powr(float base, float power)
{
    float result = finite_power(fabs(base), power, 0);
    if (RARELY(!is_ordinary(base, power)))
        result =
            ((base < 0) | (base == 1) | (power == 0)) ? NAN : any_power(result, fabs(base), power);
    return result;
}

BUILTIN float pown(float base, int count)
{
    float power = count;
    float error = (float)((count & ~0xff) - power) + (count & 0xff);
    float result = any_power(finite_power(fabs(base), power, error), fabs(base), power);
    return count == 0 ? 1 : (count & 1) ? copysign(result, base) : result;
}

BUILTIN float rootn(float base, int degree)
{
    double exact = 1.0 / degree;
    float power = (float)exact;
    float result =
        any_power(finite_power(fabs(base), power, (float)(exact - power)), fabs(base), power);
    return (degree & 1) ? copysign(result, base) : ((degree == 0) | (base < 0)) ? NAN : result;
}

// fma for CPUs without the instruction, and for half.
#include "compiler/builtins/library/library.h"

// The sum, rounded to odd: exact, or else the neighbour whose last bit is set. Rounding that again
// to a type with at least two fewer bits is the same as rounding once.
#define ADD_TO_ODD(type, bits)                                                                     \
    HELPER type add_to_odd(type left, type right)                                                  \
    {                                                                                              \
        type sum = left + right;                                                                   \
        type right_part = sum - left;                                                              \
        type error = (left - (sum - right_part)) + (right - right_part);                           \
        bits is_outside = (as_##bits(error) ^ as_##bits(sum)) >> (8 * sizeof(bits) - 1);           \
        return fabs(error) > 0 ? as_##type((as_##bits(sum) - is_outside) | 1) : sum;               \
    }

ADD_TO_ODD(float, uint)
ADD_TO_ODD(double, ulong)

BUILTIN half software_fma(half left, half right, half addend)
{
    // The product is exact. Rounding twice can err only if the first lands between two halves.
    float sum = mad((float)left, (float)right, (float)addend);
    half result = convert_half(sum);
    if (RARELY(!(as_uint(sum) & 0xfff) & ((float)result != sum)))
        result = convert_half(add_to_odd((float)left * (float)right, (float)addend));
    return result;
}

BUILTIN float software_fma(float left, float right, float addend)
{
    return (float)add_to_odd((double)left * right, (double)addend);
}

// A 128-bit integer, low word first.
typedef ulong2 wide;

HELPER wide wide_negate(wide value)
{
    return (wide)(-value.x, ~value.y + (value.x == 0));
}

HELPER wide wide_shift_left(wide value, int count)
{
    ulong carried = value.x >> 1 >> (63 - count);
    return count < 64 ? (wide)(value.x << count, value.y << count | carried)
                      : (wide)(0, value.x << count);
}

// Sets the last bit when it drops any.
HELPER wide wide_shift_right(wide value, int count)
{
    count = min(count, 127);
    ulong carried = value.y << 1 << (63 - count);
    wide shifted = count < 64 ? (wide)(value.x >> count | carried, value.y >> count)
                              : (wide)(value.y >> count, 0);
    shifted.x |= any(wide_shift_left(shifted, count) != value);
    return shifted;
}

// The magnitude is the result times 2^exponent. Its bit 62 is the highest that is set.
HELPER ulong integer_significand(double value, private int *exponent)
{
    ulong bits = as_ulong(fabs(value));
    int field = max((int)(bits >> 52), 1);
    ulong significand = bits - ((ulong)(field - 1) << 52);
    int shift = (int)clz(significand) - 1;
    *exponent = field - 1075 - shift;
    return significand << shift;
}

// Rounds value * 2^exponent to nearest, for a value that is not zero.
HELPER double round_wide(wide value, int exponent)
{
    int length = value.y ? 128 - (int)clz(value.y) : 64 - (int)clz(value.x);
    int last_place = max(exponent + length - 53, -1074);
    int excess = last_place - exponent - 2;
    ulong guarded =
        (excess > 0 ? wide_shift_right(value, excess) : wide_shift_left(value, -excess)).x;
    ulong rounded = (guarded + 1 + (guarded >> 2 & 1)) >> 2;
    return last_place > 971 ? INFINITY : as_double(((ulong)(last_place + 1074) << 52) + rounded);
}

OUTLINED BUILTIN double software_fma(double left, double right, double addend)
{
    if (!isfinite(left) | !isfinite(right) | (left == 0) | (right == 0))
        return left * right + addend;
    if (addend == 0)
        return left * right;
    if (!isfinite(addend))
        return addend;
    int left_exponent, right_exponent, addend_exponent;
    ulong left_bits = integer_significand(left, &left_exponent);
    ulong right_bits = integer_significand(right, &right_exponent);
    wide product = (wide)(left_bits * right_bits, mul_hi(left_bits, right_bits));
    wide term = (wide)(0, integer_significand(addend, &addend_exponent) >> 1);
    int product_exponent = left_exponent + right_exponent;
    int term_exponent = addend_exponent - 63;
    int exponent = max(product_exponent, term_exponent);
    product = wide_shift_right(product, exponent - product_exponent);
    term = wide_shift_right(term, exponent - term_exponent);

    bool is_negative = signbit(left) != signbit(right);
    term = is_negative != signbit(addend) ? wide_negate(term) : term;
    wide sum = product + term;
    sum.y += sum.x < term.x;
    if ((sum.x | sum.y) == 0)
        return 0;
    bool flips = (long)sum.y < 0;
    double magnitude = round_wide(flips ? wide_negate(sum) : sum, exponent);
    return is_negative != flips ? -magnitude : magnitude;
}

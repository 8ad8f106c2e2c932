// Integer functions that take more than the few instructions of expand/arithmetic.c.
#include "compiler/builtins/library/library.h"

#define NARROW(type, wide, least, greatest)                                                        \
    BUILTIN type mul_hi(type left, type right)                                                     \
    {                                                                                              \
        return (type)((wide)left * (wide)right >> 8 * sizeof(type));                               \
    }                                                                                              \
    BUILTIN type mad_sat(type left, type right, type addend)                                       \
    {                                                                                              \
        return (type)clamp((wide)left * (wide)right + (wide)addend, (wide)least, (wide)greatest);  \
    }

NARROW(char, int, CHAR_MIN, CHAR_MAX)
NARROW(uchar, uint, 0, UCHAR_MAX)
NARROW(short, int, SHRT_MIN, SHRT_MAX)
NARROW(ushort, uint, 0, USHRT_MAX)
NARROW(int, long, INT_MIN, INT_MAX)
NARROW(uint, ulong, 0, UINT_MAX)

// In 32-bit halves, which vector units can multiply.
BUILTIN ulong mul_hi(ulong left, ulong right)
{
    ulong left_low = (uint)left;
    ulong right_low = (uint)right;
    ulong middle = (left >> 32) * right_low + (left_low * right_low >> 32);
    ulong other_middle = left_low * (right >> 32) + (uint)middle;
    return (left >> 32) * (right >> 32) + (middle >> 32) + (other_middle >> 32);
}

BUILTIN long mul_hi(long left, long right)
{
    return mul_hi((ulong)left, (ulong)right) - (ulong)(left >> 63 & right) -
           (ulong)(right >> 63 & left);
}

BUILTIN ulong mad_sat(ulong left, ulong right, ulong addend)
{
    return mul_hi(left, right) ? ULONG_MAX : add_sat(left * right, addend);
}

BUILTIN long mad_sat(long left, long right, long addend)
{
    ulong low = (ulong)left * (ulong)right + (ulong)addend;
    long high = mul_hi(left, right) + (addend >> 63) + (low < (ulong)addend);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define EITHER_SIGN(type, signed_type, unsigned_type)                                              \
    BUILTIN type hadd(type left, type right)                                                       \
    {                                                                                              \
        return (left & right) + ((left ^ right) >> 1);                                             \
    }                                                                                              \
    BUILTIN type rhadd(type left, type right)                                                      \
    {                                                                                              \
        return (left | right) - ((left ^ right) >> 1);                                             \
    }                                                                                              \
    BUILTIN type mad_hi(type left, type right, type addend)                                        \
    {                                                                                              \
        return (unsigned_type)mul_hi(left, right) + (unsigned_type)addend;                         \
    }                                                                                              \
    BUILTIN type bitfield_insert(type base, type insert, uint offset, uint count)                  \
    {                                                                                              \
        unsigned_type ones = count ? (unsigned_type) - 1 >> (8 * sizeof(type) - count) : 0;        \
        return bitselect(base, (type)((unsigned_type)insert << offset), (type)(ones << offset));   \
    }                                                                                              \
    BITFIELD_EXTRACT(signed, signed_type, type, unsigned_type)                                     \
    BITFIELD_EXTRACT(unsigned, unsigned_type, type, unsigned_type)

#define BITFIELD_EXTRACT(name, result, type, unsigned_type)                                        \
    BUILTIN result bitfield_extract_##name(type base, uint offset, uint count)                     \
    {                                                                                              \
        uint spare = 8 * sizeof(type) - count;                                                     \
        return count ? (result)((unsigned_type)base << (spare - offset)) >> spare : 0;             \
    }

#define BOTH_SIGNS(type) EITHER_SIGN(type, type, u##type) EITHER_SIGN(u##type, type, u##type)

BOTH_SIGNS(char)
BOTH_SIGNS(short)
BOTH_SIGNS(int)
BOTH_SIGNS(long)

#define UPSAMPLE(type, wide)                                                                       \
    BUILTIN u##wide upsample(u##type high, u##type low)                                            \
    {                                                                                              \
        return (u##wide)high << 8 * sizeof(type) | low;                                            \
    }                                                                                              \
    BUILTIN wide upsample(type high, u##type low)                                                  \
    {                                                                                              \
        return upsample((u##type)high, low);                                                       \
    }

UPSAMPLE(char, short)
UPSAMPLE(short, int)
UPSAMPLE(int, long)

#define DOT_PRODUCT(result, left_type, right_type, suffix)                                         \
    BUILTIN result dot(left_type left, right_type right)                                           \
    {                                                                                              \
        int4 products = convert_int4(left) * convert_int4(right);                                  \
        return products.x + products.y + products.z + products.w;                                  \
    }                                                                                              \
    BUILTIN result dot_acc_sat(left_type left, right_type right, result addend)                    \
    {                                                                                              \
        return add_sat(dot(left, right), addend);                                                  \
    }                                                                                              \
    BUILTIN result dot_4x8packed_##suffix(uint left, uint right)                                   \
    {                                                                                              \
        return dot(as_##left_type(bytes_of(left)), as_##right_type(bytes_of(right)));              \
    }                                                                                              \
    BUILTIN result dot_acc_sat_4x8packed_##suffix(uint left, uint right, result addend)            \
    {                                                                                              \
        return add_sat(dot_4x8packed_##suffix(left, right), addend);                               \
    }

HELPER uchar4 bytes_of(uint packed)
{
    return (uchar4)(packed, packed >> 8, packed >> 16, packed >> 24);
}

DOT_PRODUCT(uint, uchar4, uchar4, uu_uint)
DOT_PRODUCT(int, char4, char4, ss_int)
DOT_PRODUCT(int, uchar4, char4, us_int)
DOT_PRODUCT(int, char4, uchar4, su_int)

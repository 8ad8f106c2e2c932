// sin, cos and tan. Each finds the nearest quarter turn, and the sine and cosine of what is left.
#include "compiler/builtins/library/polynomials.h"

// The bits of 2 / pi, after a word of zeros.
static constant ulong quarter_turns_per_radian[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

// A remainder is under 1 and far from underflow, so these two bits of it are always 01.
#define QUADRANT_SHIFT 61

HELPER ulong join_words(ulong high, ulong low, uint shift)
{
    return high << shift | low >> 1 >> (63 - shift);
}

// Payne and Hanek's reduction: only 192 bits of 2 / pi bear on the last two quarter turns and the
// fraction. Returns the bits of the remainder, with the quadrant added by exclusive or.
HELPER ulong reduce_huge(double angle)
{
    ulong bits = as_ulong(angle);
    ulong significand = (bits & ((1UL << 52) - 1)) | 1UL << 52;
    uint offset = clamp((int)(bits >> 52 & 0x7ff) - 1013, 0, 1033);
    constant ulong *words = quarter_turns_per_radian + offset / 64;
    ulong middle = join_words(words[1], words[2], offset % 64);
    ulong carried = mul_hi(significand, join_words(words[2], words[3], offset % 64));
    ulong low = significand * middle + carried;
    ulong high = significand * join_words(words[0], words[1], offset % 64) +
                 mul_hi(significand, middle) + (low < carried);

    ulong quadrant = (high + (1UL << 61)) >> 62;
    long whole = (long)(high << 2) >> 2;
    double head = (double)whole;
    double tail = mad((double)(long)(low >> 1), 0x1p-63, (double)(whole - (long)head));
    double rest = mad(head, M_PI_2, mad(head, 0x1.1a62633145c07p-54, tail * M_PI_2)) * 0x1p-62;
    return as_ulong(angle < 0 ? -rest : rest) ^ ((angle < 0 ? -quadrant : quadrant) & 3)
                                                    << QUADRANT_SHIFT;
}

// The parts of pi / 2 are all positive, which keeps the sign of a zero.
HELPER float subtract_quarter_turns(float angle, float count)
{
    float rest = fma(count, -0x1.4442d0p-24f, fma(count, -0x1.921fb4p+0f, angle));
    return mad(count, -0x1.84698ap-48f, rest);
}

// These parts are short enough for their products to be exact without fma.
HELPER double subtract_quarter_turns(double angle, double count)
{
    double rest = mad(count, -0x1.0b4611a6p-34, mad(count, -0x1.921fb544p+0, angle));
    return rest - mad(count, 0x1.3198a2ep-69, count * 0x1.b839a252049c1p-104);
}

#define TEMPLATE "compiler/builtins/library/trigonometric.inc"
#include "compiler/builtins/library/each_real.h"

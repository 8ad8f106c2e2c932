// Division for the launch path. A 64-bit one takes up to 90 cycles on many CPUs, and a launch would
// need a dozen, mostly by powers of two.
#pragma once

#include <stdint.h>

static inline uint64_t divide_down(uint64_t dividend, uint64_t divisor)
{
    if (!(divisor & (divisor - 1)))
        return dividend >> __builtin_ctzll(divisor);
    if ((dividend | divisor) >> 32)
        return dividend / divisor;
    return (uint32_t)dividend / (uint32_t)divisor;
}

static inline uint64_t divide_up(uint64_t dividend, uint64_t divisor)
{
    return dividend ? divide_down(dividend - 1, divisor) + 1 : 0;
}

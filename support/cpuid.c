#include "support/cpuid.h"

#if defined(__x86_64__)

#include <cpuid.h>

struct cpuid cpuid_read(void)
{
    struct cpuid found = {0};
    uint32_t last_leaf, a, b, c, d;
    __cpuid(0, last_leaf, b, c, d);
    __cpuid(1, found.signature, b, found.basic, d);
    if (last_leaf >= 7)
        __cpuid_count(7, 0, a, found.structured_b, found.structured_c, d);
    __cpuid(0x80000001, a, b, found.extended, d);
    if (found.basic & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(found.saved_state), "=d"(d) : "c"(0));
    return found;
}

#endif

// Shows the driver that it is linked into this machine's CPU without SSE4.2.
#include "support/cpuid.h"

#include <cpuid.h>

struct cpuid __real_cpuid_read(void);

struct cpuid __wrap_cpuid_read(void)
{
    struct cpuid id = __real_cpuid_read();
    id.basic &= ~(uint32_t)bit_SSE4_2;
    return id;
}

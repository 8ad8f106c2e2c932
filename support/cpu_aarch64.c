#include "support/cpu.h"
#include "support/settings.h"

#include <stddef.h>

// Bits of AT_HWCAP, which only AArch64's own headers name.
#define HAS_ATOMICS (1UL << 8)
#define HAS_HALF_VECTORS (1UL << 10)
#define HAS_DOT_PRODUCTS (1UL << 20)

enum level { LEVEL_ARMV8_0, LEVEL_ARMV8_2 };

static const char *features_of(enum level level, unsigned long capabilities)
{
    if (level == LEVEL_ARMV8_0)
        return "+neon";
    return capabilities & HAS_DOT_PRODUCTS ? "+neon,+lse,+fullfp16,+dotprod"
                                           : "+neon,+lse,+fullfp16";
}

struct cpu cpu_describe_aarch64(unsigned long capabilities)
{
    static const char *const names[] = {"armv8.0", "armv8.2", NULL};
    enum level level = settings_choice("WEFT_ISA", names, LEVEL_ARMV8_2);
    if (!(capabilities & HAS_ATOMICS) || !(capabilities & HAS_HALF_VECTORS))
        level = LEVEL_ARMV8_0;
    return (struct cpu){
        .isa = names[level],
        .triple = "aarch64-unknown-linux-gnu",
        .baseline = "generic",
        .features = features_of(level, capabilities),
        .vector_bits = 128,
        .vector_registers = 32,
        .has_fma = true,
        .has_half_conversions = true,
    };
}

// The instruction set that kernels are compiled for: the host's, less what WEFT_ISA turns off.
#pragma once

#include "support/cpuid.h"

#include <stdbool.h>
#include <stdint.h>

struct cpu {
    const char *isa;      // a value of WEFT_ISA
    const char *triple;   // as LLVM spells it, like the next two
    const char *baseline; // a feature level, never a model
    const char *features; // beyond the baseline
    const char *lacks;    // a feature of the baseline without which no kernel can run, or NULL
    uint32_t model;       // tells models of x86-64 CPU apart, and is 0 elsewhere
    unsigned vector_bits;
    unsigned vector_registers;
    bool has_fma;
    bool has_half_conversions;
    bool has_masked_memory;
    bool has_mask_registers;
    bool has_gather;
    bool has_scatter;
};

const struct cpu *cpu_get(void);

// Only on x86-64. The text of `features` lasts until the next call.
struct cpu cpu_describe_x86_64(const struct cpuid *id);

// The AArch64 CPU whose AT_HWCAP is given. Any host can call it, to make code for an emulator.
struct cpu cpu_describe_aarch64(unsigned long capabilities);

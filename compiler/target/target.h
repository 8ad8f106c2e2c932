// The CPU that code is made for. All that is specific to one architecture is behind this header.
#pragma once

#include <llvm-c/TargetMachine.h>
#include <stdbool.h>

enum { TARGET_LINE_BYTES = 64 }; // of the data cache

struct target {
    LLVMTargetMachineRef machine;
    // As text, since a parsed layout remembers struct types, and they go with their module.
    const char *layout;
    const char *triple;
    unsigned vector_bits;
    unsigned vector_registers;
    bool has_fma;
    bool has_half_conversions;
    bool has_masked_memory;  // masked loads and stores of 32- and 64-bit elements
    bool has_mask_registers; // the same for every element size, and masks cost next to nothing
    bool has_gather;
    bool has_scatter;
    const char *permutation; // the intrinsic that picks a register's words by index, or NULL
};

// The host's CPU, less the features that WEFT_ISA turns off.
const struct target *target_get(void);

// The instruction that estimates 1 / sqrt(x) for 4, 8 or 16 floats. After the operand it may take a
// vector for the lanes that are off, and a mask.
struct target_estimate {
    const char *intrinsic; // NULL where dividing is as quick
    unsigned bits;         // that are right
};
struct target_estimate target_rsqrt_estimate(unsigned lanes);

// Gives a function definition the CPU features, full-width vectors and stack probes.
void target_prepare_function(LLVMValueRef function);

enum target_format { TARGET_OBJECT, TARGET_ASSEMBLY };

// Generates machine code. On failure, returns NULL and sets `error` to a message to free().
LLVMMemoryBufferRef target_emit(LLVMModuleRef module, enum target_format format, bool optimise,
                                char **error);

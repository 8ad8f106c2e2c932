// Bounds checks on their way through the passes.
//
// In `fail` mode a check is a call that LLVM cannot see through, until the vectoriser or
// pass_lower_checks builds its test. It takes an index and no pointer, so that private arrays can
// still be promoted and interleaved.
#pragma once

#include "compiler/abi/launch.h"
#include "compiler/kernel/kernel.h"

#define BOUNDS_UNKNOWN_SIZE UINT64_MAX

// What a pointer may lead into.
struct bounds_object {
    unsigned number; // its place among the kernel's objects
    enum weft_object_kind kind;
    unsigned argument;
    uint64_t size;    // unless it is an argument
    const char *name; // or NULL
};

// An access as the source has it.
struct bounds_site {
    enum weft_violation_kind kind;
    unsigned line;
    const char *file; // NULL for the program's own text
    uint64_t bytes;   // 0 when they are counted at run time
    int64_t distance; // in bytes, from the first site of its check
};

struct bounds_check {
    // NULL when it is chosen at run time. The call then has all of struct bounds_values.
    const struct bounds_object *object;
    unsigned shift;    // the index counts units of 1 << shift bytes
    struct list sites; // struct bounds_site, in the order of the source
};

struct bounds {
    struct list objects, checks;
};

// An access is inside when index < limit, as unsigned numbers, or when the size is unknown.
struct bounds_values {
    LLVMValueRef index, limit, object, size, bytes; // all i64
};

// Fills in the kind, line and file.
struct bounds_site bounds_site_of(LLVMValueRef instruction, enum weft_violation_kind kind);

LLVMValueRef bounds_build_size(const struct kernel *kernel, const struct bounds_object *object,
                               LLVMValueRef argument_block);
LLVMValueRef bounds_build_limit(LLVMValueRef size, LLVMValueRef bytes, unsigned shift);
LLVMValueRef bounds_build_is_known(LLVMValueRef size);

void bounds_build_check(const struct kernel *kernel, struct bounds_check *check,
                        const struct bounds_values *values);
bool bounds_is_check(LLVMValueRef instruction);
struct bounds_check *bounds_check_of(const struct kernel *kernel, LLVMValueRef call);

// The bytes that a check's sites cover, counted from the first site.
struct bounds_span {
    int64_t start, end;
};
struct bounds_span bounds_span_of(const struct bounds_check *check);

// From a check's operands. The index of the result is that of the span's start.
struct bounds_values bounds_build_values(const struct kernel *kernel,
                                         const struct bounds_check *check,
                                         const LLVMValueRef *operands, LLVMValueRef argument_block);

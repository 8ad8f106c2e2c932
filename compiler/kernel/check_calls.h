// Bounds checks on their way through the passes.
//
// A check that fails the command is a call that LLVM cannot see through, until the vectoriser or
// pass_lower_checks builds its test. It takes an index and no pointer, so that private arrays can
// still be promoted and interleaved. A read that gives zero outside its object is an ordinary
// branch, to a *stray read* call on its rare side.
#pragma once

#include "compiler/abi/checks.h"
#include "compiler/ir/pointers.h"
#include "compiler/kernel/kernel.h"

// Memory of unknown size counts as the middle of an object that no real address is outside.
#define BOUNDS_UNKNOWN_SIZE (UINT64_C(1) << 61)

// What a pointer may lead into.
struct bounds_object {
    unsigned number; // its place among the kernel's objects
    enum weft_object_kind kind;
    unsigned argument;
    uint64_t size;    // unless it is an argument
    const char *name; // or NULL
    // An enum weft_access bit, if the argument's footprint stands for its bounds. Otherwise 0.
    unsigned footprint;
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
    unsigned object_count;
    struct list checks;
};

// An access is inside when index < limit, as unsigned numbers.
struct bounds_values {
    LLVMValueRef index, limit, object, size,
        bytes; // i64, but for a pointer to a struct weft_object
};

// Fills in the kind, line and file.
struct bounds_site bounds_site_of(LLVMValueRef instruction, enum weft_violation_kind kind);

// Whether an argument may point past its object's start, and by how many bytes it does.
bool bounds_may_start_earlier(const struct kernel *kernel, const struct bounds_object *object);
LLVMValueRef bounds_build_before(const struct kernel *kernel, const struct bounds_object *object,
                                 LLVMValueRef argument_block);
// Of the whole object.
LLVMValueRef bounds_build_size(const struct kernel *kernel, const struct bounds_object *object,
                               LLVMValueRef argument_block);
LLVMValueRef bounds_build_limit(LLVMValueRef size, LLVMValueRef bytes, unsigned shift);
LLVMValueRef bounds_build_is_known(LLVMValueRef size);

void bounds_build_check(const struct kernel *kernel, struct bounds_check *check,
                        const struct bounds_values *values);
bool bounds_is_check(LLVMValueRef instruction);
// Whether it is one that no load may move across.
bool bounds_is_read_check(LLVMValueRef instruction);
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

// An index of shared + factor * term is inside when (uint)(term - first) < count, for a 32-bit
// term. Where every term is inside, this leaves out the last.
struct bounds_window {
    LLVMValueRef first, count; // i32
};
struct bounds_window bounds_build_window(LLVMValueRef shared, LLVMValueRef limit, int64_t factor,
                                         bool is_signed);
enum { BOUNDS_MAX_FACTOR = 1 << 29 };

// A pointer to its struct weft_object.
LLVMValueRef bounds_describe_object(const struct bounds_object *object);

// The operands of a stray read, which returns the value that the access gives. The site is null
// where it is not reported, and the object's start where no byte can be inside.
enum { STRAY_SITE, STRAY_OBJECT, STRAY_SIZE, STRAY_START, STRAY_OFFSET, STRAY_OPERAND_COUNT };

// The call that reports an access which is not made, and the one that makes a large copy whose
// source is outside its object.
#define BOUNDS_STRAY_NOTE "weft.note_stray"
#define BOUNDS_STRAY_COPY "weft.copy_outside"

static inline bool bounds_is_stray_read(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, POINTERS_STRAY_READ);
}

// The load, for a phi that joins one with its stray read. Otherwise the value itself.
LLVMValueRef bounds_skip_stray_read(LLVMValueRef value);

// A *vote* returns a condition as it is, or else true: a tile makes it true in all its lanes if it
// is in any. A branch on it is uniform, so the loads behind it do not wait for their tests.
LLVMValueRef bounds_build_vote(LLVMValueRef condition);
bool bounds_is_vote(LLVMValueRef instruction);

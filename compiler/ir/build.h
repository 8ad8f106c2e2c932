// Short forms for building instructions at ir.builder's position.
#pragma once

#include "compiler/ir/ir.h"

// These also set the source location of what is built next: none, or the instruction's.
void build_at_end(LLVMBasicBlockRef block);
void build_before(LLVMValueRef instruction);
void build_before_use(LLVMValueRef user, unsigned operand); // for a phi, in the incoming block
void build_after(LLVMValueRef instruction);                 // and after any phis
void build_at_entry(LLVMValueRef function);
void build_locate(LLVMValueRef instruction);

LLVMValueRef build_function(const char *name, LLVMTypeRef type); // internal, with no block yet
// A new block, after the current one.
LLVMBasicBlockRef build_block(const char *name);
// Moves on to a block, and keeps the source location.
void build_enter(LLVMBasicBlockRef block);
// Stack memory, in the current function's entry block.
LLVMValueRef build_variable(LLVMTypeRef type);
LLVMValueRef build_zeroed_variable(LLVMTypeRef type); // when the function starts

// An integer constant, or a vector of one.
LLVMValueRef build_integer(LLVMTypeRef type, int64_t value);
LLVMValueRef build_i32(int64_t value);
LLVMValueRef build_i64(int64_t value);
// The vector start, start + step, ...
LLVMValueRef build_steps(LLVMTypeRef element, unsigned count, int64_t start, int64_t step);

// A private constant with these bytes, aligned to 8.
LLVMValueRef build_table(const char *name, const void *bytes, size_t size);

LLVMValueRef build_binary(LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_binary_constant(LLVMOpcode opcode, LLVMValueRef left, int64_t right);
LLVMValueRef build_compare(LLVMIntPredicate predicate, LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_compare_constant(LLVMIntPredicate predicate, LLVMValueRef left, int64_t right);
LLVMValueRef build_select(LLVMValueRef condition, LLVMValueRef chosen, LLVMValueRef otherwise);
// NULL stands for true.
LLVMValueRef build_both(LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_cast(LLVMOpcode opcode, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef build_resize(LLVMValueRef value, LLVMTypeRef type, bool is_signed);
// Adds bytes to a pointer, or a number to an integer.
LLVMValueRef build_advance(LLVMValueRef value, LLVMValueRef amount);
LLVMValueRef build_advance_constant(LLVMValueRef value, int64_t amount);

LLVMValueRef build_load(LLVMTypeRef type, LLVMValueRef address, unsigned alignment);
LLVMValueRef build_store(LLVMValueRef value, LLVMValueRef address, unsigned alignment);
void build_prefetch(LLVMValueRef address);
LLVMValueRef build_read(LLVMValueRef variable);
void build_write(LLVMValueRef variable, LLVMValueRef value);

LLVMValueRef build_splat(LLVMValueRef value, unsigned count);
// `right` may be NULL. An index of -1 leaves that element undefined.
LLVMValueRef build_shuffle(LLVMValueRef left, LLVMValueRef right, const int *indices,
                           unsigned count);
// The elements start, start + step, ...
LLVMValueRef build_slice(LLVMValueRef vector, unsigned count, int start, int step);
// Joins vectors of one type end to end.
LLVMValueRef build_concatenation(const LLVMValueRef *vectors, unsigned count);
LLVMValueRef build_component(LLVMValueRef value, unsigned component);
LLVMValueRef build_from_components(LLVMTypeRef type, const LLVMValueRef *components);

LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments);
LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef *types, unsigned type_count,
                             LLVMValueRef *arguments);
// An intrinsic that is overloaded on its first operand's type alone. `right` may be NULL.
LLVMValueRef build_operation(const char *name, LLVMValueRef left, LLVMValueRef right);

// What an atomic operation stores, or NULL for one that OpenCL C does not have.
LLVMValueRef build_update(LLVMAtomicRMWBinOp operation, LLVMValueRef old, LLVMValueRef operand);

// A copy of an instruction with other operands.
LLVMValueRef build_copy(LLVMValueRef instruction, const LLVMValueRef *operands);
// Removes the claims (no wrap, in bounds, not zero, ...) that make a result poison when they fail.
void build_drop_poison_flags(LLVMValueRef instruction);
// A copy that is never poison unless an operand is. Use it for operands that the original may never
// have had, such as those of a work-item that a branch had stopped. A division may still trap.
LLVMValueRef build_speculative_copy(LLVMValueRef instruction, const LLVMValueRef *operands);

// if (condition) { ... } else { ... }, with values passed through variables.
struct build_choice {
    LLVMBasicBlockRef otherwise, end;
};
enum build_odds { BUILD_EVEN, BUILD_LIKELY, BUILD_UNLIKELY, BUILD_HARDLY };
void build_set_odds(LLVMValueRef branch, enum build_odds odds); // of its first successor
void build_branch(LLVMValueRef condition, LLVMBasicBlockRef taken, LLVMBasicBlockRef otherwise,
                  enum build_odds odds);
struct build_choice build_if(LLVMValueRef condition, enum build_odds odds);
void build_else(struct build_choice *choice);
void build_end_if(struct build_choice *choice);

// do { ... } while ((counter += step) < end), compared as unsigned numbers.
struct build_loop {
    LLVMValueRef counter;
};
struct build_loop build_loop(LLVMValueRef start);
// Returns the branch that repeats the loop.
LLVMValueRef build_end_loop(struct build_loop loop, LLVMValueRef step, LLVMValueRef end);
void build_forbid_unrolling(LLVMValueRef repeat_branch);

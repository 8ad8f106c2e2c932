// The module under compilation, and questions about its types and values.
#pragma once

#include "compiler/ir/scratch.h"
#include "compiler/ir/types.h"

#include <assert.h>
#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdint.h>

// weftc compiles one kernel at a time.
struct ir_state {
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef none, i1, i8, i32, i64, f64, pointer;
};
extern struct ir_state ir;

void ir_begin(LLVMModuleRef module);
// Also releases all scratch memory.
void ir_end(void);

enum { IR_PRIVATE, IR_GLOBAL, IR_CONSTANT, IR_LOCAL, IR_GENERIC }; // address spaces

#define EACH_FUNCTION(function)                                                                    \
    for (LLVMValueRef function = LLVMGetFirstFunction(ir.module); function;                        \
         function = LLVMGetNextFunction(function))
#define EACH_BLOCK(block, function)                                                                \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                        \
         block = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(instruction, block)                                                       \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         instruction = LLVMGetNextInstruction(instruction))
#define EACH_PHI(phi, block)                                                                       \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi);                   \
         phi = LLVMGetNextInstruction(phi))

// Snapshots, which stay valid while the IR changes.
struct list ir_instructions(LLVMValueRef function);
struct list ir_users(LLVMValueRef value); // each once

unsigned ir_bits(LLVMTypeRef type);
uint64_t ir_size(LLVMTypeRef type); // with padding

// The scalars in a value of this type, with vectors, arrays and structs taken apart.
unsigned ir_component_count(LLVMTypeRef type);
LLVMTypeRef ir_component_type(LLVMTypeRef type, unsigned component);
uint64_t ir_component_offset(LLVMTypeRef type, unsigned component);
// Of an aggregate: the number of its members, one's type, and the components before one.
unsigned ir_member_count(LLVMTypeRef type);
LLVMTypeRef ir_member_type(LLVMTypeRef type, unsigned member);
unsigned ir_member_start(LLVMTypeRef type, unsigned member);

// 0 for a value that is no instruction.
LLVMOpcode ir_opcode(LLVMValueRef value);
// The same, but a constant expression has one too.
LLVMOpcode ir_operation(LLVMValueRef value);
// Without a call's callee, unless that is a run-time value.
unsigned ir_operand_count(LLVMValueRef instruction);
const char *ir_name(LLVMValueRef value);
bool ir_constant(LLVMValueRef value, int64_t *signed_value);

// The function that a call calls, else NULL.
LLVMValueRef ir_callee(LLVMValueRef value);
bool ir_calls(LLVMValueRef value, const char *name);
// Whether the value calls this intrinsic, such as "llvm.smin", at any type.
bool ir_calls_intrinsic(LLVMValueRef value, const char *name);
bool ir_calls_any_intrinsic(LLVMValueRef value, const char *const *names); // ends with NULL

// Whether two instructions do the same to the same operands.
bool ir_is_same_operation(LLVMValueRef left, LLVMValueRef right);
// Whether a truth value is `a && b`, or with `is_and` false `a || b`, in either of LLVM's
// spellings.
bool ir_logical_terms(LLVMValueRef value, bool is_and, LLVMValueRef terms[2]);

// The address space that a pointer leads into.
unsigned ir_space(LLVMValueRef pointer);
// The address of a load, store or atomic operation, else NULL; and the type that it moves.
LLVMValueRef ir_address(LLVMValueRef instruction);
LLVMTypeRef ir_access_type(LLVMValueRef instruction);
bool ir_is_atomic(LLVMValueRef instruction);
bool ir_is_memory_copy(LLVMValueRef instruction); // memcpy, memmove or memset
// What a call says of a pointer among its operands, or else 1.
unsigned ir_stated_alignment(LLVMValueRef call, unsigned operand);
// What a pointer is an offset or a cast of.
LLVMValueRef ir_pointer_root(LLVMValueRef pointer);

// Whether a call's result depends on its arguments alone, and it changes nothing.
bool ir_is_pure_call(LLVMValueRef call);
// Whether it writes memory, or may not return.
bool ir_has_effects(LLVMValueRef instruction);
// Whether it computes its result from its operands alone. Division counts, though it may trap.
bool ir_is_arithmetic(LLVMValueRef value);
#define IR_ARITHMETIC_PREFIX "__weft_each_" // of the primitives that count
bool ir_is_division(LLVMValueRef value);
// Whether this is a constant by which the division cannot trap.
bool ir_is_safe_divisor(LLVMValueRef division, LLVMValueRef divisor);
// Whether an instruction or a constant has a variable in local memory among its operands.
bool ir_names_local_variable(LLVMValueRef value);

// A getelementptr, as base + offset + the sum of index * scale.
struct ir_offsets {
    int64_t offset;
    unsigned count;
    struct ir_term {
        LLVMValueRef index;
        int64_t scale;
    } *terms;
};
struct ir_offsets ir_gep_offsets(LLVMValueRef gep);

// How one side of an integer comparison relates to the other, given the comparison's result.
struct ir_order {
    enum { IR_BELOW, IR_AT_MOST, IR_ABOVE, IR_AT_LEAST, IR_EQUAL, IR_UNEQUAL } relation;
    bool is_signed;
};
struct ir_order ir_order_of(LLVMValueRef comparison, unsigned side, bool holds);

// The chance of a branch's successor by its weights, or one half if it has none.
double ir_stated_odds(LLVMValueRef branch, unsigned side);

// Whether both are in one block, in this order.
bool ir_precedes(LLVMValueRef first, LLVMValueRef second);

LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from);

bool ir_has_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void ir_add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                      uint64_t value);
void ir_remove_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
// Removes what a function or a call claims about a parameter or its result, such as `noundef`.
void ir_remove_value_attributes(LLVMValueRef holder, LLVMAttributeIndex index);
LLVMAttributeRef ir_attribute(const char *name, uint64_t value);
unsigned ir_metadata_kind(const char *name);
// A *tag* is metadata on an instruction that holds nothing.
bool ir_has_tag(LLVMValueRef instruction, const char *name);
void ir_add_tag(LLVMValueRef instruction, const char *name);
#define IR_FILL_TAG "weft.fill" // on what gives an unset variable a value, in a variant that checks
// The value of the attribute memory(inaccessiblemem: readwrite).
enum { IR_HIDDEN_MEMORY = 3 << 2 };
#define IR_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

static inline uint64_t ir_round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// What the parts of the reader share. Each part has a table of rules, one for each opcode.
#pragma once

#include "compiler/ir/scratch.h"
#include "compiler/ir/types.h"
#include "compiler/spirv/module.h"

#include <llvm-c/DebugInfo.h>
#include <setjmp.h>

#define SPIRV_MAX_COMPONENTS 16

struct spirv_reader {
    struct spirv_module source;
    const struct spirv_rule **rules; // by opcode
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMFastMathFlags fast_math; // what the build options allow everywhere
    bool needs_uniform_groups;
    bool may_contract;

    LLVMValueRef function;    // the one being read; a throw-away one outside them all
    LLVMBuilderRef body;      // at the end of the block being read
    LLVMBuilderRef entry;     // in a block that runs before the function's own
    unsigned parameters_read; // of that function
    struct list phis;         // its instructions that wait for their incoming values
    LLVMDIBuilderRef lines;   // NULL for a module without OpLine
    LLVMMetadataRef file;     // of the first OpLine

    const struct spirv_instruction *current;
    FILE *log;
    jmp_buf failure;
};

// One instruction on its way to LLVM.
struct spirv_step {
    struct spirv_reader *reader;
    LLVMBuilderRef builder;
    const struct spirv_rule *rule;
    const struct spirv_instruction *instruction;
    LLVMTypeRef type; // of its result, if it has one
};

// A table ends with a rule that has no function.
struct spirv_rule {
    SpvOp opcode;
    // Returns the result, or anything when there is none.
    LLVMValueRef (*translate)(const struct spirv_step *step);
    int detail;
    const char *name;  // of a built-in
    const char *kinds; // of that built-in's parameters, as spirv_call() takes them
};

extern const struct spirv_rule spirv_arithmetic_rules[], spirv_atomic_rules[],
    spirv_composite_rules[], spirv_constant_rules[], spirv_control_rules[],
    spirv_conversion_rules[], spirv_extended_rules[], spirv_function_rules[], spirv_group_rules[],
    spirv_image_rules[], spirv_line_rules[], spirv_memory_rules[], spirv_preamble_rules[],
    spirv_type_rules[];

// ---- read.c

LLVMValueRef spirv_translate(struct spirv_reader *reader, LLVMBuilderRef builder,
                             const struct spirv_instruction *instruction);

// Logs the message with the current instruction, and abandons the module.
_Noreturn void spirv_fail(struct spirv_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// ---- operands.c. Each fails the module when the operand is not what is asked for.

// For what the validator lets through and LLVM cannot take.
void spirv_require(const struct spirv_step *step, bool holds);

struct spirv_entry *spirv_entry(struct spirv_reader *reader, uint32_t id);
LLVMTypeRef spirv_type(struct spirv_reader *reader, uint32_t id);
LLVMValueRef spirv_value(struct spirv_reader *reader, uint32_t id);
uint64_t spirv_number(struct spirv_reader *reader, uint32_t id);          // of an integer constant
LLVMTypeRef spirv_pointee(struct spirv_reader *reader, uint32_t pointer); // as it is stored

uint32_t spirv_word(const struct spirv_step *step, unsigned index);
LLVMValueRef spirv_operand(const struct spirv_step *step, unsigned index);
// An operand, or its components, of that kind.
LLVMValueRef spirv_operand_of(const struct spirv_step *step, unsigned index, LLVMTypeKind kind);
// A scalar or vector operand as integers of another size.
LLVMValueRef spirv_resized_operand(const struct spirv_step *step, unsigned index, unsigned bits);
const uint32_t *spirv_result_decoration(const struct spirv_step *step, SpvDecoration kind);

// ---- values.c. A scalar is a vector of one.

LLVMValueRef spirv_int(const struct spirv_reader *reader, uint32_t number);
LLVMValueRef spirv_component(const struct spirv_step *step, LLVMValueRef vector, unsigned index);
LLVMValueRef spirv_join(const struct spirv_step *step, LLVMValueRef *components, unsigned width);
LLVMValueRef spirv_splat(const struct spirv_step *step, LLVMValueRef scalar, unsigned width);

// LLVM packs a vector of Booleans into bits, which have no addresses. So in memory, and in an array
// or a struct, each Boolean is a byte.
LLVMTypeRef spirv_stored_type(LLVMTypeRef type);
// Converts between the two forms, if that gives `type`.
LLVMValueRef spirv_as(const struct spirv_step *step, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef spirv_as_stored(const struct spirv_step *step, LLVMValueRef value);

// ---- calls.c

// Calls an OpenCL C built-in. `kinds` has a letter for each argument, which says what its LLVM type
// does not: s or u for signed or unsigned (either for a real or opaque type), c for a pointer to
// constant unsigned data, o for a memory_order and m for a memory_scope.
struct spirv_call {
    const char *name;
    const char *kinds;
    LLVMValueRef arguments[6];
    LLVMTypeRef pointee; // of every pointer among them
    LLVMTypeRef result;  // NULL for void
};
LLVMValueRef spirv_call(const struct spirv_step *step, struct spirv_call call);

// Calls a function by its symbol, and declares it first if need be.
LLVMValueRef spirv_call_symbol(const struct spirv_step *step, const char *symbol, LLVMTypeRef type,
                               LLVMValueRef *arguments, unsigned count);

// As OpenCL C spells it. A number is signed or not as asked, and a struct has no name.
const char *spirv_type_name(LLVMTypeRef type, bool is_signed);

// ---- The other parts.

// Whether this is a variable such as GlobalInvocationId, or a load of one. Both are deferred.
bool spirv_is_item_query(struct spirv_reader *reader, const struct spirv_instruction *instruction);
// What such an id holds, or with an `index` that is not NULL, one component of it.
LLVMValueRef spirv_item_query(const struct spirv_step *step, uint32_t id, LLVMValueRef index);

// "work_group" or "sub_group", by the scope in the first operand.
const char *spirv_group_prefix(const struct spirv_step *step);

// The rounding mode's suffix in the name of a built-in.
const char *spirv_rounding_suffix(const struct spirv_step *step, uint32_t mode);

// The alignment that an id is decorated with, or 0.
unsigned spirv_alignment(struct spirv_reader *reader, uint32_t id);
// Gives a function or variable the name and linkage that its decorations ask for.
void spirv_link(struct spirv_reader *reader, uint32_t id, LLVMValueRef global);
// The symbol under which a function or variable is imported or exported, or NULL.
const char *spirv_linkage_name(const struct spirv_reader *reader, uint32_t id);
// Notes the name, if any, by which the host reads and writes a variable.
void spirv_show_to_host(struct spirv_reader *reader, uint32_t id, LLVMValueRef variable);
// The intrinsic of LLVM's that a function imports, or NULL.
LLVMValueRef spirv_import_intrinsic(struct spirv_reader *reader,
                                    const struct spirv_instruction *definition);
// Fails when the name is taken.
void spirv_claim_symbol(struct spirv_reader *reader, LLVMValueRef global, const char *name);
// Names what has no linkage, once every symbol that must keep its name has it.
void spirv_name_internals(struct spirv_reader *reader);

// A function with the prototype of this OpFunction, and no name yet.
LLVMValueRef spirv_make_function(struct spirv_reader *reader,
                                 const struct spirv_instruction *definition);
void spirv_declare_function(struct spirv_reader *reader,
                            const struct spirv_instruction *definition);
// The parameter that follows an OpFunction or another parameter, or NULL.
const struct spirv_instruction *spirv_next_parameter(const struct spirv_instruction *previous);
bool spirv_is_restricted(const struct spirv_reader *reader, uint32_t id);
// Starts a body, with an entry block that leads to the block returned.
LLVMBasicBlockRef spirv_open_function(struct spirv_reader *reader, LLVMValueRef function);
LLVMValueRef spirv_call_function(LLVMBuilderRef builder, LLVMValueRef function,
                                 LLVMValueRef *arguments);
void spirv_complete_phis(struct spirv_reader *reader);

LLVMValueRef spirv_declare_kernel(struct spirv_reader *reader,
                                  const struct spirv_instruction *entry_point);
void spirv_define_kernel(struct spirv_reader *reader, const struct spirv_instruction *entry_point,
                         LLVMValueRef kernel);

void spirv_start_lines(struct spirv_reader *reader);
// Gives the function being read a scope for its lines.
void spirv_open_lines(struct spirv_reader *reader, uint32_t id);

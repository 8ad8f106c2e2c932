// Changes to the structure of a function.
#pragma once

#include "compiler/ir/ir.h"

// Moves what precedes `instruction` in its block to a new block, which takes over the predecessors
// and is returned with no terminator. The builder is left at its end.
LLVMBasicBlockRef edit_split_before(LLVMValueRef instruction);

// Ends the block under construction with a branch to such an instruction, and goes on before that.
void edit_rejoin(LLVMValueRef instruction);

void edit_replace(LLVMValueRef instruction, LLVMValueRef replacement);
void edit_replace_operand(LLVMValueRef user, LLVMValueRef old, LLVMValueRef replacement);

// Replaces a global in one function, inside constant expressions too. `replacement` must be
// available from the function's start.
void edit_replace_global(LLVMValueRef function, LLVMValueRef global, LLVMValueRef replacement);

void edit_copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index);

// An empty function with the same type and attributes. `copies` gains its parameters.
LLVMValueRef edit_copy_signature(LLVMValueRef function, const char *name, struct map *copies);

// Copies blocks to the end of `function`. Values and blocks in `copies` are substituted, and the
// new ones are added to it. A branch to a block in `exits` goes to the block that it maps to.
// Phis keep their inputs from copied blocks alone.
void edit_copy_blocks(LLVMValueRef function, const struct list *blocks, struct map *copies,
                      const struct map *exits);

LLVMValueRef edit_copy_function(LLVMValueRef function, const char *name);

// Moves all blocks to the end of another function, whose first parameters stand for their own.
void edit_move_body(LLVMValueRef from, LLVMValueRef to);

// Declares the form for vectors of a scalar, arithmetic primitive that has one operand.
LLVMValueRef edit_vector_form(LLVMValueRef primitive, unsigned lanes);

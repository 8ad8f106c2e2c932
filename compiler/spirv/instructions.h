// Cuts a module's words into instructions, before anything is known to be valid.
#pragma once

#include "compiler/spirv/module.h"

// Fills in the instructions and the definition of each id, or says in the log why it cannot.
//
// Debug information, merge instructions and alias scopes are left out: nothing here reads them, and
// compilers write many that the validator refuses. Each block comes after its dominator.
bool spirv_cut_instructions(struct spirv_module *module, size_t word_count, FILE *log);

// The string that starts at this operand, or NULL if it does not end within the instruction.
const char *spirv_string(const struct spirv_instruction *instruction, unsigned operand);

// NULL for an id that is out of bounds or that no instruction defines.
const struct spirv_instruction *spirv_definition(const struct spirv_module *module, uint32_t id);

// Whether it imports a set of instructions that only describe the source. Accepts NULL.
bool spirv_is_debug_set(const struct spirv_instruction *import);

// A valid module, cut into instructions and indexed by id. It lives in scratch memory.
#pragma once

#include "compiler/ir/scratch.h"
#include "support/wire.h"

#include <llvm-c/Core.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>

#define SPIRV_HEADER_WORDS 5

// Memory operands that each add an id.
#define SPIRV_ALIAS_MASKS                                                                          \
    (SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask)

struct spirv_instruction {
    SpvOp opcode;
    uint32_t type;         // an id, or 0
    uint32_t result;       // the same
    unsigned count;        // of words
    const uint32_t *words; // what follows the type and the result
};

struct spirv_decoration {
    const uint32_t *words; // its kind and then its operands; NULL stands for all those of `group`
    uint32_t group;
    struct spirv_decoration *next;
};

// All that is known about one id.
struct spirv_entry {
    const struct spirv_instruction *definition;
    const char *name;
    struct spirv_decoration *decorations;
    bool is_entry_point;
    struct list modes; // the OpExecutionMode instructions of a function
    LLVMTypeRef type;  // when it is a type
    LLVMValueRef value;
    LLVMValueRef owner; // the one function that can use the value, or NULL
    bool is_deferred;   // each function that uses it computes it on entry
};

struct spirv_module {
    const uint32_t *words;
    struct spirv_instruction *instructions;
    size_t count;
    struct spirv_entry *entries;
    uint32_t bound;
};

// The operands of the id's decoration of that kind, or NULL when it has none.
const uint32_t *spirv_decoration(const struct spirv_module *module, uint32_t id,
                                 SpvDecoration kind);

bool spirv_has_attribute(const struct spirv_module *module, uint32_t id,
                         SpvFunctionParameterAttribute attribute);

// One call to a built-in, and what it takes to write the instructions that replace it.
#pragma once

#include "compiler/builtins/signature.h"
#include "compiler/ir/types.h"

#include <llvm-c/Core.h>
#include <stddef.h>

// Starts each symbol of the library, so that a program's own functions cannot take its place.
#define SITE_LIBRARY_PREFIX "weft."

struct site {
    LLVMBuilderRef builder; // just before the call, with its source location
    LLVMModuleRef module;
    LLVMContextRef context;
    LLVMValueRef call;
    LLVMTypeRef result;
    const struct signature *signature;
    LLVMValueRef arguments[SIGNATURE_MAX_PARAMETERS];
};

void site_open(struct site *site, LLVMValueRef call, const struct signature *signature);

// Replaces the call with `value`, which is NULL for no result. False, with the call still there,
// when the program declared the function with another result.
bool site_close(struct site *site, LLVMValueRef value);

// Some call to the function, or NULL.
LLVMValueRef site_next_call(LLVMValueRef function);

// Whether a function is one of the library's, once that is linked.
bool site_is_in_library(LLVMValueRef function);

// Whether the call's floating-point options include this one.
bool site_allows(const struct site *site, LLVMFastMathFlags flag);

LLVMTypeRef site_number_type(const struct site *site, enum signature_element element);

// Constants, the same in every component.
LLVMValueRef site_integer(LLVMTypeRef type, int64_t value);
LLVMValueRef site_real(LLVMTypeRef type, double value);

// The value of an integer constant, or `otherwise`.
uint64_t site_constant_or(LLVMValueRef value, uint64_t otherwise);

// Makes a scalar as wide as `shape`, and leaves a vector as it is.
LLVMValueRef site_splat(const struct site *site, LLVMValueRef value, LLVMTypeRef shape);
LLVMValueRef site_component(const struct site *site, LLVMValueRef value, unsigned index);
LLVMValueRef site_as_integer(const struct site *site, LLVMValueRef value);

// The pointer in its own address space, when it was cast to generic only for this call.
LLVMValueRef site_named_pointer(LLVMValueRef pointer);
enum signature_space site_space(LLVMValueRef pointer);

// A private variable of the calling function.
LLVMValueRef site_variable(const struct site *site, LLVMTypeRef type);

// Calls an intrinsic that is overloaded on the type of its first argument.
LLVMValueRef site_intrinsic(const struct site *site, const char *name, LLVMValueRef *arguments,
                            unsigned count);

// Calls a function of primitives.h, or one of the library by its mangled name.
LLVMValueRef site_call_primitive(const struct site *site, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *arguments, unsigned count);
LLVMValueRef site_call_library(const struct site *site, const char *name, LLVMTypeRef result,
                               LLVMValueRef *arguments, unsigned count);

// Gives an instruction its PRIMITIVE_RACE_NOTE.
void site_note_for_races(LLVMValueRef instruction, unsigned note);

void site_add_attribute(LLVMValueRef function, const char *name, uint64_t value);

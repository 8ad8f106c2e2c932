// Questions about types that need no module, so they also work outside ir_begin() and ir_end().
// A scalar counts as a vector of one element.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

bool ir_is_integer(LLVMTypeRef type);
bool ir_is_pointer(LLVMTypeRef type);
bool ir_is_vector(LLVMTypeRef type);
bool ir_is_aggregate(LLVMTypeRef type);
bool ir_is_floating(LLVMTypeRef type); // or a vector of such

LLVMTypeRef ir_element_type(LLVMTypeRef type);
unsigned ir_element_count(LLVMTypeRef type);
unsigned ir_element_bits(LLVMTypeRef type); // 0 unless the elements are numbers

LLVMTypeRef ir_vector_type(LLVMTypeRef element, unsigned count);
// As many elements as `shape` has, of another type.
LLVMTypeRef ir_shaped_like(LLVMTypeRef element, LLVMTypeRef shape);
LLVMTypeRef ir_integers_like(LLVMTypeRef shape, unsigned bits);

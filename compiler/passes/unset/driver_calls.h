// Calls to the hooks of compiler/abi/unset.h. Each goes through a function of the module, whose
// attributes tell LLVM how little it touches.
#pragma once

#include "compiler/abi/unset.h"
#include "compiler/passes/unset/origins.h"

// For the line of `use`, by the work-item that runs it.
void driver_calls_report(LLVMValueRef use, enum weft_unset_use kind, LLVMValueRef origin);

LLVMValueRef driver_calls_find_cells(unsigned argument);
void driver_calls_note_write(LLVMValueRef cells, LLVMValueRef offset, LLVMValueRef bytes,
                             LLVMValueRef shadow);
void driver_calls_give_up(unsigned argument);

// Gives those functions their bodies, once all origins are known.
void driver_calls_define(const struct unset_origins *origins);

// The primitive of this enum primitive_item_query.
LLVMValueRef driver_calls_query(unsigned query);

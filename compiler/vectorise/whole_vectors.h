// In a kernel that keeps its short vectors, the lanes' vectors lie end to end in one register,
// as they do in memory. Work on whole vectors then needs no transposition. Whatever has no such
// form falls back on components.
#pragma once

#include "compiler/vectorise/emitter.h"

LLVMTypeRef emit_whole_type(const struct emitter *emitter, LLVMTypeRef type);
// Any value of a vector type, whole.
LLVMValueRef emit_whole(struct emitter *emitter, LLVMValueRef value, unsigned part);
// NULL when the instruction has no form on whole vectors.
LLVMValueRef emit_whole_instruction(struct emitter *emitter, LLVMValueRef instruction,
                                    unsigned part);
LLVMValueRef emit_repeat_lanes(LLVMValueRef vector, unsigned times);

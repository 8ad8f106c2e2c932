// Integer division, for which CPUs have no vector instruction. Doubles hold 32-bit quotients
// exactly.
#pragma once

#include "compiler/vectorise/emitter.h"

LLVMValueRef emit_division(struct emitter *emitter, LLVMValueRef instruction, unsigned part,
                           unsigned component);

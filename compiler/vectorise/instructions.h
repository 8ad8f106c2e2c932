// Chooses how each instruction is built, and builds those that touch no memory.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_instruction(struct emitter *emitter, LLVMValueRef instruction);

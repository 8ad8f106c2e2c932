// Chooses how each load and store is made.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_access(struct emitter *emitter, LLVMValueRef instruction);

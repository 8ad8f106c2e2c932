// Builds each load and store as its plan says, with what the masks at that point allow.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_access(struct emitter *emitter, LLVMValueRef instruction);

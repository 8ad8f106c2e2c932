// Lanes that update one address combine their operands, and make one atomic operation between them.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_combined_atomic(struct emitter *emitter, LLVMValueRef atomic);

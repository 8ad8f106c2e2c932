// The race checker's watches: one call to the driver for each part.
#pragma once

#include "compiler/vectorise/emitter.h"

bool emit_can_join_watches(const struct emitter *emitter, LLVMValueRef watch);
void emit_watches(struct emitter *emitter, LLVMValueRef watch);

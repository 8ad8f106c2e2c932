// The rare side of a checked read: one call to the driver makes it for all the lanes of a part.
#pragma once

#include "compiler/vectorise/emitter.h"

// Whether the lanes read one object, and a type that has a vector form.
bool emit_can_gather_strays(const struct emitter *emitter, LLVMValueRef call);
void emit_stray_reads(struct emitter *emitter, LLVMValueRef call);

void emit_vote(struct emitter *emitter, LLVMValueRef vote);

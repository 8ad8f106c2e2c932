// The primitives that move values between lanes. Each part of the tile is one sub-group, and its
// mask says which work-items are active.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_sub_group_primitive(struct emitter *emitter, LLVMValueRef call);

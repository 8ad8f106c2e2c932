// What has no vector form runs once for each lane that is on, in a loop over the mask's bits.
#pragma once

#include "compiler/ir/ir.h"
#include "compiler/vectorise/emitter.h"

void emit_lane_by_lane(struct emitter *emitter, LLVMValueRef instruction);

// The addresses of a part's lanes, in the forms that loads and stores want.
#pragma once

#include "compiler/vectorise/emitter.h"

// Where a linear address would be in the first lane, were it as linear as in the lanes that are on.
LLVMValueRef emit_linear_address(struct emitter *emitter, LLVMValueRef address, unsigned part,
                                 LLVMValueRef mask);

// Each lane's address: base + index * scale, or `pointers` when it cannot be put that way.
struct addresses {
    LLVMValueRef base, index, pointers;
    unsigned scale;
};
struct addresses emit_addresses(struct emitter *emitter, LLVMValueRef address, unsigned part);
void emit_move_addresses(struct addresses *addresses, int64_t offset);
LLVMValueRef emit_pointers(const struct addresses *addresses, int64_t offset);
LLVMValueRef emit_lane_address(const struct addresses *addresses, unsigned lane);
// Whether the lanes that are on lie `stride` bytes apart, counted from the first lane.
LLVMValueRef emit_has_stride(const struct addresses *addresses, int64_t stride, LLVMValueRef mask);
// Where a lane or a part that is off can access a value of this type.
LLVMValueRef emit_sink(struct emitter *emitter, LLVMTypeRef pointer_type, LLVMTypeRef accessed);

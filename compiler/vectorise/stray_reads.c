#include "compiler/vectorise/stray_reads.h"

#include "compiler/ir/build.h"
#include "compiler/kernel/check_report.h"
#include "compiler/vectorise/values.h"

#include <stddef.h>

bool emit_can_gather_strays(const struct emitter *emitter, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call), element = ir_element_type(type);
    for (unsigned i = STRAY_SITE; i <= STRAY_SIZE; i++)
        if (emit_shape(emitter, LLVMGetOperand(call, i))->stride[AXIS_LANE])
            return false;
    return type != ir.none && !ir_is_aggregate(type) && ir_bits(element) == 8 * ir_size(element);
}

static LLVMValueRef spill(struct emitter *emitter, LLVMValueRef value, unsigned part)
{
    LLVMValueRef vector = emit_vector(emitter, value, part, 0);
    LLVMValueRef variable = build_variable(LLVMTypeOf(vector));
    build_write(variable, vector);
    return variable;
}

void emit_stray_reads(struct emitter *emitter, LLVMValueRef call)
{
    const struct shape *shape = emit_shape(emitter, call);
    LLVMTypeRef type = LLVMTypeOf(call), wide = emit_wide_type(emitter, type, 0);
    LLVMValueRef address = LLVMGetOperand(call, STRAY_ADDRESS);
    unsigned count = ir_component_count(type);
    int64_t element_size = (int64_t)ir_size(ir_element_type(type));
    LLVMValueRef results = build_variable(LLVMArrayType2(wide, count));
    EACH_PART (part, emitter, shape) {
        LLVMValueRef mask = emit_mask(emitter, shape, part);
        LLVMValueRef arguments[] = {
            emit_scalar(emitter, LLVMGetOperand(call, STRAY_SITE), part, NULL),
            emit_scalar(emitter, LLVMGetOperand(call, STRAY_OBJECT), part, NULL),
            emit_scalar(emitter, LLVMGetOperand(call, STRAY_SIZE), part, NULL),
            LLVMIsNull(address) ? address : spill(emitter, address, part),
            spill(emitter, LLVMGetOperand(call, STRAY_OFFSET), part),
            results,
            build_i64(count * element_size),
            build_i64(element_size),
            build_resize(emit_mask_bits(mask ? mask : emit_all_lanes(emitter)), ir.i32, false),
            build_i32(emitter->lanes)};
        bounds_call_hook(offsetof(struct weft_hooks, read_strays), arguments,
                         sizeof arguments / sizeof *arguments);
        for (unsigned i = 0; i < count; i++)
            emit_slots(emitter, call, part)[i] = build_load(
                wide, build_advance_constant(results, i * element_size * emitter->lanes), 1);
    }
}

void emit_vote(struct emitter *emitter, LLVMValueRef vote)
{
    LLVMValueRef condition = LLVMGetOperand(vote, 0), any = NULL;
    const struct shape *shape = emit_shape(emitter, condition);
    EACH_PART (part, emitter, shape) {
        // What a lane that is off has computed may be poison.
        LLVMValueRef own = shape_is_varying(shape) ? emit_vector(emitter, condition, part, 0)
                                                   : emit_scalar(emitter, condition, part, NULL);
        own = LLVMBuildFreeze(ir.builder, own, "");
        LLVMValueRef mask = shape_is_varying(shape) ? emit_mask(emitter, shape, part)
                                                    : emit_is_needed(emitter, shape, part);
        own = mask ? build_binary(LLVMAnd, own, mask) : own;
        any = any ? build_binary(LLVMOr, any, own) : own;
    }
    *emit_slots(emitter, vote, 0) = shape_is_varying(shape) ? emit_any(any) : any;
}

#include "compiler/vectorise/stray_reads.h"

#include "compiler/ir/build.h"
#include "compiler/kernel/check_report.h"
#include "compiler/vectorise/values.h"

#include <stddef.h>

bool emit_can_gather_strays(const struct emitter *emitter, LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call), element = ir_element_type(type);
    for (unsigned i = STRAY_SITE; i <= STRAY_START; i++)
        if (!shape_is_uniform(emit_shape(emitter, LLVMGetOperand(call, i))))
            return false;
    return type != ir.none && !ir_is_aggregate(type) && ir_bits(element) == 8 * ir_size(element);
}

void emit_stray_reads(struct emitter *emitter, LLVMValueRef call)
{
    const struct shape *shape = emit_shape(emitter, call);
    LLVMTypeRef type = LLVMTypeOf(call), wide = emit_wide_type(emitter, type, 0);
    int64_t count = ir_component_count(type), size = (int64_t)ir_size(ir_element_type(type));
    int64_t lanes = 0, first = 0;
    EACH_PART (part, emitter, shape)
        lanes += emitter->lanes;
    LLVMValueRef offsets = build_variable(LLVMArrayType2(ir.i64, lanes));
    LLVMValueRef results = build_variable(LLVMArrayType2(ir_element_type(type), count * lanes));
    EACH_PART (part, emitter, shape) {
        LLVMValueRef own = emit_vector(emitter, LLVMGetOperand(call, STRAY_OFFSET), part, 0);
        LLVMValueRef mask = emit_mask(emitter, shape, part);
        if (mask)
            own = build_select(mask, own, build_splat(build_i64(WEFT_IDLE_OFFSET), emitter->lanes));
        build_store(own, build_advance_constant(offsets, 8 * first), 8);
        first += emitter->lanes;
    }
    LLVMValueRef arguments[] = {[STRAY_OFFSET] = offsets,
                                results,
                                build_i64(count * size),
                                build_i64(size),
                                build_i64(lanes)};
    for (unsigned i = STRAY_SITE; i <= STRAY_START; i++)
        arguments[i] = emit_scalar(emitter, LLVMGetOperand(call, i), 0, NULL);
    bounds_call_hook(offsetof(struct weft_hooks, read_strays), arguments,
                     sizeof arguments / sizeof *arguments);
    first = 0;
    EACH_PART (part, emitter, shape) {
        for (int64_t i = 0; i < count; i++)
            emit_slots(emitter, call, part)[i] =
                build_load(wide, build_advance_constant(results, (i * lanes + first) * size), 1);
        first += emitter->lanes;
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

#include "compiler/vectorise/stray_reads.h"

#include "compiler/ir/build.h"
#include "compiler/kernel/check_report.h"
#include "compiler/vectorise/values.h"

#include <stddef.h>

enum { MAX_TESTS = 16, MAX_STRIDE = 1 << 20 };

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

static LLVMValueRef holds_in_any_lane(struct emitter *emitter, LLVMValueRef condition)
{
    LLVMValueRef any = NULL;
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
    return shape_is_varying(shape) ? emit_any(any) : any;
}

// Lists the tests `index >= limit` that a condition joins, if all their indices are linear.
static bool find_linear_tests(const struct emitter *emitter, LLVMValueRef condition,
                              struct list *tests)
{
    LLVMValueRef terms[2];
    if (ir_logical_terms(condition, false, terms))
        return tests->count < MAX_TESTS && find_linear_tests(emitter, terms[0], tests) &&
               find_linear_tests(emitter, terms[1], tests);
    if (ir_opcode(condition) != LLVMICmp)
        return false;
    list_add(tests, condition);
    unsigned side = shape_is_uniform(emit_shape(emitter, LLVMGetOperand(condition, 0)));
    struct ir_order order = ir_order_of(condition, side, true);
    const struct shape *index = emit_shape(emitter, LLVMGetOperand(condition, side));
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (index->stride[axis] < 0 || index->stride[axis] > MAX_STRIDE)
            return false;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(condition, 0));
    return (type == ir.i32 || type == ir.i64) && index->exact_bits >= 32 && !order.is_signed &&
           (order.relation == IR_AT_LEAST || order.relation == IR_ABOVE) &&
           shape_is_uniform(emit_shape(emitter, LLVMGetOperand(condition, !side)));
}

// Tests the first lane, whether it is on or not, against a limit that leaves room for the others.
static LLVMValueRef may_hold(struct emitter *emitter, LLVMValueRef test)
{
    unsigned side = shape_is_uniform(emit_shape(emitter, LLVMGetOperand(test, 0)));
    LLVMValueRef index = LLVMGetOperand(test, side);
    const struct shape *shape = emit_shape(emitter, index);
    int64_t spread = emit_part_offset(emitter, shape, emitter->parts - 1) +
                     shape->stride[AXIS_LANE] * (emitter->lanes - 1);
    LLVMValueRef limit =
        build_operation("llvm.usub.sat", emit_scalar(emitter, LLVMGetOperand(test, !side), 0, NULL),
                        build_integer(LLVMTypeOf(index), spread));
    LLVMValueRef holds = build_compare(LLVMIntUGE, emit_scalar(emitter, index, 0, NULL), limit);
    if (!shape_is_exact(shape)) { // a later lane may have wrapped
        LLVMValueRef last =
            emit_scalar(emitter, index, emitter->parts - 1, build_i32(emitter->lanes - 1));
        holds =
            build_binary(LLVMOr, holds,
                         build_compare(LLVMIntUGE, last,
                                       emit_scalar(emitter, LLVMGetOperand(test, !side), 0, NULL)));
    }
    return LLVMBuildFreeze(ir.builder, holds, "");
}

void emit_vote(struct emitter *emitter, LLVMValueRef vote)
{
    LLVMValueRef condition = LLVMGetOperand(vote, 0), is_near_end = NULL;
    struct list tests = {0};
    if (!shape_is_varying(emit_shape(emitter, condition)) ||
        !find_linear_tests(emitter, condition, &tests)) {
        *emit_slots(emitter, vote, 0) = holds_in_any_lane(emitter, condition);
        return;
    }
    LIST_EACH (LLVMValueRef, test, tests)
        is_near_end = is_near_end ? build_binary(LLVMOr, is_near_end, may_hold(emitter, test))
                                  : may_hold(emitter, test);
    LLVMValueRef result = build_variable(ir.i1);
    build_write(result, LLVMConstNull(ir.i1));
    struct build_choice choice = build_if(is_near_end, BUILD_HARDLY);
    build_write(result, holds_in_any_lane(emitter, condition));
    build_end_if(&choice);
    *emit_slots(emitter, vote, 0) = build_read(result);
}

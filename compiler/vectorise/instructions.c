#include "compiler/vectorise/instructions.h"

#include "compiler/analysis/access_kinds.h"
#include "compiler/analysis/widenable.h"
#include "compiler/ir/build.h"
#include "compiler/ir/poison.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/race_calls.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/vectorise/atomics.h"
#include "compiler/vectorise/bounds_tests.h"
#include "compiler/vectorise/calls.h"
#include "compiler/vectorise/division.h"
#include "compiler/vectorise/elementwise.h"
#include "compiler/vectorise/lane_by_lane.h"
#include "compiler/vectorise/memory/choose_access.h"
#include "compiler/vectorise/speculation_tests.h"
#include "compiler/vectorise/stray_reads.h"
#include "compiler/vectorise/sub_groups.h"
#include "compiler/vectorise/values.h"
#include "compiler/vectorise/watches.h"
#include "compiler/vectorise/whole_vectors.h"

static LLVMValueRef operand_vector(struct emitter *emitter, LLVMValueRef instruction,
                                   unsigned operand, unsigned part, unsigned component)
{
    LLVMValueRef value = LLVMGetOperand(instruction, operand);
    return emit_vector(emitter, value, part,
                       ir_component_count(LLVMTypeOf(value)) > 1 ? component : 0);
}

static LLVMTypeRef bits_type(const struct emitter *emitter, unsigned bits)
{
    return LLVMVectorType(LLVMIntTypeInContext(ir.context, bits), emitter->lanes);
}

// One component of a bitcast, from the bits of those that it overlaps.
static LLVMValueRef regroup(struct emitter *emitter, LLVMValueRef cast, unsigned part,
                            unsigned component)
{
    LLVMValueRef source = LLVMGetOperand(cast, 0), result = NULL;
    unsigned from = ir_bits(ir_element_type(LLVMTypeOf(source)));
    unsigned to = ir_bits(ir_element_type(LLVMTypeOf(cast))), start = component * to;
    for (unsigned i = start / from; i * from < start + to; i++) {
        LLVMValueRef piece = build_cast(LLVMBitCast, emit_vector(emitter, source, part, i),
                                        bits_type(emitter, from));
        if (i * from < start)
            piece = build_binary_constant(LLVMLShr, piece, start - i * from);
        // A vector of three has an undefined fourth, which must not spoil its neighbour.
        if (from < to)
            piece = LLVMBuildFreeze(ir.builder, piece, "");
        piece = build_resize(piece, bits_type(emitter, to), false);
        if (i * from > start)
            piece = build_binary_constant(LLVMShl, piece, i * from - start);
        result = result ? build_binary(LLVMOr, result, piece) : piece;
    }
    return build_cast(LLVMBitCast, result, emit_wide_type(emitter, LLVMTypeOf(cast), component));
}

static LLVMValueRef pick(struct emitter *emitter, LLVMValueRef index, unsigned part,
                         unsigned component, LLVMValueRef chosen, LLVMValueRef otherwise)
{
    LLVMValueRef matches =
        build_compare_constant(LLVMIntEQ, emit_vector(emitter, index, part, 0), component);
    if (LLVMIsAConstantInt(index))
        return LLVMIsNull(matches) ? otherwise : chosen;
    return build_select(matches, chosen, otherwise);
}

static LLVMValueRef extract_element(struct emitter *emitter, LLVMValueRef extract, unsigned part)
{
    LLVMValueRef vector = LLVMGetOperand(extract, 0);
    LLVMValueRef result = emit_vector(emitter, vector, part, 0);
    for (unsigned i = 1; i < ir_component_count(LLVMTypeOf(vector)); i++)
        result = pick(emitter, LLVMGetOperand(extract, 1), part, i,
                      emit_vector(emitter, vector, part, i), result);
    return result;
}

static LLVMValueRef shuffled(struct emitter *emitter, LLVMValueRef shuffle, unsigned part,
                             unsigned component)
{
    int index = LLVMGetMaskValue(shuffle, component);
    if (index == LLVMGetUndefMaskElem())
        return LLVMGetPoison(emit_wide_type(emitter, LLVMTypeOf(shuffle), 0));
    unsigned count = ir_component_count(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    return emit_vector(emitter, LLVMGetOperand(shuffle, (unsigned)index / count), part,
                       (unsigned)index % count);
}

// The first component that an extractvalue or insertvalue names.
static unsigned named_component(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    unsigned start = 0;
    for (unsigned i = 0; i < LLVMGetNumIndices(instruction); i++) {
        start += ir_member_start(type, LLVMGetIndices(instruction)[i]);
        type = ir_member_type(type, LLVMGetIndices(instruction)[i]);
    }
    return start;
}

static LLVMValueRef varying_component(struct emitter *emitter, LLVMValueRef instruction,
                                      unsigned part, unsigned component)
{
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    switch (ir_opcode(instruction)) {
    case LLVMBitCast:
        return regroup(emitter, instruction, part, component);
    case LLVMExtractElement:
        return extract_element(emitter, instruction, part);
    case LLVMInsertElement:
        return pick(emitter, LLVMGetOperand(instruction, 2), part, component,
                    emit_vector(emitter, LLVMGetOperand(instruction, 1), part, 0),
                    emit_vector(emitter, first, part, component));
    case LLVMShuffleVector:
        return shuffled(emitter, instruction, part, component);
    case LLVMExtractValue:
        return emit_vector(emitter, first, part, named_component(instruction) + component);
    case LLVMInsertValue: {
        LLVMValueRef member = LLVMGetOperand(instruction, 1);
        unsigned within = component - named_component(instruction);
        return within < ir_component_count(LLVMTypeOf(member))
                   ? emit_vector(emitter, member, part, within)
                   : emit_vector(emitter, first, part, component);
    }
    default:
        break;
    }
    if (ir_is_division(instruction))
        return emit_division(emitter, instruction, part, component);
    LLVMValueRef operands[ir_operand_count(instruction)];
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        operands[i] = operand_vector(emitter, instruction, i, part, component);
    if (widenable_reports_overflow(instruction)) {
        LLVMTypeRef type = LLVMTypeOf(operands[0]);
        return LLVMBuildExtractValue(ir.builder, emit_overloaded(instruction, &type, 1, operands),
                                     component, "");
    }
    return emit_elementwise(instruction, operands,
                            emit_wide_type(emitter, LLVMTypeOf(instruction), component));
}

// An instruction that all the lanes of a part share, or whose first lane stands for them.
static LLVMValueRef copy_scalar(struct emitter *emitter, LLVMValueRef instruction, unsigned part)
{
    const struct shape *shape = emit_shape(emitter, instruction);
    LLVMValueRef operands[ir_operand_count(instruction) + 1];
    bool is_shared = shape_is_uniform(shape);
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        is_shared &= shape_is_uniform(emit_shape(emitter, operand));
        // The side of a select that a check has ruled out may vary.
        operands[i] = shape_is_varying(emit_shape(emitter, operand))
                          ? LLVMConstNull(LLVMTypeOf(operand))
                          : emit_scalar(emitter, operand, part, NULL);
    }
    bool may_trap = !ir_is_arithmetic(instruction) ||
                    (ir_is_division(instruction) && !LLVMIsAConstant(operands[1]));
    LLVMValueRef needed = may_trap ? emit_is_needed(emitter, shape, part) : NULL;
    // After a check, one part's early values stand for the others', so an idle part needs them too.
    if (needed && shape->is_early && ir_is_division(instruction)) {
        operands[1] = speculation_safe_divisor(instruction, operands[1]);
        needed = NULL;
    }
    // Even outside any branch, `lid - d` may carry `nuw` for the sake of a guard further on. In a
    // first lane that the guard stops it would be poison, and so would every lane that is derived
    // from it.
    if (!needed)
        return is_shared && !emitter->mask.may_be_empty
                   ? build_copy(instruction, operands)
                   : build_speculative_copy(instruction, operands);
    LLVMValueRef result = NULL;
    if (LLVMTypeOf(instruction) != ir.none) {
        result = build_variable(LLVMTypeOf(instruction));
        build_write(result, LLVMConstNull(LLVMTypeOf(instruction)));
    }
    struct build_choice choice = build_if(needed, BUILD_EVEN);
    LLVMValueRef copy = build_speculative_copy(instruction, operands);
    if (result)
        build_write(result, copy);
    build_end_if(&choice);
    return result ? build_read(result) : NULL;
}

static void emit_varying(struct emitter *emitter, LLVMValueRef instruction, unsigned part)
{
    LLVMValueRef whole = emit_is_whole(emitter, instruction)
                             ? emit_whole_instruction(emitter, instruction, part)
                             : NULL;
    if (whole)
        *emit_whole_slot(emitter, instruction, part) = whole;
    for (unsigned i = 0; !whole && i < emit_slot_count(emitter, instruction); i++)
        emit_slots(emitter, instruction, part)[i] =
            varying_component(emitter, instruction, part, i);
}

void emit_instruction(struct emitter *emitter, LLVMValueRef instruction)
{
    const struct shape *shape = emit_shape(emitter, instruction);
    build_locate(instruction);
    if (ir_opcode(instruction) == LLVMFence) {
        build_copy(instruction, NULL);
    } else if (sub_groups_is_primitive(instruction)) {
        emit_sub_group_primitive(emitter, instruction);
    } else if (bounds_is_check(instruction)) {
        emit_bounds_check(emitter, instruction);
    } else if (races_is_watch(instruction) && emit_can_join_watches(emitter, instruction)) {
        emit_watches(emitter, instruction);
    } else if (bounds_is_vote(instruction)) {
        emit_vote(emitter, instruction);
    } else if (emitter->lanes > 1 && ir_address(instruction) && access_can_widen(instruction)) {
        emit_access(emitter, instruction);
    } else if (!shape_is_varying(shape)) {
        EACH_PART (part, emitter, shape) {
            LLVMValueRef copy = copy_scalar(emitter, instruction, part);
            assert(shape_is_uniform(shape) || !copy || !LLVMIsAInstruction(copy) ||
                   !poison_has_flags(copy));
            *emit_slots(emitter, instruction, part) = copy;
        }
    } else if (widenable_instruction(instruction)) {
        EACH_PART (part, emitter, shape)
            emit_varying(emitter, instruction, part);
    } else if (bounds_is_stray_read(instruction) && emit_can_gather_strays(emitter, instruction)) {
        emit_stray_reads(emitter, instruction);
    } else if (access_can_combine(emitter->shapes, instruction)) {
        emit_combined_atomic(emitter, instruction);
    } else if (widenable_call(instruction)) {
        emit_vector_call(emitter, instruction);
    } else {
        emit_lane_by_lane(emitter, instruction);
    }
}

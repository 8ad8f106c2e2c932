#include "compiler/vectorise/bounds_tests.h"

#include "compiler/analysis/lane_index.h"
#include "compiler/analysis/ranges.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/check_report.h"
#include "compiler/vectorise/values.h"

#include <stdlib.h>

enum { MAX_STRIDE = 1 << 30 };
enum { MAX_OPERANDS = sizeof(struct bounds_values) / sizeof(LLVMValueRef) };

struct tile_check {
    struct emitter *emitter;
    const struct bounds_check *check;
    LLVMValueRef call;
    bool has_one_object; // for the whole tile
};

static LLVMValueRef parameter_of(struct emitter *emitter, unsigned index, unsigned part,
                                 LLVMValueRef lane)
{
    return emit_scalar(emitter, LLVMGetParam(emitter->shapes->cfg->function, index), part, lane);
}

static LLVMValueRef in_lane(struct emitter *emitter, LLVMValueRef value, unsigned part,
                            LLVMValueRef lane)
{
    if (!shape_is_varying(emit_shape(emitter, value)))
        return emit_scalar(emitter, value, part, lane);
    return LLVMBuildExtractElement(ir.builder, emit_vector(emitter, value, part, 0), lane, "");
}

// `index` stands in for the call's own.
static struct bounds_values values_with(const struct tile_check *tile, LLVMValueRef index,
                                        unsigned part, LLVMValueRef lane)
{
    LLVMValueRef operands[MAX_OPERANDS] = {index};
    for (unsigned i = 1; i < ir_operand_count(tile->call); i++)
        operands[i] = in_lane(tile->emitter, LLVMGetOperand(tile->call, i), part, lane);
    return bounds_build_values(tile->emitter->shapes->kernel, tile->check, operands,
                               parameter_of(tile->emitter, PARAMETER_ARGUMENT_BLOCK, 0, NULL));
}

static void find_parameters(struct emitter *emitter, unsigned part, LLVMValueRef lane,
                            LLVMValueRef parameters[PARAMETER_FIRST_ARGUMENT])
{
    for (unsigned i = 0; i < PARAMETER_FIRST_ARGUMENT; i++)
        parameters[i] = parameter_of(emitter, i, part, i < PARAMETER_GROUP_ID ? lane : NULL);
}

// ---- Lane by lane, in vectors

// An index as shared + factor * term, where only the term differs between lanes.
struct split_index {
    struct affine shared;
    LLVMValueRef term;
    int64_t factor;
    bool is_narrow, is_signed; // the term is a 32-bit number
};

static void narrow(const struct emitter *emitter, struct split_index *split)
{
    LLVMOpcode opcode = ir_opcode(split->term);
    struct range range = range_of(emitter->shapes, split->term);
    split->is_signed = range.low < 0;
    split->is_narrow = split->is_signed ? range.low >= INT32_MIN && range.high <= INT32_MAX
                                        : range.high <= UINT32_MAX;
    if (split->is_narrow && (opcode == LLVMSExt || opcode == LLVMZExt) &&
        LLVMTypeOf(LLVMGetOperand(split->term, 0)) == ir.i32) {
        split->is_signed = opcode == LLVMSExt;
        split->term = LLVMGetOperand(split->term, 0);
    }
}

static struct split_index split_index(const struct emitter *emitter, LLVMValueRef index)
{
    struct split_index whole = {.term = index, .factor = 1};
    struct lane_index parts;
    if (!lane_index_of(emitter->shapes, index, &parts) || parts.varying.scale > BOUNDS_MAX_FACTOR)
        return whole;
    struct split_index split = {parts.shared, parts.varying.value, parts.varying.scale, false,
                                false};
    narrow(emitter, &split);
    return split.is_narrow ? split : whole;
}

// What one part's lanes are, and which of them seem to be outside.
struct part_test {
    LLVMValueRef terms, shared, suspects;
};

static LLVMValueRef test_narrow(const struct split_index *split, LLVMValueRef terms,
                                const struct bounds_values *shared)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(terms));
    struct bounds_window window =
        bounds_build_window(shared->index, shared->limit, split->factor, split->is_signed);
    // Shifted so that the comparison is the signed one, which every CPU has.
    LLVMValueRef first = build_binary_constant(LLVMXor, window.first, INT32_MIN);
    LLVMValueRef count = build_binary_constant(LLVMXor, window.count, INT32_MIN);
    return build_compare(LLVMIntSGE, build_binary(LLVMSub, terms, build_splat(first, lanes)),
                         build_splat(count, lanes));
}

static struct part_test test_part(const struct tile_check *tile, const struct split_index *split,
                                  unsigned part)
{
    struct emitter *emitter = tile->emitter;
    struct part_test test = {
        emit_vector(emitter, split->term, part, 0),
        build_advance_constant(emit_shared_terms(emitter, &split->shared, ir.i64, part),
                               split->shared.constant),
        NULL};
    struct bounds_values shared = values_with(tile, test.shared, part, NULL);
    if (split->is_narrow) {
        test.terms = build_resize(test.terms, LLVMVectorType(ir.i32, emitter->lanes), false);
        test.suspects = test_narrow(split, test.terms, &shared);
    } else {
        test.suspects = build_compare(
            LLVMIntUGE, build_advance(test.terms, build_splat(shared.index, emitter->lanes)),
            build_splat(shared.limit, emitter->lanes));
    }
    test.suspects = LLVMBuildFreeze(ir.builder, test.suspects, "");
    if (emitter->mask.parts)
        test.suspects = build_binary(LLVMAnd, test.suspects, emitter->mask.parts[part]);
    return test;
}

// The narrow test leaves out the last term of a full range, so its suspect is tested again.
static void report_suspect(const struct tile_check *tile, const struct split_index *split,
                           const struct part_test *tests, const unsigned *parts, unsigned count)
{
    struct emitter *emitter = tile->emitter;
    struct part_test chosen = tests[count - 1];
    LLVMValueRef parameters[PARAMETER_FIRST_ARGUMENT];
    find_parameters(emitter, parts[count - 1], NULL, parameters);
    for (unsigned i = count - 1; i-- > 0;) {
        LLVMValueRef has_one = emit_any(tests[i].suspects);
        chosen.terms = build_select(has_one, tests[i].terms, chosen.terms);
        chosen.shared = build_select(has_one, tests[i].shared, chosen.shared);
        chosen.suspects = build_select(has_one, tests[i].suspects, chosen.suspects);
        for (unsigned d = PARAMETER_POSITION; d < PARAMETER_GROUP_ID; d++)
            parameters[d] =
                build_select(has_one, parameter_of(emitter, d, parts[i], NULL), parameters[d]);
    }
    LLVMValueRef lane = emit_first_lane(chosen.suspects);
    LLVMValueRef *position = &parameters[PARAMETER_POSITION + emitter->shapes->tile.lane_dimension];
    *position = build_advance(*position, lane);
    LLVMValueRef term = build_resize(LLVMBuildExtractElement(ir.builder, chosen.terms, lane, ""),
                                     ir.i64, split->is_signed);
    struct bounds_values values = values_with(
        tile, build_advance(chosen.shared, build_binary_constant(LLVMMul, term, split->factor)), 0,
        NULL);
    struct build_choice choice =
        build_if(build_compare(LLVMIntUGE, values.index, values.limit), BUILD_EVEN);
    bounds_build_report(emitter->shapes->kernel, tile->check, &values, parameters, BOUNDS_ONE_ITEM);
    build_end_if(&choice);
}

static void test_lanes(const struct tile_check *tile, const unsigned *parts, unsigned count)
{
    struct split_index split = split_index(tile->emitter, LLVMGetOperand(tile->call, 0));
    struct part_test tests[count];
    LLVMValueRef suspects = NULL;
    for (unsigned i = 0; i < count; i++) {
        tests[i] = test_part(tile, &split, parts[i]);
        suspects = i ? build_binary(LLVMOr, suspects, tests[i].suspects) : tests[i].suspects;
    }
    struct build_choice choice = build_if(emit_any(suspects), BUILD_HARDLY);
    report_suspect(tile, &split, tests, parts, count);
    build_end_if(&choice);
}

// Where work-items may access different objects.
static void test_own_limits(const struct tile_check *tile, unsigned part)
{
    struct emitter *emitter = tile->emitter;
    LLVMValueRef index = LLVMGetOperand(tile->call, 0), parameters[PARAMETER_FIRST_ARGUMENT];
    LLVMValueRef outside =
        build_compare(LLVMIntUGE, emit_vector(emitter, index, part, 0),
                      emit_vector(emitter, LLVMGetOperand(tile->call, 1), part, 0));
    outside = build_both(emitter->mask.parts ? emitter->mask.parts[part] : NULL, outside);
    struct build_choice choice = build_if(emit_any(outside), BUILD_HARDLY);
    LLVMValueRef lane = emit_first_lane(outside);
    struct bounds_values values =
        values_with(tile, in_lane(emitter, index, part, lane), part, lane);
    find_parameters(emitter, part, lane, parameters);
    bounds_build_report(emitter->shapes->kernel, tile->check, &values, parameters, BOUNDS_ONE_ITEM);
    build_end_if(&choice);
}

// ---- Linear indices

static bool is_linear(const struct shape *shape)
{
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (shape->stride[axis] != SHAPE_IRREGULAR &&
            (shape->stride[axis] > MAX_STRIDE || shape->stride[axis] < -MAX_STRIDE))
            return false;
    return !shape_is_varying(shape);
}

// The work-items that share a home part.
static struct bounds_items items_of(const struct tile *tile, const struct shape *shape)
{
    unsigned lanes = tile->extent[AXIS_LANE];
    struct bounds_items items = {
        lanes, lanes, 1, tile->lane_dimension, tile->row_dimension, shape->stride[AXIS_LANE], 0, 0};
    if (shape->stride[AXIS_COLUMN] != SHAPE_IRREGULAR) {
        items.length *= tile->extent[AXIS_COLUMN];
        items.column_stride = shape->stride[AXIS_COLUMN];
    }
    if (shape->stride[AXIS_ROW] != SHAPE_IRREGULAR) {
        items.rows = tile->extent[AXIS_ROW];
        items.row_stride = shape->stride[AXIS_ROW];
    }
    return items;
}

// Tests the work-item with the lowest index, against a limit that leaves room for the others. If an
// inexact index wraps on the way to the highest, that one is outside.
static void test_linear(const struct tile_check *tile, unsigned home)
{
    struct emitter *emitter = tile->emitter;
    LLVMValueRef index = LLVMGetOperand(tile->call, 0);
    const struct shape *shape = emit_shape(emitter, index);
    unsigned parts[emitter->parts], count = 0, lowest = home, last = home;
    int64_t highest = 0, across = shape->stride[AXIS_LANE] * (emitter->lanes - 1);
    for (unsigned part = home; part < emitter->parts; part++) {
        if (emit_home(emitter, shape, part) != home)
            continue;
        int64_t offset = emit_part_offset(emitter, shape, part);
        lowest = offset < emit_part_offset(emitter, shape, lowest) ? part : lowest;
        last = offset > highest ? part : last;
        highest = offset > highest ? offset : highest;
        parts[count++] = part;
    }
    int64_t spread = highest - emit_part_offset(emitter, shape, lowest) + llabs(across);
    LLVMValueRef lane = across < 0 ? build_i32(emitter->lanes - 1) : NULL;
    struct bounds_values values =
        values_with(tile, emit_scalar(emitter, index, lowest, lane), 0, NULL);
    LLVMValueRef limit = build_operation("llvm.usub.sat", values.limit, build_i64(spread));
    LLVMValueRef is_suspect = build_compare(LLVMIntUGE, values.index, limit);
    if (!shape_is_exact(shape)) {
        values = values_with(
            tile, emit_scalar(emitter, index, last, lane ? NULL : build_i32(emitter->lanes - 1)), 0,
            NULL);
        is_suspect =
            build_binary(LLVMOr, is_suspect, build_compare(LLVMIntUGE, values.index, values.limit));
    }
    struct build_choice choice = build_if(is_suspect, BUILD_HARDLY);
    if (emitter->mask.parts || emitter->shapes->kernel->facts.is_linearised ||
        !shape_is_exact(shape)) {
        test_lanes(tile, parts, count);
    } else {
        LLVMValueRef parameters[PARAMETER_FIRST_ARGUMENT];
        find_parameters(emitter, home, NULL, parameters);
        values = values_with(tile, emit_scalar(emitter, index, home, NULL), 0, NULL);
        bounds_build_report(emitter->shapes->kernel, tile->check, &values, parameters,
                            items_of(&emitter->shapes->tile, shape));
    }
    build_end_if(&choice);
}

void emit_bounds_check(struct emitter *emitter, LLVMValueRef call)
{
    struct tile_check tile = {emitter, bounds_check_of(emitter->shapes->kernel, call), call, true};
    for (unsigned i = 1; i < ir_operand_count(call); i++)
        tile.has_one_object &= shape_is_uniform(emit_shape(emitter, LLVMGetOperand(call, i)));
    const struct shape *shape = emit_shape(emitter, LLVMGetOperand(call, 0));
    if (!tile.has_one_object) {
        for (unsigned part = 0; part < emitter->parts; part++)
            test_own_limits(&tile, part);
    } else if (is_linear(shape)) {
        EACH_PART (home, emitter, shape)
            test_linear(&tile, home);
    } else {
        unsigned parts[emitter->parts];
        for (unsigned part = 0; part < emitter->parts; part++)
            parts[part] = part;
        test_lanes(&tile, parts, emitter->parts);
    }
}

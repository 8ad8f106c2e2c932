#include "compiler/passes/groups/item_loops.h"

#include "compiler/cost/region_cost.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/vectorise/speculation_tests.h"
#include "compiler/vectorise/vectorise.h"

// LLVM's time grows faster than a function does, above all once it has hoisted much out of a loop.
// Past these, a tile or a region's loops are a function of their own, whose call costs little.
enum { LARGE_TILE = 3000, MANY_REGIONS = 24 };

struct nest {
    const struct kernel *kernel;
    const struct region_plan *plan;
    LLVMValueRef *parameters;
    LLVMValueRef first[3], end[3];
};

static LLVMValueRef index_constant(const struct nest *nest, unsigned value)
{
    return build_integer(nest->kernel->index_type, value);
}

static void set_slots(const struct nest *nest, unsigned count)
{
    nest->parameters[PARAMETER_SLOT] = index_constant(nest, 0);
    nest->parameters[PARAMETER_SLOT_COUNT] = index_constant(nest, count);
}

// Whether `length` more positions lie before the end.
static LLVMValueRef has_room(const struct nest *nest, unsigned dimension, unsigned length)
{
    LLVMValueRef position = nest->parameters[PARAMETER_POSITION + dimension];
    if (length == 1)
        return NULL;
    return build_compare(LLVMIntULE, build_advance_constant(position, length),
                         nest->end[dimension]);
}

// One vector, or one work-item, in each row of the tile.
static void run_remainder(const struct nest *nest)
{
    const struct tile_plan *plan = &nest->plan->tiles;
    unsigned lanes = plan->tile.extent[AXIS_LANE], rows = plan->tile.extent[AXIS_ROW];
    LLVMValueRef *row = &nest->parameters[PARAMETER_POSITION + plan->tile.row_dimension];
    LLVMValueRef first_row = *row, last_row = NULL;
    struct build_loop loop = {0};
    if (rows > 1) {
        last_row = build_operation("llvm.umin", build_advance_constant(first_row, rows),
                                   nest->end[plan->tile.row_dimension]);
        loop = build_loop(first_row);
        *row = loop.counter;
    }
    set_slots(nest, lanes);
    if (plan->masked) {
        unsigned dimension = plan->tile.lane_dimension;
        LLVMValueRef left = build_binary(LLVMSub, nest->end[dimension],
                                         nest->parameters[PARAMETER_POSITION + dimension]);
        left = build_resize(build_operation("llvm.umin", left, index_constant(nest, lanes)), ir.i32,
                            false);
        LLVMValueRef tail =
            build_compare(LLVMIntSLT, build_steps(ir.i32, lanes, 0, 1), build_splat(left, lanes));
        vectorise_region(plan->masked, nest->parameters, tail,
                         plan->full ? NULL : nest->kernel->report);
    } else {
        build_call(nest->plan->scalar, nest->parameters);
    }
    if (rows > 1)
        build_end_loop(loop, index_constant(nest, 1), last_row);
    *row = first_row;
}

// Returns how far it got along the row.
static LLVMValueRef run_tile(const struct nest *nest)
{
    const struct tile_plan *plan = &nest->plan->tiles;
    const struct tile *tile = &plan->tile;
    unsigned lanes = tile->extent[AXIS_LANE], width = lanes * tile->extent[AXIS_COLUMN];
    if (!plan->full) {
        run_remainder(nest);
        return index_constant(nest, lanes);
    }
    if (tile_parts(tile) > 1)
        kernel_note(nest->kernel, WEFT_OPT_UNROLL_AND_JAM);
    if (plan->full->speculations.count)
        kernel_note(nest->kernel, WEFT_OPT_SPECULATION);
    set_slots(nest, lanes * tile_parts(tile));
    if (!plan->has_remainder) {
        vectorise_region(plan->full, nest->parameters, NULL, nest->kernel->report);
        return index_constant(nest, width);
    }
    LLVMValueRef step = build_variable(nest->kernel->index_type);
    LLVMValueRef is_full = build_both(has_room(nest, tile->lane_dimension, width),
                                      has_room(nest, tile->row_dimension, tile->extent[AXIS_ROW]));
    is_full = build_both(is_full, speculation_build_check(plan->full, nest->parameters));
    struct build_choice choice = build_if(is_full, BUILD_LIKELY);
    vectorise_region(plan->full, nest->parameters, NULL, nest->kernel->report);
    build_write(step, index_constant(nest, width));
    build_else(&choice);
    run_remainder(nest);
    build_write(step, index_constant(nest, lanes));
    build_end_if(&choice);
    return build_read(step);
}

// Calls a new function with the region's parameters and the loops' ends, and goes on in that.
static LLVMValueRef enter_function(struct nest *nest, LLVMTypeRef result)
{
    LLVMValueRef region = nest->plan->scalar;
    unsigned count = LLVMCountParams(region);
    LLVMValueRef arguments[count + 3], *inner = SCRATCH_NEW(LLVMValueRef, count + 3);
    LLVMTypeRef types[count + 3];
    for (unsigned i = 0; i < count + 3; i++) {
        arguments[i] = i < count ? nest->parameters[i] : nest->end[i - count];
        types[i] = LLVMTypeOf(arguments[i]);
    }
    LLVMValueRef function =
        build_function(nest->kernel->name, LLVMFunctionType(result, types, count + 3, false));
    edit_copy_attributes(region, function, IR_FUNCTION);
    ir_remove_attribute(function, IR_FUNCTION, "alwaysinline");
    ir_add_attribute(function, IR_FUNCTION, "noinline", 0);
    for (unsigned i = 0; i < count + 3; i++) {
        inner[i] = LLVMIsAConstant(arguments[i]) ? arguments[i] : LLVMGetParam(function, i);
        if (i >= count)
            nest->end[i - count] = inner[i];
        else if (ir_is_pointer(types[i]))
            edit_copy_attributes(region, function, i + 1);
    }
    nest->parameters = inner;
    LLVMValueRef call = build_call(function, arguments);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    return call;
}

static LLVMValueRef call_or_run_tile(const struct nest *nest)
{
    const struct tile_plan *plan = &nest->plan->tiles;
    const struct shapes *shapes = plan->full ? plan->full : plan->masked;
    // A function of its own would have no line numbers for a debugger.
    if (!shapes || !nest->kernel->facts.optimise || region_cost_code_size(shapes) < LARGE_TILE)
        return run_tile(nest);
    struct nest inner = *nest;
    LLVMValueRef step = enter_function(&inner, nest->kernel->index_type);
    LLVMBuildRet(ir.builder, run_tile(&inner));
    build_at_end(LLVMGetInstructionParent(step));
    return step;
}

static unsigned tile_length(const struct tile *tile, unsigned dimension)
{
    if (dimension == tile->lane_dimension)
        return tile->extent[AXIS_LANE] * tile->extent[AXIS_COLUMN];
    return dimension == tile->row_dimension ? tile->extent[AXIS_ROW] : 1;
}

// The guard stays in the code, so the bound may be rounded up to whole tiles. At least one
// work-item runs, to write the group's state.
static void apply_guards(struct nest *nest)
{

    for (unsigned d = 0; d < 3; d++) {
        if (!nest->plan->guards.is_bounded[d])
            continue;
        if (nest->plan->guards.limits[d].count)
            kernel_note(nest->kernel, WEFT_OPT_GUARD_BOUNDS);
        LLVMValueRef first = build_resize(nest->first[d], ir.i64, false);
        LLVMValueRef bound = build_operation(
            "llvm.smax", guard_bounds_build_bound(&nest->plan->guards, d, nest->parameters),
            build_advance_constant(first, 1));
        int64_t length =
            nest->kernel->facts.merged[d] ? 1 : tile_length(&nest->plan->tiles.tile, d);
        bound = build_binary_constant(LLVMAnd, build_advance_constant(bound, length - 1), -length);
        bound = build_operation("llvm.umin", bound, build_resize(nest->end[d], ir.i64, false));
        nest->end[d] = build_resize(bound, nest->kernel->index_type, false);
    }
}

void item_loops_build(const struct kernel *kernel, const struct region_plan *plan,
                      LLVMValueRef *parameters, const LLVMValueRef *first, const LLVMValueRef *end)
{
    const struct tile *tile = &plan->tiles.tile;
    struct nest nest = {
        kernel, plan, parameters, {first[0], first[1], first[2]}, {end[0], end[1], end[2]}};
    // Such a kernel has barriers, so its loops all start at 0.
    bool is_apart = kernel->regions.count > MANY_REGIONS && kernel->facts.optimise;
    LLVMValueRef call = is_apart ? enter_function(&nest, ir.none) : NULL;
    apply_guards(&nest);
    unsigned order[] = {3 - tile->lane_dimension - tile->row_dimension, tile->row_dimension,
                        tile->lane_dimension};
    struct build_loop nested[3];
    for (unsigned i = 0; i < 3; i++) {
        nested[i] = build_loop(nest.first[order[i]]);
        nest.parameters[PARAMETER_POSITION + order[i]] = nested[i].counter;
    }
    LLVMValueRef steps[] = {index_constant(&nest, 1), index_constant(&nest, tile->extent[AXIS_ROW]),
                            call_or_run_tile(&nest)};
    for (unsigned i = 3; i-- > 0;)
        build_forbid_unrolling(build_end_loop(nested[i], steps[i], nest.end[order[i]]));
    if (call) {
        LLVMBuildRetVoid(ir.builder);
        build_at_end(LLVMGetInstructionParent(call));
    }
}

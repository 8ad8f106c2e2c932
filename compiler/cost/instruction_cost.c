#include "compiler/cost/instruction_cost.h"

#include "compiler/analysis/access_plan.h"
#include "compiler/analysis/widenable.h"
#include "compiler/builtins/primitives.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/race_calls.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/target/target.h"

#include <math.h>

enum {
    FAR_STEP = 1024,    // bytes, past which the CPU does not follow a loop
    STREAM_BYTES = 256, // within which accesses walk together
    MOST_STREAMS = 16,
};

static const struct instruction_cost free_of_charge;

static struct instruction_cost times(double count, struct instruction_cost each)
{
    return (struct instruction_cost){count * each.issue, each.latency};
}

static struct instruction_cost plus(struct instruction_cost cost, double issue)
{
    return (struct instruction_cost){cost.issue + issue, cost.latency};
}

bool cost_is_wide(const struct cost_model *model, LLVMValueRef value)
{
    return !model->is_scalar && shape_is_varying(shapes_of(model->shapes, value));
}

unsigned cost_copies(const struct shapes *shapes, LLVMValueRef value)
{
    unsigned count = 1;
    for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++)
        if (shapes_of(shapes, value)->stride[axis] == SHAPE_IRREGULAR)
            count *= shapes->tile.extent[axis];
    return count;
}

double cost_registers(const struct cost_model *model, LLVMTypeRef type, bool wide)
{
    double bits = target_get()->vector_bits;
    if (type == ir.none)
        return 0;
    if (!wide || shapes_is_whole(model->shapes, type))
        return ceil((wide ? model->lanes : 1) * ir_bits(type) / bits);
    return ir_component_count(type) *
           ceil(model->lanes * ir_bits(ir_component_type(type, 0)) / bits);
}

static double component_registers(const struct cost_model *model, struct access_type type)
{
    return ceil(model->lanes * 8.0 * type.element_size / target_get()->vector_bits);
}

static struct instruction_cost piecewise_cost(const struct cost_model *model,
                                              struct access_type type)
{
    const struct tuning *tuning = model->tuning;
    double bytes = (double)type.components * type.element_size;
    return plus(times(model->lanes, plus(tuning->piecewise, bytes / tuning->lane_bytes_each_cycle)),
                type.components * component_registers(model, type) * log2(type.components));
}

// A whole cache line comes, however little of it is used, and a visit to a page has its price.
static double buffer_cycles(const struct cost_model *model, LLVMValueRef access)
{
    const struct shapes *shapes = model->shapes;
    const struct tuning *tuning = model->tuning;
    const struct cfg_loop *loop = cfg_block_of(shapes->cfg, access)->loop;
    double cycles = tuning->buffer_access;
    if (!loop || !shapes->divergent_loops[loop->index])
        return cycles;
    double row_bytes =
        (double)ir_size(ir_access_type(access)) * model->lanes * shapes->tile.extent[AXIS_COLUMN];
    int64_t step;
    bool jumps = !induction_constant_step(shapes->cfg, loop, ir_address(access), &step);
    if (jumps)
        cycles += tuning->unused_line * fmax(0, TARGET_LINE_BYTES / row_bytes - 1);
    if (jumps || step >= FAR_STEP)
        cycles +=
            tuning->short_run * fmax(0, tuning->run_bytes / fmax(row_bytes, TARGET_LINE_BYTES) - 1);
    return cycles;
}

static bool is_masked(const struct cost_model *model, LLVMValueRef access)
{
    return model->shapes->blocks[cfg_block_of(model->shapes->cfg, access)->index].influence;
}

// Of moving one register's worth of consecutive memory.
static struct instruction_cost register_cost(const struct cost_model *model, LLVMValueRef access)
{
    const struct tuning *tuning = model->tuning;
    bool is_load = ir_opcode(access) == LLVMLoad;
    struct instruction_cost cost = is_load ? tuning->vector_load : tuning->vector_store;
    if (ir_space(ir_address(access)) == IR_GLOBAL)
        cost.issue = buffer_cycles(model, access);
    if (is_masked(model, access) && !target_get()->has_mask_registers)
        cost.issue += is_load ? tuning->load_mask : tuning->store_mask;
    return cost;
}

static struct instruction_cost scalar_access_cost(const struct cost_model *model,
                                                  LLVMValueRef access)
{
    const struct tuning *tuning = model->tuning;
    bool needs_test =
        !model->is_scalar && is_masked(model, access) && cost_copies(model->shapes, access) > 1;
    return plus(times(cost_registers(model, ir_access_type(access), false),
                      ir_opcode(access) == LLVMLoad ? tuning->scalar_load : tuning->scalar_store),
                needs_test ? tuning->scalar_mask : 0);
}

static struct instruction_cost regular_cost(const struct cost_model *model,
                                            const struct access_plan *plan)
{
    LLVMValueRef leader = plan->group->leader;
    struct instruction_cost each = register_cost(model, leader);
    double components = plan->access.type.components;
    double registers = component_registers(model, plan->access.type);
    unsigned factor = plan->access.factor;
    if (plan->is_whole)
        return times(cost_registers(model, ir_access_type(leader), true), each);
    if (plan->access.kind == ACCESS_SCALAR)
        return (struct instruction_cost){model->tuning->lane_extraction * components, each.latency};
    if (plan->access.kind == ACCESS_CONSECUTIVE)
        return times(registers * components, each);
    return times(registers * factor,
                 plus(each, factor & (factor - 1) ? components : log2(components + 1)));
}

static bool walks_apart(const struct cost_model *model, const struct cfg_loop *loop,
                        LLVMValueRef access)
{
    struct affine step;
    if (!loop || !ir_address(access) || !access_can_widen(access) ||
        ir_space(ir_pointer_root(ir_address(access))) != IR_GLOBAL)
        return false;
    int64_t stride = shape_likely(shapes_of(model->shapes, ir_address(access)));
    return (stride >= TARGET_LINE_BYTES || stride <= -TARGET_LINE_BYTES) &&
           induction_step(model->shapes->cfg, loop, ir_address(access), &step) &&
           (step.count || step.constant);
}

void cost_find_accesses(struct cost_model *model)
{
    const struct cfg *cfg = model->shapes->cfg;
    model->groups = access_groups_find(model->shapes);
    model->streams = SCRATCH_NEW(unsigned, cfg->loops.count);
    struct list *seen = SCRATCH_NEW(struct list, cfg->loops.count);
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        EACH_INSTRUCTION (access, block->block) {
            struct affine own;
            if (!block->loop || seen[block->loop->index].count == MOST_STREAMS ||
                !walks_apart(model, block->loop, access) ||
                !affine_low_32(ir_address(access), &own))
                continue;
            bool is_new = true;
            LIST_EACH (const struct affine *, other, seen[block->loop->index])
                is_new &=
                    !affine_same_terms(&own, other) ||
                    (int32_t)((uint64_t)own.constant - (uint64_t)other->constant) / STREAM_BYTES;
            if (!is_new)
                continue;
            struct affine *kept = SCRATCH_NEW(struct affine, 1);
            *kept = own;
            list_add(&seen[block->loop->index], kept);
            model->streams[block->loop->index]++;
        }
}

// How much dearer an access is because the tile walks along more rows than the caches can follow.
static double crowding(const struct cost_model *model, LLVMValueRef access)
{
    const struct cfg_loop *loop = cfg_block_of(model->shapes->cfg, access)->loop;
    int64_t step;
    double rows = model->lanes * cost_copies(model->shapes, access);
    // An inner loop runs between the steps, so the caches follow none of the rows at any width.
    LIST_EACH (const struct cfg_loop *, other, model->shapes->cfg->loops)
        rows = loop && other->parent == loop ? 1 : rows;
    if (walks_apart(model, loop, access))
        return fmax(1, rows / model->tuning->followed_rows) *
               pow(fmax(1, model->streams[loop->index]), model->tuning->stream_growth);
    if (!loop || !induction_constant_step(model->shapes->cfg, loop, ir_address(access), &step))
        return 1;
    return fmax(1, rows / model->tuning->followed_rows);
}

static struct instruction_cost scattered_cost(const struct cost_model *model,
                                              const struct access_plan *plan)
{
    const struct tuning *tuning = model->tuning;
    struct access_type type = plan->access.type;
    LLVMValueRef leader = plan->group->leader;
    struct instruction_cost cost;
    if (plan->is_whole) {
        cost = times(model->lanes, tuning->whole_piecewise);
        cost.issue = fmax(cost.issue, cost_registers(model, ir_access_type(leader), true));
        return times(crowding(model, leader), cost);
    }
    if (plan->access.kind == ACCESS_GATHER)
        cost =
            times(type.components * model->lanes, type.is_load ? tuning->gather : tuning->scatter);
    else if (type.is_load && type.components == 1 && target_get()->has_gather)
        cost = plus(times(model->lanes, tuning->word_gather), tuning->word_gather_setup);
    else
        cost = piecewise_cost(model, type);
    if (!type.is_load && ir_space(ir_pointer_root(ir_address(leader))) == IR_GLOBAL)
        cost = times(tuning->buffer_scatter, cost);
    return times(crowding(model, leader), cost);
}

static struct instruction_cost row_buffer_cost(const struct cost_model *model,
                                               const struct access_plan *plan)
{
    struct access_type block = access_packed(access_group_type(plan->group));
    block.components = model->lanes;
    double issue = model->tuning->row_buffer_step +
                   piecewise_cost(model, block).issue / plan->group->iterations / 2;
    return (struct instruction_cost){crowding(model, plan->group->leader) * issue,
                                     model->tuning->vector_load.latency};
}

static struct instruction_cost access_cost(const struct cost_model *model, LLVMValueRef access)
{
    const struct tuning *tuning = model->tuning;
    if (!cost_is_wide(model, access))
        return scalar_access_cost(model, access);
    struct access_plan plan = access_plan_of(model->shapes, &model->groups, access);
    struct access_type type = plan.access.type;
    switch (plan.method) {
    case METHOD_WITH_LEADER:
        return times(0, tuning->vector_load);
    case METHOD_REGULAR:
        return regular_cost(model, &plan);
    case METHOD_TESTED:
        return plus(regular_cost(model, &plan), tuning->stride_test);
    case METHOD_TRANSPOSED:
        return plus(times((double)model->lanes / plan.transposed.rows,
                          type.is_load ? tuning->transposed_load : tuning->transposed_store),
                    type.components * component_registers(model, type) *
                        log2(plan.transposed.rows * type.components));
    case METHOD_ROW_BUFFER:
        return row_buffer_cost(model, &plan);
    default:
        if (!plan.table.entry) // lanes that are only likely to be close may not be
            return scattered_cost(model, &plan);
        return plus(times(type.components,
                          plus(tuning->table_lookup, tuning->table_vector * plan.table.vectors)),
                    tuning->table_test);
    }
}

static struct instruction_cost serial_cost(const struct cost_model *model, LLVMValueRef instruction)
{
    const struct tuning *tuning = model->tuning;
    double each = tuning->call;
    if (ir_address(instruction))
        each = ir_space(ir_address(instruction)) == IR_LOCAL ? tuning->local_atomic
               : LLVMGetMetadata(instruction, ir_metadata_kind(KERNEL_PRIVATISED_TAG))
                   ? tuning->private_atomic
                   : tuning->locked_atomic;
    if (!cost_is_wide(model, instruction))
        return (struct instruction_cost){each, each};
    if (access_can_combine(model->shapes, instruction))
        return (struct instruction_cost){
            tuning->atomic_combining * (1 + each / tile_parts(&model->shapes->tile)), each};
    if (widenable_call(instruction))
        return (struct instruction_cost){tuning->vector_call, tuning->vector_call};
    return (struct instruction_cost){model->lanes * (each + tuning->lane_overhead),
                                     model->lanes * each};
}

static bool is_half(LLVMTypeRef type)
{
    return LLVMGetTypeKind(ir_element_type(type)) == LLVMHalfTypeKind;
}

// Half arithmetic converts what it loads, once for all the parts that share it.
static double conversion_cycles(const struct cost_model *model, LLVMValueRef access)
{
    LLVMUseRef use = LLVMGetFirstUse(access);
    if (!use || !is_half(LLVMTypeOf(access)) || !LLVMIsABinaryOperator(LLVMGetUser(use)))
        return 0;
    return cost_is_wide(model, access) ? cost_registers(model, LLVMTypeOf(access), true)
                                       : model->tuning->scalar_half_conversion.issue;
}

// Whether an instruction is either half of a broadcast, which one register serves at any length.
static bool broadcasts(LLVMValueRef instruction)
{
    if (ir_opcode(instruction) == LLVMShuffleVector)
        instruction = LLVMGetOperand(instruction, 0);
    if (ir_opcode(instruction) != LLVMInsertElement)
        return false;
    LLVMUseRef use = LLVMGetFirstUse(instruction);
    return LLVMIsUndef(LLVMGetOperand(instruction, 0)) && use &&
           ir_opcode(LLVMGetUser(use)) == LLVMShuffleVector;
}

static bool divides(LLVMValueRef instruction)
{
    return ir_is_division(instruction) || ir_opcode(instruction) == LLVMFDiv ||
           ir_calls_intrinsic(instruction, "llvm.sqrt");
}

static struct instruction_cost division_cost(const struct cost_model *model, LLVMValueRef division,
                                             double registers)
{
    const struct tuning *tuning = model->tuning;
    LLVMTypeRef type = LLVMTypeOf(division);
    bool wide = cost_is_wide(model, division), is_long = ir_bits(ir_component_type(type, 0)) > 32;
    double elements = ir_component_count(type) * (wide ? model->lanes : 1.0);
    if (!ir_is_division(division)) {
        struct instruction_cost cost =
            times(elements, is_long ? tuning->double_division : tuning->float_division);
        cost.issue = fmax(cost.issue, tuning->least_float_division);
        return cost;
    }
    if (!LLVMIsAConstant(LLVMGetOperand(division, 1)))
        return times(elements, wide ? tuning->vector_division : tuning->scalar_division);
    return wide && is_long ? times(elements, tuning->long_constant_division)
                           : times(registers, tuning->constant_division);
}

static struct instruction_cost element_cost(const struct cost_model *model,
                                            LLVMValueRef instruction, double registers)
{
    const struct tuning *tuning = model->tuning;
    bool wide = cost_is_wide(model, instruction);
    if (!wide && broadcasts(instruction))
        return tuning->broadcast;
    // One work-item reads a computed element through the stack, and lanes select among them all.
    if (ir_opcode(instruction) == LLVMExtractElement &&
        !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        return wide ? times(ir_component_count(LLVMTypeOf(LLVMGetOperand(instruction, 0))),
                            tuning->element_selection)
                    : (struct instruction_cost){registers + tuning->element_through_stack,
                                                tuning->element_selection.latency};
    if (wide && !model->shapes->kernel->keeps_vectors)
        return free_of_charge;
    return times(registers, wide ? tuning->vector_shuffle : tuning->scalar_shuffle);
}

static struct instruction_cost arithmetic_cost(const struct cost_model *model,
                                               LLVMValueRef instruction)
{
    const struct tuning *tuning = model->tuning;
    LLVMTypeRef type = LLVMTypeOf(instruction), source = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    bool wide = cost_is_wide(model, instruction);
    double registers = fmax(cost_registers(model, type, wide), cost_registers(model, source, wide));
    LLVMOpcode opcode = ir_opcode(instruction);
    if (divides(instruction))
        return division_cost(model, instruction, registers);
    if (ir_calls(instruction, PRIMITIVE_RSQRT))
        return times(registers, tuning->reciprocal_root);
    // Halves are converted to floats and back for each operation.
    if ((opcode == LLVMFPExt && is_half(source)) || (opcode == LLVMFPTrunc && is_half(type)))
        return wide ? times(registers, tuning->vector_half_conversion)
                    : tuning->scalar_half_conversion;
    if (is_half(type) && LLVMIsABinaryOperator(instruction))
        return times(registers, tuning->half_operation);
    if (ir_calls_intrinsic(instruction, "llvm.fptosi.sat") ||
        ir_calls_intrinsic(instruction, "llvm.fptoui.sat"))
        return wide ? times(registers, tuning->vector_saturation) : tuning->scalar_saturation;
    switch (opcode) {
    case LLVMGetElementPtr:
    case LLVMFreeze:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return free_of_charge;
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        return element_cost(model, instruction, registers);
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        if (!wide || map_get(&model->shapes->indices, instruction))
            return free_of_charge;
        return times(registers, tuning->vector_resize);
    case LLVMMul:
        if (!wide)
            return tuning->scalar_multiply;
        return times(registers * (1 + (ir_bits(ir_component_type(type, 0)) > 32)),
                     tuning->vector_multiply);
    default:
        break;
    }
    bool is_floating = ir_is_floating(type) || ir_is_floating(source);
    if (!wide && !ir_is_vector(type))
        return is_floating ? times(registers, tuning->scalar_floating) : tuning->scalar_integer;
    return times(registers, is_floating ? tuning->vector_floating : tuning->vector_integer);
}

static double branch_cycles(const struct cost_model *model, const struct cfg_block *block,
                            LLVMValueRef branch)
{
    const struct tuning *tuning = model->tuning;
    if (!model->shapes->blocks[block->index].is_divergent)
        return block->successors.count > 1 ? tuning->uniform_branch : 0;
    if (ir_stated_odds(branch, 0) < tuning->rare_odds)
        return model->is_scalar ? tuning->rare_branch : tuning->uniform_branch;
    if (!model->is_scalar)
        return tuning->mask_branch;
    bool is_patterned =
        shapes_of(model->shapes, LLVMGetCondition(branch))->is_early || cfg_leaves_loop(block);
    return is_patterned ? tuning->patterned_branch : tuning->mispredicted_branch;
}

// One scalar test serves all the parts over which an index is linear.
static double check_cycles(const struct cost_model *model, LLVMValueRef check)
{
    LLVMValueRef index = LLVMGetOperand(check, 0);
    if (cost_is_wide(model, index))
        return model->tuning->vector_check;
    if (model->is_scalar)
        return model->tuning->scalar_check;
    return model->tuning->scalar_check * cost_copies(model->shapes, index) /
           cost_copies(model->shapes, check);
}

struct instruction_cost instruction_cost_of(const struct cost_model *model,
                                            const struct cfg_block *block, LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction))
        return plus(free_of_charge, branch_cycles(model, block, instruction));
    if (LLVMIsAPHINode(instruction)) {
        if (!model->shapes->blocks[block->index].is_join || model->is_scalar)
            return free_of_charge;
        return (struct instruction_cost){
            model->tuning->blend * cost_registers(model, LLVMTypeOf(instruction), true), 1};
    }
    if (ir_calls(instruction, PRIMITIVE_BARRIER))
        return free_of_charge;
    if (bounds_is_check(instruction))
        return plus(free_of_charge, check_cycles(model, instruction));
    if (races_is_watch(instruction)) // one call serves a vector
        return plus(free_of_charge, model->tuning->call);
    if (bounds_is_vote(instruction))
        return plus(free_of_charge,
                    model->is_scalar
                        ? 0
                        : model->tuning->rare_branch *
                              cost_copies(model->shapes, LLVMGetOperand(instruction, 0)));
    if (sub_groups_is_primitive(instruction))
        return model->tuning->sub_group_primitive;
    if (!widenable_instruction(instruction) &&
        (cost_is_wide(model, instruction) || !ir_is_arithmetic(instruction)))
        return serial_cost(model, instruction);
    if (ir_address(instruction))
        return plus(access_cost(model, instruction), conversion_cycles(model, instruction));
    return ir_operand_count(instruction) ? arithmetic_cost(model, instruction)
                                         : model->tuning->other_operation;
}

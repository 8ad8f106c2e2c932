#include "compiler/cost/instruction_cost.h"

#include "compiler/analysis/small_tables.h"
#include "compiler/analysis/transposed_accesses.h"
#include "compiler/analysis/widenable.h"
#include "compiler/builtins/primitives.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/target/target.h"

#include <math.h>

#define PAGE_BYTES 4096
#define CALL_CYCLES 40.0
#define MISPREDICTION_CYCLES 4.0 // for each branch on data, on average

// CPUs issue more vector instructions, loads and stores in a cycle up to 256 bits than at 512.
const struct tuning *cost_tuning(void)
{
    static const struct tuning narrow = {.floating = 0.4,
                                         .integer = 0.3,
                                         .passing_spill = 0.1,
                                         .followed_rows = 24,
                                         .run_bytes = 256};
    static const struct tuning wide = {
        .floating = 0.5, .integer = 0.45, .passing_spill = 3, .followed_rows = 16, .run_bytes = 64};
    return target_get()->vector_bits <= 256 ? &narrow : &wide;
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

static double piecewise_cycles(const struct cost_model *model, struct access_type type)
{
    double bytes = (double)type.components * type.element_size, lanes = model->lanes;
    double registers =
        type.components * ceil(lanes * 8 * type.element_size / target_get()->vector_bits);
    return lanes * (1.5 + bytes / 32) + registers * log2(type.components);
}

// The cost of moving one register's worth of consecutive memory.
static double register_cycles(const struct cost_model *model, LLVMValueRef instruction)
{
    const struct shapes *shapes = model->shapes;
    const struct cfg_block *block = cfg_block_of(shapes->cfg, instruction);
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    double cycles = is_load ? 0.6 : 1;
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_GLOBAL) {
        // Beyond the arena, a vector usually comes from a farther cache, and a whole line comes.
        double row_bytes = (double)ir_size(ir_access_type(instruction)) * model->lanes *
                           shapes->tile.extent[AXIS_COLUMN];
        int64_t step = 0;
        bool diverges = block->loop && shapes->divergent_loops[block->loop->index];
        bool jumps = diverges && !induction_constant_step(shapes->cfg, block->loop,
                                                          ir_address(instruction), &step);
        cycles = jumps ? 2 + 16 * fmax(0, TARGET_LINE_BYTES / row_bytes - 1) : 2;
        // A loop over the whole grid meets another page at each step, and a short run wastes that.
        if (jumps || (diverges && step >= PAGE_BYTES))
            cycles +=
                3 * fmax(0, cost_tuning()->run_bytes / fmax(row_bytes, TARGET_LINE_BYTES) - 1);
    }
    return cycles + (shapes->blocks[block->index].influence && !target_get()->has_mask_registers
                         ? (is_load ? 0.7 : 2)
                         : 0);
}

static struct instruction_cost whole_price(const struct cost_model *model, LLVMValueRef instruction)
{
    const struct shape *address = shapes_of(model->shapes, ir_address(instruction));
    double registers = cost_registers(model, ir_access_type(instruction), true);
    if (access_classify_whole(access_of(instruction), shape_likely(address)).kind ==
        ACCESS_PIECEWISE)
        return (struct instruction_cost){fmax(registers, 1.5 * model->lanes), 15};
    return (struct instruction_cost){
        registers * register_cycles(model, instruction) + (shape_is_varying(address) ? 3 : 0), 8};
}

static struct instruction_cost access_price(const struct cost_model *model,
                                            LLVMValueRef instruction)
{
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    if (!cost_is_wide(model, instruction)) {
        double registers = cost_registers(model, ir_access_type(instruction), false);
        const struct cfg_block *block = cfg_block_of(model->shapes->cfg, instruction);
        bool is_masked = !model->is_scalar && model->shapes->blocks[block->index].influence &&
                         cost_copies(model->shapes, instruction) > 1;
        return (struct instruction_cost){(is_load ? 0.5 : 1) * registers + (is_masked ? 0.5 : 0),
                                         5};
    }
    if (access_is_whole(model->shapes, instruction))
        return whole_price(model, instruction);
    const struct access_group *group = access_group_of(&model->groups, instruction);
    if (group->leader != instruction)
        return (struct instruction_cost){0, 8};
    const struct shape *address = shapes_of(model->shapes, ir_address(instruction));
    struct access access =
        access_classify(access_group_type(group), model->lanes, shape_likely(address));
    double lanes = model->lanes, components = access.type.components, issue = 0;
    double registers = ceil(lanes * 8 * access.type.element_size / target_get()->vector_bits);
    const struct cfg_loop *loop = cfg_block_of(model->shapes->cfg, instruction)->loop;
    int64_t step;
    bool walks_rows =
        loop && access.kind >= ACCESS_GATHER &&
        induction_constant_step(model->shapes->cfg, loop, ir_address(instruction), &step);
    double crowding = walks_rows ? fmax(1, lanes * cost_copies(model->shapes, instruction) /
                                               cost_tuning()->followed_rows)
                                 : 1;
    if (group->iterations) {
        struct access_type all = access_packed(access_group_type(group));
        all.components = model->lanes;
        return (struct instruction_cost){
            crowding * (2 + piecewise_cycles(model, all) / group->iterations / 2), 8};
    }
    unsigned rows = transposed_access_of(model->shapes, group).rows;
    if (rows)
        return (struct instruction_cost){lanes * (is_load ? 1.4 : 2.4) / rows +
                                             components * registers * log2(rows * components),
                                         20};
    struct small_table table = small_table_of(model->shapes, group);
    if (table.entry && access.kind >= ACCESS_GATHER)
        return (struct instruction_cost){2 + components * (1 + 1.2 * table.vectors), 10};
    double each = register_cycles(model, instruction);
    switch (access.kind) {
    case ACCESS_SCALAR:
        issue = 2 * components;
        break;
    case ACCESS_CONSECUTIVE:
        issue = each * registers * components;
        break;
    case ACCESS_STRIDED:
        issue = registers * access.factor *
                (each + (access.factor & (access.factor - 1) ? components : log2(components + 1)));
        break;
    case ACCESS_GATHER:
        return (struct instruction_cost){crowding * components * lanes * (is_load ? 0.9 : 1.6), 26};
    case ACCESS_PIECEWISE:
        if (is_load && components == 1 && target_get()->has_gather) // within words
            return (struct instruction_cost){crowding * (lanes * 0.9 + 2), 30};
        return (struct instruction_cost){crowding * piecewise_cycles(model, access.type), 20};
    }
    return (struct instruction_cost){issue + (shape_is_varying(address) ? 3 : 0), 8};
}

static struct instruction_cost serial_price(const struct cost_model *model,
                                            LLVMValueRef instruction)
{
    double each = CALL_CYCLES;
    if (ir_address(instruction))
        each = LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_LOCAL ? 2
               : LLVMGetMetadata(instruction, ir_metadata_kind(KERNEL_PRIVATISED_TAG))     ? 4
                                                                                           : 20;
    if (!cost_is_wide(model, instruction))
        return (struct instruction_cost){each, each};
    if (access_can_combine(model->shapes, instruction))
        return (struct instruction_cost){2 + 2 * each / tile_parts(&model->shapes->tile), each};
    if (widenable_call(instruction))
        return (struct instruction_cost){3 * each, 3 * each};
    return (struct instruction_cost){model->lanes * (each + 1), model->lanes * each};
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
    return cost_is_wide(model, access) ? cost_registers(model, LLVMTypeOf(access), true) : 2;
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

static struct instruction_cost arithmetic_price(const struct cost_model *model,
                                                LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction), source = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    bool wide = cost_is_wide(model, instruction);
    double registers = fmax(cost_registers(model, type, wide), cost_registers(model, source, wide));
    double elements = ir_component_count(type) * (wide ? model->lanes : 1.0);
    bool is_long = ir_bits(ir_component_type(type, 0)) > 32;
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMFDiv || ir_calls_intrinsic(instruction, "llvm.sqrt"))
        return (struct instruction_cost){fmax(3.5, elements * (is_long ? 2 : 0.7)), 18};
    if (ir_is_division(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        return (struct instruction_cost){elements * (wide ? 1.5 : 10), 30};
    if (ir_is_division(instruction))
        return (struct instruction_cost){wide && is_long ? 2 * elements : 3 * registers, 10};
    // Halves are converted to floats and back for each operation.
    if ((opcode == LLVMFPExt && is_half(source)) || (opcode == LLVMFPTrunc && is_half(type)))
        return (struct instruction_cost){wide ? registers : 2, 7};
    if (is_half(type) && LLVMIsABinaryOperator(instruction))
        return (struct instruction_cost){2.5 * registers, 18};
    if (ir_calls_intrinsic(instruction, "llvm.fptosi.sat") ||
        ir_calls_intrinsic(instruction, "llvm.fptoui.sat"))
        return (struct instruction_cost){wide ? 1.5 * registers : 2, 8};
    if (!wide && broadcasts(instruction))
        return (struct instruction_cost){0.5, 2};
    // One work-item reads a computed element through the stack, and lanes select among them all.
    if (opcode == LLVMExtractElement && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        return (struct instruction_cost){wide ? 0.9 * ir_component_count(source) : registers + 0.5,
                                         10};
    switch (opcode) {
    case LLVMGetElementPtr:
    case LLVMFreeze:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return (struct instruction_cost){0, 0};
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        if (wide && !model->shapes->kernel->keeps_vectors)
            return (struct instruction_cost){0, 0};
        return (struct instruction_cost){registers, wide ? 3 : 1};
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        if (!wide || map_get(&model->shapes->indices, instruction))
            return (struct instruction_cost){0, 0};
        return (struct instruction_cost){registers, 3};
    case LLVMMul:
        return wide ? (struct instruction_cost){registers * (is_long ? 2 : 1), 10}
                    : (struct instruction_cost){0.7, 3};
    default:
        break;
    }
    bool is_floating = ir_is_floating(type) || ir_is_floating(source);
    if (!wide && !ir_is_vector(type))
        return is_floating ? (struct instruction_cost){0.5 * registers, 4}
                           : (struct instruction_cost){0.28, 1};
    if (is_floating)
        return (struct instruction_cost){cost_tuning()->floating * registers, 4};
    return (struct instruction_cost){cost_tuning()->integer * registers, 1};
}

struct instruction_cost instruction_cost_of(const struct cost_model *model,
                                            const struct cfg_block *block, LLVMValueRef instruction)
{
    const struct block_shape *shape = &model->shapes->blocks[block->index];
    if (LLVMIsATerminatorInst(instruction)) {
        if (!shape->is_divergent)
            return (struct instruction_cost){block->successors.count > 1 ? 0.5 : 0, 0};
        bool is_patterned = shapes_of(model->shapes, instruction)->is_early ||
                            shapes_of(model->shapes, LLVMGetCondition(instruction))->is_early ||
                            cfg_leaves_loop(block);
        return (struct instruction_cost){!model->is_scalar ? 2
                                         : is_patterned    ? 1
                                                           : MISPREDICTION_CYCLES,
                                         0};
    }
    if (LLVMIsAPHINode(instruction)) {
        bool blends = shape->is_join && !model->is_scalar;
        return (struct instruction_cost){
            blends ? 0.5 * cost_registers(model, LLVMTypeOf(instruction), true) : 0, blends};
    }
    if (ir_calls(instruction, PRIMITIVE_BARRIER) || bounds_is_check(instruction))
        return (struct instruction_cost){0, 0};
    if (sub_groups_is_primitive(instruction))
        return (struct instruction_cost){3, 10};
    if (!widenable_instruction(instruction) &&
        (cost_is_wide(model, instruction) || !ir_is_arithmetic(instruction)))
        return serial_price(model, instruction);
    if (ir_address(instruction)) {
        struct instruction_cost cost = access_price(model, instruction);
        cost.issue += conversion_cycles(model, instruction);
        return cost;
    }
    return ir_operand_count(instruction) ? arithmetic_price(model, instruction)
                                         : (struct instruction_cost){1, 1};
}

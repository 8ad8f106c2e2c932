#include "compiler/vectorise/prices.h"

#include "compiler/builtins/primitives.h"
#include "compiler/passes/bounds.h"
#include "compiler/passes/sub_groups.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/blocks.h"
#include "compiler/vectorise/vectorise.h"
#include "compiler/vectorise/windows.h"

#include <math.h>

#define PAGE_BYTES 4096
#define CALL_CYCLES 40.0
#define MISPREDICTION_CYCLES 4.0 // for each branch on data, on average

// CPUs issue more vector instructions, loads and stores in a cycle up to 256 bits than at 512.
const struct tuning *prices_tuning(void)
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

bool prices_is_wide(const struct pricing *pricing, LLVMValueRef value)
{
    return !pricing->is_scalar && shape_is_varying(shapes_of(pricing->shapes, value));
}

unsigned prices_copies(const struct shapes *shapes, LLVMValueRef value)
{
    unsigned count = 1;
    for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++)
        if (shapes_of(shapes, value)->stride[axis] == SHAPE_IRREGULAR)
            count *= shapes->tile.extent[axis];
    return count;
}

double prices_registers(const struct pricing *pricing, LLVMTypeRef type, bool wide)
{
    double bits = target_get()->vector_bits;
    if (type == ir.none)
        return 0;
    if (!wide || shapes_is_flat(pricing->shapes, type))
        return ceil((wide ? pricing->lanes : 1) * ir_bits(type) / bits);
    return ir_component_count(type) *
           ceil(pricing->lanes * ir_bits(ir_component_type(type, 0)) / bits);
}

static double piecewise_cycles(const struct pricing *pricing, struct access_type type)
{
    double bytes = (double)type.components * type.element_size, lanes = pricing->lanes;
    double registers =
        type.components * ceil(lanes * 8 * type.element_size / target_get()->vector_bits);
    return lanes * (1.5 + bytes / 32) + registers * log2(type.components);
}

// The cost of moving one register's worth of consecutive memory.
static double register_cycles(const struct pricing *pricing, LLVMValueRef instruction)
{
    const struct shapes *shapes = pricing->shapes;
    const struct cfg_block *block = cfg_block_of(shapes->cfg, instruction);
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    double cycles = is_load ? 0.6 : 1;
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_GLOBAL) {
        // Beyond the arena, a vector usually comes from a farther cache, and a whole line comes.
        double row_bytes = (double)ir_size(ir_access_type(instruction)) * pricing->lanes *
                           shapes->tile.extent[AXIS_COLUMN];
        int64_t step;
        bool diverges = block->loop && shapes->divergent_loops[block->loop->index];
        bool jumps =
            diverges && !linear_step(shapes->cfg, block->loop, ir_address(instruction), &step);
        cycles = jumps ? 2 + 16 * fmax(0, TARGET_LINE_BYTES / row_bytes - 1) : 2;
        // A loop over the whole grid meets another page at each step, and a short run wastes that.
        if (jumps || (diverges && step >= PAGE_BYTES))
            cycles +=
                3 * fmax(0, prices_tuning()->run_bytes / fmax(row_bytes, TARGET_LINE_BYTES) - 1);
    }
    return cycles + (shapes->blocks[block->index].influence && !target_get()->has_mask_registers
                         ? (is_load ? 0.7 : 2)
                         : 0);
}

static struct price flat_price(const struct pricing *pricing, LLVMValueRef instruction)
{
    const struct shape *address = shapes_of(pricing->shapes, ir_address(instruction));
    double registers = prices_registers(pricing, ir_access_type(instruction), true);
    if (access_classify_flat(access_of(instruction), shape_likely(address)).kind ==
        ACCESS_PIECEWISE)
        return (struct price){fmax(registers, 1.5 * pricing->lanes), 15};
    return (struct price){
        registers * register_cycles(pricing, instruction) + (shape_is_varying(address) ? 3 : 0), 8};
}

static struct price access_price(const struct pricing *pricing, LLVMValueRef instruction)
{
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    if (!prices_is_wide(pricing, instruction)) {
        double registers = prices_registers(pricing, ir_access_type(instruction), false);
        const struct cfg_block *block = cfg_block_of(pricing->shapes->cfg, instruction);
        bool is_masked = !pricing->is_scalar && pricing->shapes->blocks[block->index].influence &&
                         prices_copies(pricing->shapes, instruction) > 1;
        return (struct price){(is_load ? 0.5 : 1) * registers + (is_masked ? 0.5 : 0), 5};
    }
    if (access_is_flat(pricing->shapes, instruction))
        return flat_price(pricing, instruction);
    const struct bundle *bundle = bundle_of(&pricing->bundles, instruction);
    if (bundle->leader != instruction)
        return (struct price){0, 8};
    const struct shape *address = shapes_of(pricing->shapes, ir_address(instruction));
    struct access access =
        access_classify(bundle_type(bundle), pricing->lanes, shape_likely(address));
    double lanes = pricing->lanes, components = access.type.components, issue = 0;
    double registers = ceil(lanes * 8 * access.type.element_size / target_get()->vector_bits);
    const struct cfg_loop *loop = cfg_block_of(pricing->shapes->cfg, instruction)->loop;
    int64_t step;
    bool walks_rows = loop && access.kind >= ACCESS_GATHER &&
                      linear_step(pricing->shapes->cfg, loop, ir_address(instruction), &step);
    double crowding = walks_rows ? fmax(1, lanes * prices_copies(pricing->shapes, instruction) /
                                               prices_tuning()->followed_rows)
                                 : 1;
    if (bundle->iterations) {
        struct access_type all = access_packed(bundle_type(bundle));
        all.components = pricing->lanes;
        return (struct price){
            crowding * (2 + piecewise_cycles(pricing, all) / bundle->iterations / 2), 8};
    }
    unsigned rows = block_of(pricing->shapes, bundle).rows;
    if (rows)
        return (struct price){lanes * (is_load ? 1.4 : 2.4) / rows +
                                  components * registers * log2(rows * components),
                              20};
    struct window window = window_of(pricing->shapes, bundle);
    if (window.entry && access.kind >= ACCESS_GATHER)
        return (struct price){2 + components * (1 + 1.2 * window.vectors), 10};
    double each = register_cycles(pricing, instruction);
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
        return (struct price){crowding * components * lanes * (is_load ? 0.9 : 1.6), 26};
    case ACCESS_PIECEWISE:
        if (is_load && components == 1 && target_get()->has_gather) // within words
            return (struct price){crowding * (lanes * 0.9 + 2), 30};
        return (struct price){crowding * piecewise_cycles(pricing, access.type), 20};
    }
    return (struct price){issue + (shape_is_varying(address) ? 3 : 0), 8};
}

static struct price serial_price(const struct pricing *pricing, LLVMValueRef instruction)
{
    double each = CALL_CYCLES;
    if (ir_address(instruction))
        each = LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_LOCAL ? 2
               : LLVMGetMetadata(instruction, ir_metadata_kind(ITEM_DEFERRED_TAG))         ? 4
                                                                                           : 20;
    if (!prices_is_wide(pricing, instruction))
        return (struct price){each, each};
    if (access_can_combine(pricing->shapes, instruction))
        return (struct price){2 + 2 * each / tile_parts(&pricing->shapes->tile), each};
    if (vectorise_can_widen_call(instruction))
        return (struct price){3 * each, 3 * each};
    return (struct price){pricing->lanes * (each + 1), pricing->lanes * each};
}

static bool is_half(LLVMTypeRef type)
{
    return LLVMGetTypeKind(ir_element_type(type)) == LLVMHalfTypeKind;
}

// Half arithmetic converts what it loads, once for all the parts that share it.
static double conversion_cycles(const struct pricing *pricing, LLVMValueRef access)
{
    LLVMUseRef use = LLVMGetFirstUse(access);
    if (!use || !is_half(LLVMTypeOf(access)) || !LLVMIsABinaryOperator(LLVMGetUser(use)))
        return 0;
    return prices_is_wide(pricing, access) ? prices_registers(pricing, LLVMTypeOf(access), true)
                                           : 2;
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

static struct price arithmetic_price(const struct pricing *pricing, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction), source = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    bool wide = prices_is_wide(pricing, instruction);
    double registers =
        fmax(prices_registers(pricing, type, wide), prices_registers(pricing, source, wide));
    double elements = ir_component_count(type) * (wide ? pricing->lanes : 1.0);
    bool is_long = ir_bits(ir_component_type(type, 0)) > 32;
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMFDiv || ir_calls_intrinsic(instruction, "llvm.sqrt"))
        return (struct price){fmax(3.5, elements * (is_long ? 2 : 0.7)), 18};
    if (ir_is_division(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        return (struct price){elements * (wide ? 1.5 : 10), 30};
    if (ir_is_division(instruction))
        return (struct price){wide && is_long ? 2 * elements : 3 * registers, 10};
    // Halves are converted to floats and back for each operation.
    if ((opcode == LLVMFPExt && is_half(source)) || (opcode == LLVMFPTrunc && is_half(type)))
        return (struct price){wide ? registers : 2, 7};
    if (is_half(type) && LLVMIsABinaryOperator(instruction))
        return (struct price){2.5 * registers, 18};
    if (ir_calls_intrinsic(instruction, "llvm.fptosi.sat") ||
        ir_calls_intrinsic(instruction, "llvm.fptoui.sat"))
        return (struct price){wide ? 1.5 * registers : 2, 8};
    if (!wide && broadcasts(instruction))
        return (struct price){0.5, 2};
    // One work-item reads a computed element through the stack, and lanes select among them all.
    if (opcode == LLVMExtractElement && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
        return (struct price){wide ? 0.9 * ir_component_count(source) : registers + 0.5, 10};
    switch (opcode) {
    case LLVMGetElementPtr:
    case LLVMFreeze:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMExtractValue:
    case LLVMInsertValue:
        return (struct price){0, 0};
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        if (wide && !pricing->shapes->kernel->keeps_vectors)
            return (struct price){0, 0};
        return (struct price){registers, wide ? 3 : 1};
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        if (!wide || map_get(&pricing->shapes->indices, instruction))
            return (struct price){0, 0};
        return (struct price){registers, 3};
    case LLVMMul:
        return wide ? (struct price){registers * (is_long ? 2 : 1), 10} : (struct price){0.7, 3};
    default:
        break;
    }
    bool is_floating = ir_is_floating(type) || ir_is_floating(source);
    if (!wide && !ir_is_vector(type))
        return is_floating ? (struct price){0.5 * registers, 4} : (struct price){0.28, 1};
    if (is_floating)
        return (struct price){prices_tuning()->floating * registers, 4};
    return (struct price){prices_tuning()->integer * registers, 1};
}

struct price prices_of(const struct pricing *pricing, const struct cfg_block *block,
                       LLVMValueRef instruction)
{
    const struct block_shape *shape = &pricing->shapes->blocks[block->index];
    if (LLVMIsATerminatorInst(instruction)) {
        if (!shape->is_divergent)
            return (struct price){block->successors.count > 1 ? 0.5 : 0, 0};
        bool is_patterned = shapes_of(pricing->shapes, instruction)->is_early ||
                            shapes_of(pricing->shapes, LLVMGetCondition(instruction))->is_early ||
                            cfg_leaves_loop(block);
        return (struct price){!pricing->is_scalar ? 2 : is_patterned ? 1 : MISPREDICTION_CYCLES, 0};
    }
    if (LLVMIsAPHINode(instruction)) {
        bool blends = shape->is_join && !pricing->is_scalar;
        return (struct price){
            blends ? 0.5 * prices_registers(pricing, LLVMTypeOf(instruction), true) : 0, blends};
    }
    if (ir_calls(instruction, PRIMITIVE_BARRIER) || bounds_is_check(instruction))
        return (struct price){0, 0};
    if (sub_groups_is_primitive(instruction))
        return (struct price){3, 10};
    if (!vectorise_can_widen(instruction) &&
        (prices_is_wide(pricing, instruction) || !ir_is_arithmetic(instruction)))
        return serial_price(pricing, instruction);
    if (ir_address(instruction)) {
        struct price price = access_price(pricing, instruction);
        price.issue += conversion_cycles(pricing, instruction);
        return price;
    }
    return ir_operand_count(instruction) ? arithmetic_price(pricing, instruction)
                                         : (struct price){1, 1};
}

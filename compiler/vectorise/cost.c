// Each loop body, and the code outside loops, takes two times that overlap: to issue its
// instructions, spills included, and to wait for its longest chain of dependent ones.
#include "compiler/vectorise/cost.h"

#include "compiler/builtins/primitives.h"
#include "compiler/passes/bounds.h"
#include "compiler/passes/sub_groups.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/blocks.h"
#include "compiler/vectorise/vectorise.h"
#include "compiler/vectorise/windows.h"

#include <math.h>

#define LOOP_TRIPS 24.0
#define CALL_CYCLES 40.0
#define MISPREDICTION_CYCLES 4.0 // for each branch on data, on average
#define MASK_REGISTERS 7.0
#define TILE_OVERHEAD_CYCLES 1.0
#define FOLLOWED_ROWS 16.0  // that caches and prefetchers keep up with
#define OVERLAP_WINDOW 90.0 // instructions that the CPU looks ahead

struct timing {
    unsigned position, last_use;
    double registers;
    double ready;     // since the body's start
    double recurrent; // since the loop's phis, or negative
};

// A loop body, or the code outside loops.
struct body {
    double frequency, issue, instructions, chain, recurrence, pressure;
};

struct estimate {
    const struct shapes *shapes;
    bool is_scalar;
    unsigned lanes;
    double *frequencies; // by block
    struct body *bodies; // by loop, then the outside
    struct map timings, bundles;
    struct list *dying; // by position
};

struct price {
    double issue, latency;
};

static bool is_wide(const struct estimate *estimate, LLVMValueRef value)
{
    return !estimate->is_scalar && shape_is_varying(shapes_of(estimate->shapes, value));
}

static unsigned copies(const struct shapes *shapes, LLVMValueRef value)
{
    unsigned count = 1;
    for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++)
        if (shapes_of(shapes, value)->stride[axis] == SHAPE_IRREGULAR)
            count *= shapes->tile.extent[axis];
    return count;
}

static double registers_of(const struct estimate *estimate, LLVMTypeRef type, bool wide)
{
    double bits = target_get()->vector_bits;
    if (type == ir.none)
        return 0;
    if (!wide || shapes_is_flat(estimate->shapes, type))
        return ceil((wide ? estimate->lanes : 1) * ir_bits(type) / bits);
    return ir_component_count(type) *
           ceil(estimate->lanes * ir_bits(ir_component_type(type, 0)) / bits);
}

static double piecewise_cycles(const struct estimate *estimate, struct access_type type)
{
    double bytes = (double)type.components * type.element_size, lanes = estimate->lanes;
    double registers =
        type.components * ceil(lanes * 8 * type.element_size / target_get()->vector_bits);
    return lanes * (1.5 + bytes / 32) + registers * log2(type.components);
}

// The cost of moving one register's worth of consecutive memory.
static double register_cycles(const struct estimate *estimate, LLVMValueRef instruction)
{
    const struct shapes *shapes = estimate->shapes;
    const struct cfg_block *block = cfg_block_of(shapes->cfg, instruction);
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    double cycles = is_load ? 0.6 : 1;
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_GLOBAL) {
        // Beyond the arena, a vector usually comes from a farther cache, and a whole line comes.
        double row_bytes = (double)ir_size(ir_access_type(instruction)) * estimate->lanes *
                           shapes->tile.extent[AXIS_COLUMN];
        int64_t step;
        bool jumps = block->loop && shapes->divergent_loops[block->loop->index] &&
                     !linear_step(shapes->cfg, block->loop, ir_address(instruction), &step);
        cycles = jumps ? 2 + 16 * fmax(0, TARGET_LINE_BYTES / row_bytes - 1) : 2;
    }
    return cycles + (shapes->blocks[block->index].influence && !target_get()->has_mask_registers
                         ? (is_load ? 0.7 : 2)
                         : 0);
}

static struct price flat_price(const struct estimate *estimate, LLVMValueRef instruction)
{
    const struct shape *address = shapes_of(estimate->shapes, ir_address(instruction));
    double registers = registers_of(estimate, ir_access_type(instruction), true);
    if (access_classify_flat(access_of(instruction), shape_likely(address)).kind ==
        ACCESS_PIECEWISE)
        return (struct price){fmax(registers, 1.5 * estimate->lanes), 15};
    return (struct price){registers * register_cycles(estimate, instruction) +
                              (shape_is_varying(address) ? 3 : 0),
                          8};
}

static struct price access_price(const struct estimate *estimate, LLVMValueRef instruction)
{
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    if (!is_wide(estimate, instruction)) {
        double registers = registers_of(estimate, ir_access_type(instruction), false);
        const struct cfg_block *block = cfg_block_of(estimate->shapes->cfg, instruction);
        bool is_masked = !estimate->is_scalar && estimate->shapes->blocks[block->index].influence &&
                         copies(estimate->shapes, instruction) > 1;
        return (struct price){(is_load ? 0.5 : 1) * registers + (is_masked ? 0.5 : 0), 5};
    }
    if (access_is_flat(estimate->shapes, instruction))
        return flat_price(estimate, instruction);
    const struct bundle *bundle = bundle_of(&estimate->bundles, instruction);
    if (bundle->leader != instruction)
        return (struct price){0, 8};
    const struct shape *address = shapes_of(estimate->shapes, ir_address(instruction));
    struct access access =
        access_classify(bundle_type(bundle), estimate->lanes, shape_likely(address));
    double lanes = estimate->lanes, components = access.type.components, issue = 0;
    double registers = ceil(lanes * 8 * access.type.element_size / target_get()->vector_bits);
    const struct cfg_loop *loop = cfg_block_of(estimate->shapes->cfg, instruction)->loop;
    int64_t step;
    bool walks_rows = loop && access.kind >= ACCESS_GATHER &&
                      linear_step(estimate->shapes->cfg, loop, ir_address(instruction), &step);
    double crowding =
        walks_rows ? fmax(1, lanes * copies(estimate->shapes, instruction) / FOLLOWED_ROWS) : 1;
    if (bundle->iterations) {
        struct access_type all = access_packed(bundle_type(bundle));
        all.components = estimate->lanes;
        return (struct price){
            crowding * (2 + piecewise_cycles(estimate, all) / bundle->iterations / 2), 8};
    }
    unsigned rows = block_of(estimate->shapes, bundle).rows;
    if (rows)
        return (struct price){lanes * (is_load ? 1.4 : 2.4) / rows +
                                  components * registers * log2(rows * components),
                              20};
    struct window window = window_of(estimate->shapes, bundle);
    if (window.entry && access.kind >= ACCESS_GATHER)
        return (struct price){2 + components * (1 + 1.2 * window.vectors), 10};
    double each = register_cycles(estimate, instruction);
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
        return (struct price){crowding * piecewise_cycles(estimate, access.type), 20};
    }
    return (struct price){issue + (shape_is_varying(address) ? 3 : 0), 8};
}

static struct price serial_price(const struct estimate *estimate, LLVMValueRef instruction)
{
    double each = CALL_CYCLES;
    if (ir_address(instruction))
        each = LLVMGetPointerAddressSpace(LLVMTypeOf(ir_address(instruction))) == IR_LOCAL ? 2
               : LLVMGetMetadata(instruction, ir_metadata_kind(ITEM_DEFERRED_TAG))         ? 4
                                                                                           : 20;
    if (!is_wide(estimate, instruction))
        return (struct price){each, each};
    if (access_can_combine(estimate->shapes, instruction))
        return (struct price){2 + 2 * each / tile_parts(&estimate->shapes->tile), each};
    if (vectorise_can_widen_call(instruction))
        return (struct price){3 * each, 3 * each};
    return (struct price){estimate->lanes * (each + 1), estimate->lanes * each};
}

static bool is_half(LLVMTypeRef type)
{
    return LLVMGetTypeKind(ir_element_type(type)) == LLVMHalfTypeKind;
}

// Half arithmetic converts what it loads, once for all the parts that share it.
static double conversion_cycles(const struct estimate *estimate, LLVMValueRef access)
{
    LLVMUseRef use = LLVMGetFirstUse(access);
    if (!use || !is_half(LLVMTypeOf(access)) || !LLVMIsABinaryOperator(LLVMGetUser(use)))
        return 0;
    return is_wide(estimate, access) ? registers_of(estimate, LLVMTypeOf(access), true) : 2;
}

static struct price arithmetic_price(const struct estimate *estimate, LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction), source = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    bool wide = is_wide(estimate, instruction);
    double registers =
        fmax(registers_of(estimate, type, wide), registers_of(estimate, source, wide));
    double elements = ir_component_count(type) * (wide ? estimate->lanes : 1.0);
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
        if (wide && !estimate->shapes->kernel->keeps_vectors)
            return (struct price){0, 0};
        return (struct price){registers, wide ? 3 : 1};
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        if (!wide || map_get(&estimate->shapes->indices, instruction))
            return (struct price){0, 0};
        return (struct price){registers, 3};
    case LLVMMul:
        return wide ? (struct price){registers * (is_long ? 2 : 1), 10} : (struct price){0.7, 3};
    default:
        if (ir_is_floating(type) || ir_is_floating(source))
            return (struct price){0.5 * registers, 4};
        return (struct price){wide || ir_is_vector(type) ? 0.45 * registers : 0.28, 1};
    }
}

static struct price price_of(const struct estimate *estimate, const struct cfg_block *block,
                             LLVMValueRef instruction)
{
    const struct block_shape *shape = &estimate->shapes->blocks[block->index];
    if (LLVMIsATerminatorInst(instruction)) {
        if (!shape->is_divergent)
            return (struct price){block->successors.count > 1 ? 0.5 : 0, 0};
        bool is_patterned = shapes_of(estimate->shapes, instruction)->is_early ||
                            shapes_of(estimate->shapes, LLVMGetCondition(instruction))->is_early ||
                            cfg_leaves_loop(block);
        return (struct price){!estimate->is_scalar ? 2
                              : is_patterned       ? 1
                                                   : MISPREDICTION_CYCLES,
                              0};
    }
    if (LLVMIsAPHINode(instruction)) {
        bool blends = shape->is_join && !estimate->is_scalar;
        return (struct price){
            blends ? 0.5 * registers_of(estimate, LLVMTypeOf(instruction), true) : 0, blends};
    }
    if (ir_calls(instruction, PRIMITIVE_BARRIER) || bounds_is_check(instruction))
        return (struct price){0, 0};
    if (sub_groups_is_primitive(instruction))
        return (struct price){3, 10};
    if (!vectorise_can_widen(instruction) &&
        (is_wide(estimate, instruction) || !ir_is_arithmetic(instruction)))
        return serial_price(estimate, instruction);
    if (ir_address(instruction)) {
        struct price price = access_price(estimate, instruction);
        price.issue += conversion_cycles(estimate, instruction);
        return price;
    }
    return ir_operand_count(instruction) ? arithmetic_price(estimate, instruction)
                                         : (struct price){1, 1};
}

// Whether a condition tests only ids and values that all work-items share.
static bool is_guard(const struct shapes *shapes, LLVMValueRef condition, unsigned depth)
{
    if (!shape_is_varying(shapes_of(shapes, condition)) || shapes_of(shapes, condition)->is_early)
        return true;
    if (LLVMTypeOf(condition) != ir.i1 || !ir_is_arithmetic(condition) || !depth)
        return false;
    for (unsigned i = 0; i < ir_operand_count(condition); i++)
        if (!is_guard(shapes, LLVMGetOperand(condition, i), depth - 1))
            return false;
    return true;
}

// How often the work-items that run at once go to one side of a branch that stays in its loop.
static double odds_of(const struct shapes *shapes, const struct cfg_block *block, unsigned side,
                      double width)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
    double odds = ir_stated_odds(branch, side);
    if (odds == 0.5 && is_guard(shapes, LLVMGetCondition(branch), 3)) {
        // Most work-items pass a guard, in whichever direction the lanes run.
        bool is_joined[2];
        for (unsigned i = 0; i < 2; i++)
            is_joined[i] =
                cfg_find(shapes->cfg, LLVMGetSuccessor(branch, i))->predecessors.count > 1;
        if (is_joined[0] != is_joined[1])
            return is_joined[side] ? 0.1 : 0.9;
    }
    return shapes->blocks[block->index].is_divergent ? 1 - pow(1 - odds, 1 + 0.4 * log2(width))
                                                     : odds;
}

// Whether a value comes straight from a gather in the loop.
static bool is_gathered(const struct shapes *shapes, const struct cfg_loop *loop,
                        LLVMValueRef value, unsigned depth)
{
    if (cfg_is_invariant(shapes->cfg, loop, value))
        return false;
    if (ir_opcode(value) == LLVMLoad)
        return shape_likely(shapes_of(shapes, ir_address(value))) == SHAPE_IRREGULAR;
    for (unsigned i = 0; depth && ir_is_arithmetic(value) && i < ir_operand_count(value); i++)
        if (is_gathered(shapes, loop, LLVMGetOperand(value, i), depth - 1))
            return true;
    return false;
}

// A tile goes on until its slowest lane is done. That costs least where the loop counts to a bound,
// and most where it searches.
static double expected_trips(const struct shapes *shapes, const struct cfg_loop *loop, double width)
{
    double spread = shapes->divergent_loops[loop->index] ? 0.12 : 0;
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++) {
        const struct cfg_block *block = shapes->cfg->blocks.items[i];
        if (block->loop != loop)
            continue;
        EACH_INSTRUCTION (instruction, block->block)
            if (ir_opcode(instruction) == LLVMAtomicCmpXchg) // one lane succeeds at a time
                return shapes_of(shapes, ir_address(instruction))->stride[AXIS_LANE]
                           ? 1 + 0.2 * log2(width)
                           : (1 + width) / 2;
        if (cfg_leaves_loop(block) &&
            is_gathered(shapes, loop, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->block)),
                        3))
            spread = 0.7;
    }
    LLVMValueRef counter = NULL;
    if (loop->exits.count == 1 && cfg_leaves_loop(loop->latch))
        counter = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->block));
    // Neighbours that count from neighbouring starts to one bound finish together.
    if (counter && ir_opcode(counter) == LLVMICmp &&
        !shape_is_varying(shapes_of(shapes, LLVMGetOperand(counter, 0))) &&
        !shape_is_varying(shapes_of(shapes, LLVMGetOperand(counter, 1))))
        spread = 0;
    return LOOP_TRIPS * (1 + spread * log2(width));
}

static void spread_frequency(struct estimate *estimate, const struct cfg_block *block)
{
    const struct shapes *shapes = estimate->shapes;
    double *frequency = &estimate->frequencies[block->index];
    double width = estimate->is_scalar ? 1 : estimate->lanes * tile_parts(&shapes->tile);
    if (block->parent)
        *frequency = fmin(*frequency, estimate->frequencies[block->parent->index]);
    if (cfg_is_header(block)) {
        LIST_EACH (const struct cfg_block *, exit, block->loop->exits)
            estimate->frequencies[exit->index] += *frequency / block->loop->exits.count;
        *frequency *= expected_trips(shapes, block->loop, width);
        estimate->bodies[block->loop->index].frequency = *frequency;
    }
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
    bool leaves = cfg_leaves_loop(block);
    for (unsigned side = 0; side < LLVMGetNumSuccessors(branch); side++) {
        const struct cfg_block *to = cfg_find(shapes->cfg, LLVMGetSuccessor(branch, side));
        if (cfg_is_back_edge(block, to) || (block->loop && !cfg_loop_has(block->loop, to)))
            continue;
        double odds =
            leaves || block->successors.count == 1 ? 1 : odds_of(shapes, block, side, width);
        estimate->frequencies[to->index] += *frequency * odds;
    }
}

static struct body *body_of(const struct estimate *estimate, const struct cfg_block *block)
{
    return &estimate->bodies[block->loop ? block->loop->index : estimate->shapes->cfg->loops.count];
}

static void find_lifetimes(struct estimate *estimate)
{
    const struct cfg *cfg = estimate->shapes->cfg;
    unsigned position = 0;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
        EACH_INSTRUCTION (instruction, block->block) {
            struct timing *timing = SCRATCH_NEW(struct timing, 1);
            timing->position = timing->last_use = position++;
            map_put(&estimate->timings, instruction, timing);
            for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
                struct timing *used = map_get(&estimate->timings, LLVMGetOperand(instruction, i));
                if (used)
                    used->last_use = timing->position;
            }
        }
        if (!block->loop || block->loop->latch != block)
            continue;
        EACH_PHI (phi, block->loop->header->block) {
            struct timing *next = map_get(&estimate->timings, ir_incoming(phi, block->block));
            if (next)
                next->last_use = position - 1;
        }
    }
    estimate->dying = SCRATCH_NEW(struct list, position + 1);
}

// The share of a body's values that do not fit in registers once this one is made.
static double track_pressure(struct estimate *estimate, struct body *body, LLVMValueRef instruction,
                             struct timing *timing, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool wide = is_wide(estimate, instruction);
    bool is_mask = type == ir.i1 && target_get()->has_mask_registers;
    // The scheduler moves a load next to its use, and an address is part of its access.
    bool is_fleeting =
        ir_opcode(instruction) == LLVMGetElementPtr ||
        (ir_opcode(instruction) == LLVMLoad && count == tile_parts(&estimate->shapes->tile)) ||
        (wide && ir_is_vector(type) && !LLVMIsAPHINode(instruction) &&
         !estimate->shapes->kernel->keeps_vectors);
    if ((wide || ir_is_floating(type) || ir_is_vector(type)) && !is_mask && !is_fleeting)
        timing->registers = count * registers_of(estimate, type, wide);
    body->pressure += timing->registers;
    list_add(&estimate->dying[timing->last_use], instruction);
    LIST_EACH (LLVMValueRef, dead, estimate->dying[timing->position])
        body_of(estimate, cfg_block_of(estimate->shapes->cfg, dead))->pressure -=
            ((const struct timing *)map_get(&estimate->timings, dead))->registers;
    double available = target_get()->vector_registers - 3.0;
    return body->pressure > available ? 1 - available / body->pressure : 0;
}

// What a loop reads from outside stays in registers all through it.
static double held_registers(const struct estimate *estimate, const struct cfg_loop *loop)
{
    const struct cfg *cfg = estimate->shapes->cfg;
    struct map seen = {0};
    double registers = 0;
    for (unsigned index = loop->header->index; index <= loop->latch->index; index++) {
        const struct cfg_block *block = cfg->blocks.items[index];
        EACH_INSTRUCTION (user, block->block) {
            if (block->loop != loop || LLVMIsAPHINode(user))
                continue;
            for (unsigned i = 0; i < ir_operand_count(user); i++) {
                LLVMValueRef value = LLVMGetOperand(user, i);
                if (!LLVMIsAInstruction(value) || !cfg_is_invariant(cfg, loop, value) ||
                    !is_wide(estimate, value) || !ir_is_floating(LLVMTypeOf(value)) ||
                    map_get(&seen, value))
                    continue;
                map_put(&seen, value, value);
                registers += copies(estimate->shapes, value) *
                             registers_of(estimate, LLVMTypeOf(value), true);
            }
        }
    }
    return registers;
}

// Each part of a divergent loop has masks for its lanes that go on, that leave, and its test.
static double mask_spill_cycles(const struct estimate *estimate, const struct cfg_loop *loop)
{
    if (estimate->is_scalar || !target_get()->has_mask_registers ||
        !estimate->shapes->divergent_loops[loop->index])
        return 0;
    return 2 * fmax(0, 3.0 * tile_parts(&estimate->shapes->tile) - MASK_REGISTERS);
}

static void track_latency(const struct estimate *estimate, const struct cfg_block *block,
                          LLVMValueRef instruction, double latency)
{
    struct timing *timing = map_get(&estimate->timings, instruction);
    bool is_carried = LLVMIsAPHINode(instruction) && cfg_is_header(block);
    timing->recurrent = is_carried ? 0 : -1;
    for (unsigned i = 0; !is_carried && i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        const struct timing *input = map_get(&estimate->timings, operand);
        if (!input || cfg_block_of(estimate->shapes->cfg, operand)->loop != block->loop)
            continue;
        timing->ready = fmax(timing->ready, input->ready);
        // Counters run ahead, so only chains that start at other phis hold the loop up.
        bool is_counter =
            LLVMIsAPHINode(operand) && shapes_uniform_steps(estimate->shapes, operand).count;
        if (input->recurrent >= 0 && !is_counter)
            timing->recurrent = fmax(timing->recurrent, input->recurrent + latency);
    }
    timing->ready += latency;
    body_of(estimate, block)->chain = fmax(body_of(estimate, block)->chain, timing->ready);
}

static void time_block(struct estimate *estimate, const struct cfg_block *block)
{
    struct body *body = body_of(estimate, block);
    double share = estimate->frequencies[block->index] / body->frequency;
    if (cfg_is_header(block)) {
        body->pressure += 0.5 * held_registers(estimate, block->loop); // they spill with no store
        body->issue += mask_spill_cycles(estimate, block->loop);
    }
    EACH_INSTRUCTION (instruction, block->block) {
        struct timing *timing = map_get(&estimate->timings, instruction);
        struct price price = price_of(estimate, block, instruction);
        unsigned count = estimate->is_scalar ? 1 : copies(estimate->shapes, instruction);
        double spilled = track_pressure(estimate, body, instruction, timing, count);
        if (!LLVMIsAPHINode(instruction))
            body->issue += share * (count * price.issue + 3 * spilled * timing->registers);
        else
            body->issue += share * count * price.issue;
        body->instructions += price.issue > 0 ? share * count : 0;
        track_latency(estimate, block, instruction, price.latency * share);
    }
    if (!block->loop || block->loop->latch != block)
        return;
    EACH_PHI (phi, block->loop->header->block) {
        const struct timing *next = map_get(&estimate->timings, ir_incoming(phi, block->block));
        if (next)
            body->recurrence = fmax(body->recurrence, next->recurrent);
    }
}

bool cost_loop_fills_vectors(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct linear_count count;
    if (loop->header != loop->latch || !linear_count(cfg, loop, &count))
        return false;
    EACH_INSTRUCTION (instruction, loop->header->block) {
        LLVMTypeRef type =
            ir_address(instruction) ? ir_access_type(instruction) : LLVMTypeOf(instruction);
        int64_t step;
        bool is_simple = ir_is_arithmetic(instruction) || LLVMIsATerminatorInst(instruction);
        if (ir_address(instruction)) {
            is_simple =
                !ir_is_atomic(instruction) &&
                linear_step(cfg, loop, ir_address(instruction), &step) &&
                (step == (int64_t)ir_size(type) || (!step && ir_opcode(instruction) == LLVMLoad));
        } else if (LLVMIsAPHINode(instruction)) {
            LLVMValueRef next = ir_incoming(instruction, loop->latch->block);
            bool is_sum = ir_opcode(next) == LLVMAdd && ir_users(instruction).count == 1 &&
                          ir_users(instruction).items[0] == next;
            is_simple = is_sum || linear_step(cfg, loop, instruction, &step);
        }
        if (!is_simple || ir_is_vector(type))
            return false;
    }
    return true;
}

// Waiting never hides all of the issue time, and two that are alike hide each other least.
static double overlapped(double issue, double waiting)
{
    return 0.2 * issue + 0.8 * cbrt(pow(issue, 3) + pow(waiting, 3));
}

static double total_cycles(const struct shapes *shapes, bool is_scalar)
{
    const struct cfg *cfg = shapes->cfg;
    struct estimate estimate = {
        .shapes = shapes,
        .is_scalar = is_scalar,
        .lanes = is_scalar ? 1 : shapes->tile.extent[AXIS_LANE],
        .frequencies = SCRATCH_NEW(double, cfg->blocks.count),
        .bodies = SCRATCH_NEW(struct body, cfg->loops.count + 1),
    };
    if (!is_scalar)
        estimate.bundles = bundles_find(shapes);
    estimate.frequencies[0] = estimate.bodies[cfg->loops.count].frequency = 1;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        spread_frequency(&estimate, block);
    find_lifetimes(&estimate);
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        time_block(&estimate, block);
    double cycles = TILE_OVERHEAD_CYCLES + (is_scalar ? 0 : 1.5 * shapes->speculations.count);
    for (unsigned i = 0; i <= cfg->loops.count; i++) {
        const struct body *body = &estimate.bodies[i];
        double exposed = body->chain * body->instructions / (body->instructions + OVERLAP_WINDOW);
        bool is_widened =
            is_scalar && i < cfg->loops.count && cost_loop_fills_vectors(cfg, cfg->loops.items[i]);
        // The loop may be too short to fill many vectors.
        double width = is_widened ? target_get()->vector_bits / 96.0 : 1;
        cycles +=
            body->frequency / width * overlapped(body->issue, fmax(body->recurrence, exposed));
    }
    return cycles;
}

double cost_of_tile(const struct shapes *shapes)
{
    return total_cycles(shapes, false) /
           (shapes->tile.extent[AXIS_LANE] * tile_parts(&shapes->tile));
}

double cost_of_scalar(const struct shapes *shapes)
{
    return total_cycles(shapes, true);
}

static unsigned instruction_size(const struct shapes *shapes, LLVMValueRef instruction)
{
    if (ir_is_atomic(instruction) && shape_is_varying(shapes_of(shapes, instruction)))
        return access_can_combine(shapes, instruction) && !LLVMGetFirstUse(instruction) ? 2 : 80;
    if (!ir_address(instruction) || !access_can_widen(instruction) ||
        !shape_is_varying(shapes_of(shapes, instruction)))
        return 1;
    unsigned lanes = shapes->tile.extent[AXIS_LANE];
    const struct shape *address = shapes_of(shapes, ir_address(instruction));
    struct access access = access_classify(access_of(instruction), lanes, shape_likely(address));
    // Shuffles take the code generator far longer than other instructions do.
    unsigned shuffles = 3 * access.type.components * (unsigned)log2(access.type.components);
    if (access.kind == ACCESS_PIECEWISE)
        return 3 * lanes + shuffles;
    return (shape_is_varying(address) ? 8 : 1) +
           (access.kind == ACCESS_STRIDED ? 2 * access.factor + shuffles : 0);
}

unsigned cost_code_size(const struct shapes *shapes)
{
    unsigned size = 0;
    LIST_EACH (const struct cfg_block *, block, shapes->cfg->blocks)
        EACH_INSTRUCTION (instruction, block->block)
            size += copies(shapes, instruction) * instruction_size(shapes, instruction);
    return size;
}

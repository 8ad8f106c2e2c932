// Each loop body, and the code outside loops, takes two times that overlap: to issue its
// instructions, spills included, and to wait for its longest chain of dependent ones.
#include "compiler/cost/region_cost.h"

#include "compiler/analysis/access_kinds.h"
#include "compiler/analysis/induction.h"
#include "compiler/analysis/uniformity.h"
#include "compiler/cost/instruction_cost.h"
#include "compiler/cost/trip_count.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/target/target.h"

#include <math.h>

struct timing {
    unsigned position, last_use;
    bool is_carried; // to the next iteration
    double registers;
    double ready;     // since the body's start
    double recurrent; // since the loop's phis, or negative
};

// A loop body, or the code outside loops.
struct body {
    double frequency, issue, instructions, chain, recurrence, pressure;
    double carried;   // the pressure as an iteration starts
    double available; // registers, less those for what the pressure leaves out
};

struct estimate {
    const struct shapes *shapes;
    struct cost_model model;
    double *frequencies; // by block
    struct body *bodies; // by loop, then the outside
    struct map timings;
    struct list *dying; // by position
};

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
            return is_joined[side] ? 1 - tuning_get()->guard_odds : tuning_get()->guard_odds;
    }
    return shapes->blocks[block->index].is_divergent
               ? 1 - pow(1 - odds, 1 + tuning_get()->lane_spread * log2(width))
               : odds;
}

// Whether a value comes straight from a gather in the loop.
static bool is_gathered(const struct shapes *shapes, const struct cfg_loop *loop,
                        LLVMValueRef value, unsigned depth)
{
    if (cfg_is_invariant(shapes->cfg, loop, value))
        return false;
    value = bounds_skip_stray_read(value);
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
    double spread = shapes->divergent_loops[loop->index] ? tuning_get()->counting_spread : 0;
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++) {
        const struct cfg_block *block = shapes->cfg->blocks.items[i];
        if (block->loop != loop)
            continue;
        EACH_INSTRUCTION (instruction, block->block)
            if (ir_opcode(instruction) == LLVMAtomicCmpXchg) // one lane succeeds at a time
                return shapes_of(shapes, ir_address(instruction))->stride[AXIS_LANE]
                           ? 1 + tuning_get()->retry_spread * log2(width)
                           : (1 + width) / 2;
        if (cfg_leaves_loop(block) &&
            is_gathered(shapes, loop, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->block)),
                        3))
            spread = tuning_get()->search_spread;
    }
    LLVMValueRef counter = NULL;
    if (loop->exits.count == 1 && cfg_leaves_loop(loop->latch))
        counter = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->block));
    // Neighbours that count from neighbouring starts to one bound finish together.
    if (counter && ir_opcode(counter) == LLVMICmp &&
        !shape_is_varying(shapes_of(shapes, LLVMGetOperand(counter, 0))) &&
        !shape_is_varying(shapes_of(shapes, LLVMGetOperand(counter, 1))))
        spread = 0;
    return trip_count_guess(shapes, loop) * (1 + spread * log2(width));
}

static void spread_frequency(struct estimate *estimate, const struct cfg_block *block)
{
    const struct shapes *shapes = estimate->shapes;
    double *frequency = &estimate->frequencies[block->index];
    double width =
        estimate->model.is_scalar ? 1 : estimate->model.lanes * tile_parts(&shapes->tile);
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
            if (!next)
                continue;
            next->last_use = position - 1;
            next->is_carried = true;
        }
    }
    estimate->dying = SCRATCH_NEW(struct list, position + 1);
}

// The share of a body's values that do not fit in registers once this one is made.
static double track_pressure(struct estimate *estimate, struct body *body, LLVMValueRef instruction,
                             struct timing *timing, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    bool wide = cost_is_wide(&estimate->model, instruction);
    bool is_mask = type == ir.i1 && target_get()->has_mask_registers;
    // The scheduler moves a load next to its use, and an address is part of its access.
    bool is_fleeting =
        ir_opcode(instruction) == LLVMGetElementPtr ||
        (ir_opcode(instruction) == LLVMLoad && count == tile_parts(&estimate->shapes->tile)) ||
        (wide && ir_is_vector(type) && !LLVMIsAPHINode(instruction) &&
         !estimate->shapes->kernel->keeps_vectors);
    if ((wide || ir_is_floating(type) || ir_is_vector(type)) && !is_mask && !is_fleeting)
        timing->registers = count * cost_registers(&estimate->model, type, wide);
    body->pressure += timing->registers;
    list_add(&estimate->dying[timing->last_use], instruction);
    LIST_EACH (LLVMValueRef, dead, estimate->dying[timing->position])
        body_of(estimate, cfg_block_of(estimate->shapes->cfg, dead))->pressure -=
            ((const struct timing *)map_get(&estimate->timings, dead))->registers;
    return body->pressure > body->available ? 1 - body->available / body->pressure : 0;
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
                    !cost_is_wide(&estimate->model, value) || !ir_is_floating(LLVMTypeOf(value)) ||
                    map_get(&seen, value))
                    continue;
                map_put(&seen, value, value);
                registers += cost_copies(estimate->shapes, value) *
                             cost_registers(&estimate->model, LLVMTypeOf(value), true);
            }
        }
    }
    return registers;
}

// Constants, masks, addresses and loaded values need registers that the pressure does not count. A
// loop that only computes with its own values has none of those.
static double temporary_registers(const struct estimate *estimate, const struct cfg_loop *loop)
{
    if (loop->header != loop->latch || estimate->shapes->divergent_loops[loop->index])
        return tuning_get()->temporary_registers;
    EACH_INSTRUCTION (instruction, loop->header->block) {
        if (LLVMIsAPHINode(instruction) || !cost_is_wide(&estimate->model, instruction))
            continue;
        if (!ir_is_arithmetic(instruction) || ir_element_type(LLVMTypeOf(instruction)) == ir.i1)
            return tuning_get()->temporary_registers;
        for (unsigned i = 0; i < ir_operand_count(instruction); i++)
            if (cfg_is_invariant(estimate->shapes->cfg, loop, LLVMGetOperand(instruction, i)))
                return tuning_get()->temporary_registers;
    }
    return 0;
}

// Each part of a divergent loop has masks for its lanes that go on, that leave, and its test.
static double mask_spill_cycles(const struct estimate *estimate, const struct cfg_loop *loop)
{
    if (estimate->model.is_scalar || !target_get()->has_mask_registers ||
        !estimate->shapes->divergent_loops[loop->index])
        return 0;
    return tuning_get()->mask_spill *
           fmax(0, tuning_get()->masks_each_loop * tile_parts(&estimate->shapes->tile) -
                       tuning_get()->mask_registers);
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
            LLVMIsAPHINode(operand) && uniformity_steps(estimate->shapes, operand).count;
        if (input->recurrent >= 0 && !is_counter)
            timing->recurrent = fmax(timing->recurrent, input->recurrent + latency);
    }
    timing->ready += latency;
    body_of(estimate, block)->chain = fmax(body_of(estimate, block)->chain, timing->ready);
}

// For each register of a value that may spill. While what a loop carries fits, a passing result is
// mostly used before it has to go, and spare ports can move those that do.
static double spill_cycles(const struct body *body, LLVMValueRef instruction,
                           const struct timing *timing)
{
    double registers = target_get()->vector_registers;
    bool is_passing = ir_is_arithmetic(instruction) && !timing->is_carried;
    bool has_room = body->carried < registers && timing->registers < registers / 2;
    return is_passing && has_room ? tuning_get()->passing_spill : tuning_get()->spill;
}

static void time_block(struct estimate *estimate, const struct cfg_block *block)
{
    struct body *body = body_of(estimate, block);
    double share = estimate->frequencies[block->index] / body->frequency;
    if (cfg_is_header(block)) {
        body->pressure +=
            tuning_get()->invariant_spill_share * held_registers(estimate, block->loop);
        body->available =
            target_get()->vector_registers - temporary_registers(estimate, block->loop);
        body->issue += mask_spill_cycles(estimate, block->loop);
    }
    EACH_INSTRUCTION (instruction, block->block) {
        struct timing *timing = map_get(&estimate->timings, instruction);
        struct instruction_cost cost = instruction_cost_of(&estimate->model, block, instruction);
        unsigned count = estimate->model.is_scalar ? 1 : cost_copies(estimate->shapes, instruction);
        double spilled = track_pressure(estimate, body, instruction, timing, count);
        body->issue += share * count * cost.issue;
        if (!LLVMIsAPHINode(instruction))
            body->issue +=
                share * spilled * timing->registers * spill_cycles(body, instruction, timing);
        else if (cfg_is_header(block))
            body->carried = body->pressure;
        body->instructions += cost.issue > 0 ? share * count : 0;
        track_latency(estimate, block, instruction, cost.latency * share);
    }
    if (!block->loop || block->loop->latch != block)
        return;
    EACH_PHI (phi, block->loop->header->block) {
        const struct timing *next = map_get(&estimate->timings, ir_incoming(phi, block->block));
        if (next)
            body->recurrence = fmax(body->recurrence, next->recurrent);
    }
}

// The step of an address when work-items run one at a time, so that nothing is interleaved.
static bool lone_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef address,
                      int64_t *step)
{
    struct affine form;
    if (!induction_step(cfg, loop, address, &form))
        return false;
    *step = form.constant;
    const struct affine_factor *factor = form.count == 1 ? form.terms[0].factors : NULL;
    return !form.count || (factor && !factor->next && !factor->shifts && !form.constant &&
                           form.terms[0].scale == 1 &&
                           factor->value == LLVMGetParam(cfg->function, PARAMETER_SLOT_COUNT) &&
                           ir_constant(form.terms[0].value, step));
}

bool cost_loop_fills_vectors(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct induction_count count;
    if (loop->header != loop->latch || !induction_count(cfg, loop, &count))
        return false;
    EACH_INSTRUCTION (instruction, loop->header->block) {
        LLVMTypeRef type =
            ir_address(instruction) ? ir_access_type(instruction) : LLVMTypeOf(instruction);
        int64_t step;
        bool is_simple = ir_is_arithmetic(instruction) || LLVMIsATerminatorInst(instruction);
        if (ir_address(instruction)) {
            is_simple =
                !ir_is_atomic(instruction) &&
                lone_step(cfg, loop, ir_address(instruction), &step) &&
                (step == (int64_t)ir_size(type) || (!step && ir_opcode(instruction) == LLVMLoad));
        } else if (LLVMIsAPHINode(instruction)) {
            LLVMValueRef next = ir_incoming(instruction, loop->latch->block);
            bool is_sum = ir_opcode(next) == LLVMAdd && ir_users(instruction).count == 1 &&
                          ir_users(instruction).items[0] == next;
            is_simple = is_sum || induction_constant_step(cfg, loop, instruction, &step);
        }
        if (!is_simple || ir_is_vector(type))
            return false;
    }
    return true;
}

// Waiting never hides all of the issue time, and two that are alike hide each other least.
static double overlapped(double issue, double waiting)
{
    double unhidden = tuning_get()->unhidden_issue;
    return unhidden * issue + (1 - unhidden) * cbrt(pow(issue, 3) + pow(waiting, 3));
}

static double total_cycles(const struct shapes *shapes, bool is_scalar)
{
    const struct cfg *cfg = shapes->cfg;
    struct estimate estimate = {
        .shapes = shapes,
        .model = {shapes, tuning_get(), is_scalar,
                  .lanes = is_scalar ? 1 : shapes->tile.extent[AXIS_LANE]},
        .frequencies = SCRATCH_NEW(double, cfg->blocks.count),
        .bodies = SCRATCH_NEW(struct body, cfg->loops.count + 1),
    };
    if (!is_scalar)
        cost_find_accesses(&estimate.model);
    estimate.frequencies[0] = estimate.bodies[cfg->loops.count].frequency = 1;
    estimate.bodies[cfg->loops.count].available =
        target_get()->vector_registers - tuning_get()->temporary_registers;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        spread_frequency(&estimate, block);
    find_lifetimes(&estimate);
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        time_block(&estimate, block);
    double cycles = tuning_get()->tile_overhead +
                    (is_scalar ? 0 : tuning_get()->speculation_test * shapes->speculations.count);
    for (unsigned i = 0; i <= cfg->loops.count; i++) {
        const struct body *body = &estimate.bodies[i];
        double exposed =
            body->chain * body->instructions / (body->instructions + tuning_get()->look_ahead);
        bool is_widened =
            is_scalar && i < cfg->loops.count && cost_loop_fills_vectors(cfg, cfg->loops.items[i]);
        // The loop may be too short to fill many vectors.
        double width = is_widened ? target_get()->vector_bits / tuning_get()->widened_loop_bits : 1;
        cycles +=
            body->frequency / width * overlapped(body->issue, fmax(body->recurrence, exposed));
    }
    return cycles;
}

double region_cost_of_tile(const struct shapes *shapes)
{
    return total_cycles(shapes, false) /
           (shapes->tile.extent[AXIS_LANE] * tile_parts(&shapes->tile));
}

double region_cost_of_scalar(const struct shapes *shapes)
{
    return total_cycles(shapes, true);
}

static unsigned instruction_size(const struct shapes *shapes, LLVMValueRef instruction)
{
    if (ir_is_atomic(instruction) && shape_is_varying(shapes_of(shapes, instruction)))
        return access_can_combine(shapes, instruction) && !LLVMGetFirstUse(instruction)
                   ? tuning_get()->combined_atomic_size
                   : tuning_get()->atomic_size;
    if (bounds_is_stray_read(instruction))
        return tuning_get()->stray_read_size;
    if (!ir_address(instruction) || !access_can_widen(instruction) ||
        !shape_is_varying(shapes_of(shapes, instruction)))
        return 1;
    unsigned lanes = shapes->tile.extent[AXIS_LANE];
    const struct shape *address = shapes_of(shapes, ir_address(instruction));
    struct access access = access_classify(access_of(instruction), lanes, shape_likely(address));
    unsigned shuffles = tuning_get()->shuffle_size * access.type.components *
                        (unsigned)log2(access.type.components);
    if (access.kind == ACCESS_PIECEWISE)
        return tuning_get()->lane_access_size * lanes + shuffles;
    return (shape_is_varying(address) ? tuning_get()->irregular_address_size : 1) +
           (access.kind == ACCESS_STRIDED ? 2 * access.factor + shuffles : 0);
}

unsigned region_cost_code_size(const struct shapes *shapes)
{
    unsigned size = 0;
    LIST_EACH (const struct cfg_block *, block, shapes->cfg->blocks)
        EACH_INSTRUCTION (instruction, block->block)
            size += cost_copies(shapes, instruction) * instruction_size(shapes, instruction);
    return size;
}

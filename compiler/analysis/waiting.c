// A loop may wait if a poll decides when it ends. Three kinds are known not to:
// - one that retries a compare-and-swap with the value that it found, until that succeeds, since
//   each failure is another work-item's success;
// - one that draws tickets from a counter that nothing else changes;
// - one that probes on through a table whose entries nothing else changes.
#include "compiler/analysis/waiting.h"

#include "compiler/analysis/alias.h"
#include "compiler/ir/pointers.h"

enum { MAX_DEPTH = 8 };

struct search {
    const struct kernel *kernel;
    const struct cfg *cfg;
    const struct cfg_loop *loop;
    struct list instructions; // of the loop
};

static bool is_polling_access(LLVMValueRef instruction)
{
    if (!ir_address(instruction) || !LLVMGetFirstUse(instruction))
        return false;
    return ir_is_atomic(instruction) ||
           (LLVMGetVolatile(instruction) && ir_space(ir_address(instruction)) != IR_PRIVATE);
}

static bool has_poll(LLVMValueRef function, struct map *seen)
{
    if (!function || !map_mark(seen, function))
        return false;
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (is_polling_access(instruction) || has_poll(ir_callee(instruction), seen))
                return true;
    return false;
}

bool waiting_has_poll(LLVMValueRef function)
{
    return has_poll(function, &(struct map){0});
}

static bool is_inside(const struct search *search, LLVMValueRef value)
{
    return !cfg_is_invariant(search->cfg, search->loop, value);
}

static bool is_carried(const struct search *search, LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == search->loop->header->block;
}

// ---- Retried updates

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (ir_opcode(value) == LLVMBitCast || ir_opcode(value) == LLVMFreeze)
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_result(LLVMValueRef value, LLVMValueRef exchange, unsigned member)
{
    value = without_casts(value);
    return ir_opcode(value) == LLVMExtractValue && LLVMGetOperand(value, 0) == exchange &&
           LLVMGetIndices(value)[0] == member;
}

static bool is_same_address(LLVMValueRef left, LLVMValueRef right)
{
    return left == right || (LLVMIsAInstruction(left) && ir_opcode(left) == LLVMGetElementPtr &&
                             LLVMIsAInstruction(right) && ir_is_same_operation(left, right));
}

// Whether a value is just what was last seen at the exchange's address.
static bool was_seen(const struct search *search, LLVMValueRef value, LLVMValueRef exchange,
                     unsigned depth)
{
    value = without_casts(value);
    if (is_result(value, exchange, 0))
        return true;
    if (!is_inside(search, value) || depth == MAX_DEPTH)
        return false;
    if (is_carried(search, value))
        return was_seen(search, ir_incoming(value, search->loop->latch->block), exchange,
                        depth + 1);
    return LLVMIsALoadInst(value) && is_same_address(ir_address(value), ir_address(exchange));
}

// Whether `condition` is sure to be `outcome` once the exchange has succeeded.
static bool follows_success(LLVMValueRef condition, bool outcome, LLVMValueRef exchange,
                            unsigned depth)
{
    LLVMOpcode opcode = depth < MAX_DEPTH ? ir_opcode(condition) : 0;
    if (is_result(condition, exchange, 1))
        return outcome;
    if (opcode == LLVMICmp || opcode == LLVMFCmp) {
        unsigned side = is_result(LLVMGetOperand(condition, 1), exchange, 0);
        LLVMValueRef other = without_casts(LLVMGetOperand(condition, !side));
        bool is_test =
            opcode == LLVMICmp
                ? LLVMGetICmpPredicate(condition) == (outcome ? LLVMIntEQ : LLVMIntNE)
                : LLVMGetFCmpPredicate(condition) == (outcome ? LLVMRealOEQ : LLVMRealUNE);
        return is_test && is_result(LLVMGetOperand(condition, side), exchange, 0) &&
               other == without_casts(LLVMGetOperand(exchange, 1));
    }
    if (opcode == LLVMXor && LLVMGetOperand(condition, 1) == LLVMConstAllOnes(ir.i1))
        return follows_success(LLVMGetOperand(condition, 0), !outcome, exchange, depth + 1);
    LLVMValueRef terms[2];
    return opcode && ir_logical_terms(condition, !outcome, terms) &&
           (follows_success(terms[0], outcome, exchange, depth + 1) ||
            follows_success(terms[1], outcome, exchange, depth + 1));
}

// Every iteration that does not leave the loop must try the exchange, and fail.
static bool retries(const struct search *search, LLVMValueRef exchange)
{
    if (ir_opcode(exchange) != LLVMAtomicCmpXchg ||
        !was_seen(search, LLVMGetOperand(exchange, 1), exchange, 0))
        return false;
    for (const struct cfg_block *block = search->loop->latch; cfg_loop_has(search->loop, block);
         block = block->dominator) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
        for (unsigned side = 0; block->successors.count == 2 && side < 2; side++)
            if (!cfg_loop_has(search->loop,
                              cfg_find(search->cfg, LLVMGetSuccessor(branch, side))) &&
                follows_success(LLVMGetCondition(branch), !side, exchange, 0))
                return true;
    }
    return false;
}

// ---- Tickets and probes

static bool draws_ticket(LLVMValueRef poll)
{
    int64_t step;
    return ir_opcode(poll) == LLVMAtomicRMW &&
           (LLVMGetAtomicRMWBinOp(poll) == LLVMAtomicRMWBinOpAdd ||
            LLVMGetAtomicRMWBinOp(poll) == LLVMAtomicRMWBinOpSub) &&
           (!ir_constant(LLVMGetOperand(poll, 1), &step) || step);
}

static bool may_stay(const struct search *search, LLVMValueRef phi)
{
    struct list sources = {0};
    struct map seen = {0};
    list_add(&sources, ir_incoming(phi, search->loop->latch->block));
    LIST_EACH (LLVMValueRef, source, sources) {
        if (source == phi || !is_inside(search, source))
            return true;
        bool chooses = LLVMIsAPHINode(source) || LLVMIsASelectInst(source);
        if (chooses && map_mark(&seen, source))
            for (unsigned i = ir_opcode(source) == LLVMSelect; i < ir_operand_count(source); i++)
                list_add(&sources, LLVMGetOperand(source, i));
    }
    return false;
}

// Whether the address comes from a variable that every iteration computes anew.
static bool probes(const struct search *search, LLVMValueRef poll)
{
    struct list sources = {0};
    struct map seen = {0};
    list_add(&sources, ir_address(poll));
    LIST_EACH (LLVMValueRef, source, sources) {
        if (!is_inside(search, source) || !map_mark(&seen, source))
            continue;
        if (is_carried(search, source) && !may_stay(search, source))
            return true;
        for (unsigned i = 0; !LLVMIsAPHINode(source) && i < ir_operand_count(source); i++)
            list_add(&sources, LLVMGetOperand(source, i));
    }
    return false;
}

static bool does_the_same(LLVMValueRef poll, LLVMValueRef write)
{
    if (ir_opcode(poll) != ir_opcode(write) || LLVMGetOperand(poll, 1) != LLVMGetOperand(write, 1))
        return false;
    return ir_opcode(poll) != LLVMAtomicRMW ||
           LLVMGetAtomicRMWBinOp(poll) == LLVMGetAtomicRMWBinOp(write);
}

// Whether some other kind of write to the poll's memory could be what the loop waits for.
static bool has_release(const struct search *search, LLVMValueRef poll)
{
    struct list roots = pointers_roots(ir_address(poll));
    struct list instructions = ir_instructions(search->cfg->function);
    LIST_EACH (LLVMValueRef, write, instructions) {
        if (!ir_address(write) || !ir_has_effects(write) || does_the_same(poll, write))
            continue;
        struct list written = pointers_roots(ir_address(write));
        if (alias_roots_meet(search->kernel, &roots, &written) &&
            !alias_are_other_fields(poll, write))
            return true;
    }
    return false;
}

// Programs from before OpenCL 2.0 also spin on a plain load from a buffer, with a fence in the
// loop.
static bool polls_behind_fence(const struct search *search, LLVMValueRef load)
{
    if (!LLVMIsALoadInst(load) || ir_space(ir_address(load)) != IR_GLOBAL || probes(search, load))
        return false;
    LIST_EACH (LLVMValueRef, instruction, search->instructions)
        if (ir_opcode(instruction) == LLVMFence)
            return true;
    return false;
}

static bool may_wait_on(const struct search *search, LLVMValueRef instruction)
{
    if (!is_polling_access(instruction))
        return waiting_has_poll(ir_callee(instruction)) || polls_behind_fence(search, instruction);
    return (!probes(search, instruction) && !draws_ticket(instruction)) ||
           has_release(search, instruction);
}

// ---- What decides when a loop ends

// Adds the branches that may choose which way `block` is reached, from `top` onwards.
static void add_branches(const struct search *search, struct list *causes,
                         const struct cfg_block *top, const struct cfg_block *block)
{
    for (unsigned i = top->index; i < block->index; i++)
        list_add(causes, LLVMGetBasicBlockTerminator(
                             ((const struct cfg_block *)search->cfg->blocks.items[i])->block));
}

// Adds an instruction, with the branches that decide whether an iteration runs it.
static void add_guarded(const struct search *search, struct list *causes, LLVMValueRef instruction)
{
    const struct cfg_block *block = cfg_block_of(search->cfg, instruction), *top = block;
    while (!cfg_dominates(top, search->loop->latch))
        top = top->dominator;
    add_branches(search, causes, top, block);
    list_add(causes, instruction);
}

// The pointer that an instruction writes through, or reads through, if it is a plain access or
// copy.
static LLVMValueRef plain_pointer(LLVMValueRef instruction, bool writes)
{
    if (ir_opcode(instruction) == (writes ? LLVMStore : LLVMLoad))
        return ir_address(instruction);
    if (!ir_is_memory_copy(instruction))
        return NULL;
    LLVMValueRef operand = LLVMGetOperand(instruction, !writes);
    return ir_is_pointer(LLVMTypeOf(operand)) ? operand : NULL;
}

// A flag such as `done` may be in memory.
static void add_writers(const struct search *search, struct list *causes, LLVMValueRef pointer)
{
    struct list roots = pointers_roots(pointer);
    LIST_EACH (LLVMValueRef, writer, search->instructions) {
        if (!plain_pointer(writer, true))
            continue;
        struct list written = pointers_roots(plain_pointer(writer, true));
        if (alias_roots_meet(search->kernel, &roots, &written))
            add_guarded(search, causes, writer);
    }
}

static bool loop_may_wait(const struct search *search)
{
    struct list causes = {0};
    struct map seen = {0};
    LIST_EACH (LLVMValueRef, instruction, search->instructions)
        if (retries(search, instruction))
            return false;
    LIST_EACH (const struct cfg_block *, exit, search->loop->exits)
        LIST_EACH (const struct cfg_block *, from, exit->predecessors)
            add_guarded(search, &causes, LLVMGetBasicBlockTerminator(from->block));
    LIST_EACH (LLVMValueRef, cause, causes) {
        if (!is_inside(search, cause) || !map_mark(&seen, cause))
            continue;
        if (may_wait_on(search, cause))
            return true;
        const struct cfg_block *block = cfg_block_of(search->cfg, cause);
        if (LLVMIsAPHINode(cause) && !cfg_is_header(block))
            add_branches(search, &causes, block->dominator, block);
        if (plain_pointer(cause, false))
            add_writers(search, &causes, plain_pointer(cause, false));
        for (unsigned i = 0; i < ir_operand_count(cause); i++)
            list_add(&causes, LLVMGetOperand(cause, i));
    }
    return false;
}

bool waiting_is_possible(const struct kernel *kernel, const struct cfg *cfg)
{
    // A function that stays a call may hold the whole loop, and return with a lock.
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        EACH_INSTRUCTION (instruction, block->block)
            if (waiting_has_poll(ir_callee(instruction)))
                return true;
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops) {
        struct search search = {kernel, cfg, loop, cfg_loop_instructions(cfg, loop)};
        if (loop_may_wait(&search))
            return true;
    }
    return false;
}

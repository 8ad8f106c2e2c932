#include "compiler/contracts.h"

#include "compiler/abi/launch.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/pointers.h"
#include "compiler/ir/poison.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/passes/llvm_bugs/passes.h"
#include "compiler/passes/scalar/passes.h"

#include <llvm-c/Analysis.h>
#include <string.h>

enum scope {
    EVERY_FUNCTION,
    ITEM_CODE, // the item function, or the regions once there are some
    REACHABLE, // from the entry point
};

struct subject {
    const struct kernel *kernel;
    LLVMValueRef function;
};

struct clause {
    const char *says;
    enum scope scope;
    // One of these is set. The second returns the value that breaks the clause, or NULL.
    bool (*is_broken_by)(const struct subject *subject, LLVMValueRef instruction);
    LLVMValueRef (*find_breach)(const struct subject *subject);
};

static bool calls_named(LLVMValueRef instruction, const char *prefix)
{
    LLVMValueRef callee = ir_callee(instruction);
    return callee && LLVMIsDeclaration(callee) && !strncmp(ir_name(callee), prefix, strlen(prefix));
}

// ---- Prepare

static bool may_give_poison(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    if (ir_opcode(instruction) != LLVMFPToSI && ir_opcode(instruction) != LLVMFPToUI)
        return poison_has_flags(instruction);
    struct list users = ir_users(instruction);
    LIST_EACH (LLVMValueRef, user, users)
        if (ir_opcode(user) != LLVMFreeze)
            return true;
    return false;
}

static bool claims_a_type(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    return LLVMGetMetadata(instruction, ir_metadata_kind("tbaa")) ||
           LLVMGetMetadata(instruction, ir_metadata_kind("tbaa.struct"));
}

static bool may_trap(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    if (!ir_is_division(instruction))
        return false;
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    return !LLVMIsASelectInst(divisor) && !ir_is_safe_divisor(instruction, divisor);
}

static bool needs_item_elsewhere(const struct subject *subject, LLVMValueRef instruction)
{
    return subject->function != subject->kernel->function &&
           (ir_calls(instruction, PRIMITIVE_BARRIER) || sub_groups_is_primitive(instruction));
}

// Those that only compute stay to the end.
static bool calls_primitive(LLVMValueRef instruction)
{
    return calls_named(instruction, "__weft_") && !ir_is_arithmetic(instruction);
}

static bool is_unlowered(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    return calls_primitive(instruction) && !ir_calls(instruction, PRIMITIVE_BARRIER) &&
           !sub_groups_is_primitive(instruction);
}

// ---- Scalar

static bool is_unexpanded(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    return copies_is_hint(instruction) || copies_is_small(instruction);
}

// ---- Memory

static bool is_simplified(const struct cfg_loop *loop)
{
    if (loop->header->predecessors.count != 2 || loop->header->dominator->successors.count != 1)
        return false;
    LIST_EACH (const struct cfg_block *, exit, loop->exits)
        LIST_EACH (const struct cfg_block *, from, exit->predecessors)
            if (!cfg_loop_has(loop, from))
                return false;
    return true;
}

// LCSSA form: only a phi at a loop's exit takes a value out of it.
static bool takes_value_out_of_loop(const struct cfg *cfg, LLVMValueRef user)
{
    for (unsigned i = 0; i < ir_operand_count(user); i++) {
        LLVMValueRef value = LLVMGetOperand(user, i);
        const struct cfg_loop *loop =
            LLVMIsAInstruction(value) ? cfg_block_of(cfg, value)->loop : NULL;
        LLVMBasicBlockRef place =
            LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, i) : LLVMGetInstructionParent(user);
        if (loop && !cfg_loop_has(loop, cfg_find(cfg, place)))
            return true;
    }
    return false;
}

static LLVMValueRef find_uncanonical(const struct subject *subject)
{
    if (!cfg_is_reducible(subject->function))
        return LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(subject->function));
    const struct cfg *cfg = cfg_build(subject->function);
    EACH_BLOCK (block, subject->function)
        if (!cfg_find(cfg, block) || ir_opcode(LLVMGetBasicBlockTerminator(block)) == LLVMSwitch)
            return LLVMGetBasicBlockTerminator(block);
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops)
        if (!is_simplified(loop))
            return LLVMGetBasicBlockTerminator(loop->latch->block);
    EACH_BLOCK (block, subject->function)
        EACH_INSTRUCTION (instruction, block)
            if (takes_value_out_of_loop(cfg, instruction))
                return instruction;
    return NULL;
}

static bool is_unplaced(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    return LLVMIsAAllocaInst(instruction) || ir_names_local_variable(instruction);
}

// Only what an effect depends on counts, since an unoptimised kernel keeps its dead code.
static struct map find_needed(LLVMValueRef function)
{
    struct list work = {0};
    struct map needed = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (ir_has_effects(instruction) || LLVMIsATerminatorInst(instruction))
                list_add(&work, instruction);
    LIST_EACH (LLVMValueRef, value, work)
        if (LLVMIsAInstruction(value) && map_mark(&needed, value))
            for (unsigned i = 0; i < ir_operand_count(value); i++)
                list_add(&work, LLVMGetOperand(value, i));
    return needed;
}

// Whether a barrier lies on some path from a value's definition to this point in a block.
static bool follows_barrier(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef point)
{
    struct list work = {0};
    struct map seen = {0};
    list_add(&work, point);
    LIST_EACH (LLVMValueRef, start, work) {
        LLVMValueRef at = start;
        do
            at = LLVMGetPreviousInstruction(at);
        while (at && at != value && !ir_calls(at, PRIMITIVE_BARRIER));
        if (at && at != value)
            return true;
        if (!at)
            LIST_EACH (const struct cfg_block *, from, cfg_block_of(cfg, start)->predecessors)
                if (map_mark(&seen, from))
                    list_add(&work, LLVMGetBasicBlockTerminator(from->block));
    }
    return false;
}

static bool is_used_after_barrier(const struct cfg *cfg, LLVMValueRef value, LLVMValueRef user)
{
    if (!LLVMIsAPHINode(user))
        return follows_barrier(cfg, value, user);
    for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
        if (LLVMGetIncomingValue(user, i) == value &&
            follows_barrier(cfg, value, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i))))
            return true;
    return false;
}

static LLVMValueRef find_slot_across_barrier(const struct subject *subject)
{
    if (!subject->kernel->facts.has_barriers)
        return NULL;
    const struct cfg *cfg = cfg_build(subject->function);
    struct map needed = find_needed(subject->function), seen = {0};
    struct list derived = {0};
    list_add(&derived, LLVMGetParam(subject->function, PARAMETER_SLOT));
    list_add(&derived, LLVMGetParam(subject->function, PARAMETER_SLOT_COUNT));
    LIST_EACH (LLVMValueRef, value, derived) {
        struct list users = ir_users(value);
        LIST_EACH (LLVMValueRef, user, users) {
            if (!map_get(&needed, user))
                continue;
            if (LLVMIsAInstruction(value) && is_used_after_barrier(cfg, value, user))
                return value;
            if ((ir_is_arithmetic(user) || LLVMIsAPHINode(user)) && map_mark(&seen, user))
                list_add(&derived, user);
        }
    }
    return NULL;
}

// ---- Barriers

static bool is_barrier(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    return ir_calls(instruction, PRIMITIVE_BARRIER);
}

static bool writes_incoming_state(const struct subject *subject, LLVMValueRef instruction)
{
    return ir_address(instruction) && ir_has_effects(instruction) &&
           ir_pointer_root(ir_address(instruction)) ==
               LLVMGetParam(subject->function, PARAMETER_STATE_IN);
}

// A later region would load that pointer, and take it for another object than the parameter.
static LLVMValueRef find_captured_noalias(const struct subject *subject)
{
    if (subject->kernel->regions.count == 1)
        return NULL;
    for (unsigned i = PARAMETER_STATE_IN; i < LLVMCountParams(subject->function); i++) {
        if (!ir_has_attribute(subject->function, i + 1, "noalias"))
            continue;
        struct pointer_uses uses = pointers_uses(LLVMGetParam(subject->function, i));
        LIST_EACH (LLVMValueRef, pointer, uses.pointers) {
            struct list users = ir_users(pointer);
            LIST_EACH (LLVMValueRef, user, users)
                if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer)
                    return user;
        }
    }
    return NULL;
}

// ---- Groups and finish

static bool is_marker(const struct subject *subject, LLVMValueRef instruction)
{
    return calls_primitive(instruction) || bounds_is_check(instruction) ||
           bounds_is_vote(instruction) ||
           (!subject->kernel->facts.debug && calls_named(instruction, "weft."));
}

static bool meets_llvm_bug(const struct subject *subject, LLVMValueRef instruction)
{
    (void)subject;
    return lone_stores_matches(instruction) || masked_steps_matches(instruction) ||
           pad_masks_matches(instruction);
}

// In the order of enum contract_clause.
static const struct clause all_clauses[] = {
    {"no instruction can give poison", EVERY_FUNCTION, may_give_poison, NULL},
    {"no access claims a type for its memory", EVERY_FUNCTION, claims_a_type, NULL},
    {"no division can trap", EVERY_FUNCTION, may_trap, NULL},
    {"only the item function has barriers and lane primitives", EVERY_FUNCTION,
     needs_item_elsewhere, NULL},
    {"only barriers and lane primitives remain", ITEM_CODE, is_unlowered, NULL},
    {"no small copy and no hint remains", ITEM_CODE, is_unexpanded, NULL},
    {"control flow is reducible, in loop-simplify and LCSSA form, and has no switch", ITEM_CODE,
     NULL, find_uncanonical},
    {"no private array or local variable remains", ITEM_CODE, is_unplaced, NULL},
    {"nothing that is computed from a slot crosses a barrier", ITEM_CODE, NULL,
     find_slot_across_barrier},
    {"no barrier remains", EVERY_FUNCTION, is_barrier, NULL},
    {"no region writes its incoming state", ITEM_CODE, writes_incoming_state, NULL},
    {"no pointer from a noalias parameter is stored", ITEM_CODE, NULL, find_captured_noalias},
    {"no primitive, check or marker can be reached", REACHABLE, is_marker, NULL},
    {"nothing remains that LLVM compiles wrongly", EVERY_FUNCTION, meets_llvm_bug, NULL},
};

static struct list functions_in(const struct kernel *kernel, enum scope scope)
{
    struct list functions = {0};
    if (scope == EVERY_FUNCTION) {
        EACH_FUNCTION (function)
            list_add(&functions, function);
    } else if (scope == ITEM_CODE && kernel->regions.count) {
        LIST_EACH (const struct region *, region, kernel->regions)
            list_add(&functions, region->function);
    } else {
        list_add(&functions, scope == REACHABLE ? LLVMGetNamedFunction(ir.module, WEFT_RUN_SYMBOL)
                                                : kernel->function);
    }
    struct map seen = {0};
    for (unsigned i = 0; scope == REACHABLE && i < functions.count; i++)
        EACH_BLOCK (block, (LLVMValueRef)functions.items[i])
            EACH_INSTRUCTION (instruction, block)
                if (ir_callee(instruction) && map_mark(&seen, ir_callee(instruction)))
                    list_add(&functions, ir_callee(instruction));
    return functions;
}

static LLVMValueRef find_breach(const struct clause *clause, const struct subject *subject)
{
    if (clause->find_breach)
        return clause->find_breach(subject);
    EACH_BLOCK (block, subject->function)
        EACH_INSTRUCTION (instruction, block)
            if (clause->is_broken_by(subject, instruction))
                return instruction;
    return NULL;
}

static const char *keep(const char *heading, char *message)
{
    const char *text = scratch_format("%s: %s", heading, message);
    LLVMDisposeMessage(message);
    return text;
}

const char *contracts_check(const struct kernel *kernel, unsigned clauses)
{
    char *message;
    if (LLVMVerifyModule(ir.module, LLVMReturnStatusAction, &message))
        return keep("the IR is valid", message);
    LLVMDisposeMessage(message);
    for (; clauses; clauses &= clauses - 1) {
        const struct clause *clause = &all_clauses[__builtin_ctz(clauses)];
        struct list functions = functions_in(kernel, clause->scope);
        LIST_EACH (LLVMValueRef, function, functions) {
            LLVMValueRef breach = find_breach(clause, &(struct subject){kernel, function});
            if (breach)
                return keep(clause->says, LLVMPrintValueToString(breach));
        }
    }
    return NULL;
}

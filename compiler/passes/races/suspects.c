#include "compiler/passes/races/suspects.h"

#include "compiler/builtins/primitives.h"

// The accesses to one space that may happen at the same time. Each set of actions has a bit for
// each kind of access.
struct meeting {
    const struct kernel *kernel;
    enum weft_race_space space;
    struct map by_object; // to a set of actions
    unsigned anywhere;    // those whose object is not known
    unsigned all;
};

// What stands for the memory that a root leads into, if no other such thing shares written bytes
// with it. Otherwise NULL.
static const void *object_of(const struct kernel *kernel, LLVMValueRef root)
{
    bool is_argument = LLVMIsAArgument(root) && LLVMGetParamParent(root) == kernel->function;
    if (ir_space(root) == IR_LOCAL)
        return is_argument || LLVMIsAGlobalVariable(root) ? root : NULL;
    if (!kernel_assumes(kernel, WEFT_ASSUME_DISJOINT))
        return NULL;
    return is_argument ? root : ir_calls(root, PRIMITIVE_VARIABLES) ? ir_callee(root) : NULL;
}

static bool is_in(const struct meeting *meeting, const struct action *action)
{
    return actions_is_access(action) && action->site.spaces >> meeting->space & 1;
}

static void attend(struct meeting *meeting, const struct action *action)
{
    struct list roots = pointers_roots(action->address);
    unsigned bit = 1U << action->site.action;
    meeting->all |= bit;
    LIST_EACH (LLVMValueRef, root, roots) {
        const void *object = object_of(meeting->kernel, root);
        if (object)
            map_put(&meeting->by_object, object,
                    (void *)((uintptr_t)map_get(&meeting->by_object, object) | bit));
        else if (!actions_is_unshared(root))
            meeting->anywhere |= bit;
    }
}

static bool may_conflict(const struct meeting *meeting, const struct action *action)
{
    struct list roots = pointers_roots(action->address);
    unsigned met = meeting->anywhere;
    LIST_EACH (LLVMValueRef, root, roots) {
        const void *object = object_of(meeting->kernel, root);
        if (!actions_is_unshared(root))
            met |=
                object ? (unsigned)(uintptr_t)map_get(&meeting->by_object, object) : meeting->all;
    }
    for (; met; met &= met - 1)
        if (weft_race_conflicts(action->site.action, (unsigned)__builtin_ctz(met)))
            return true;
    return false;
}

static void meet(const struct kernel *kernel, enum weft_race_space space,
                 const struct list *actions, struct map *suspects)
{
    struct meeting meeting = {.kernel = kernel, .space = space};
    LIST_EACH (const struct action *, action, *actions)
        if (is_in(&meeting, action))
            attend(&meeting, action);
    LIST_EACH (const struct action *, action, *actions)
        if (is_in(&meeting, action) && may_conflict(&meeting, action))
            map_mark(suspects, action);
}

static bool ends_interval(LLVMValueRef instruction)
{
    return actions_barrier_spaces(instruction) >> WEFT_RACE_LOCAL & 1;
}

// The actions that can be reached from `start` before the next barrier that names local memory.
// `firsts` leads from an instruction to the place of its first action in the list.
static struct list interval_from(LLVMValueRef start, const struct list *actions,
                                 const struct map *firsts)
{
    struct list work = {0}, found = {0};
    struct map seen = {0};
    list_add(&work, start);
    LIST_EACH (LLVMValueRef, at, work) {
        for (; !LLVMIsATerminatorInst(at) && !ends_interval(at); at = LLVMGetNextInstruction(at))
            for (void **place = map_get(firsts, at);
                 place && place < actions->items + actions->count &&
                 ((struct action *)*place)->instruction == at;
                 place++)
                list_add(&found, *place);
        for (unsigned i = 0; LLVMIsATerminatorInst(at) && i < LLVMGetNumSuccessors(at); i++)
            list_add_once(&work, &seen, LLVMGetFirstInstruction(LLVMGetSuccessor(at, i)));
    }
    return found;
}

static void meet_between_barriers(const struct kernel *kernel, const struct list *actions,
                                  struct map *suspects)
{
    struct map firsts = {0};
    for (unsigned i = actions->count; i-- > 0;)
        map_put(&firsts, ((struct action *)actions->items[i])->instruction,
                (void *)&actions->items[i]);
    struct list starts = {0}, instructions = ir_instructions(kernel->function);
    list_add(&starts, instructions.items[0]);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        if (ends_interval(instruction))
            list_add(&starts, LLVMGetNextInstruction(instruction));
    LIST_EACH (LLVMValueRef, start, starts) {
        struct list interval = interval_from(start, actions, &firsts);
        meet(kernel, WEFT_RACE_LOCAL, &interval, suspects);
    }
}

// An asynchronous copy outlasts barriers, and another function may run between any two.
static bool barriers_divide(const struct kernel *kernel, const struct list *actions)
{
    LIST_EACH (const struct action *, action, *actions)
        if (action->site.traits & WEFT_RACE_COPIES ||
            (action->site.spaces >> WEFT_RACE_LOCAL & 1 &&
             LLVMGetBasicBlockParent(LLVMGetInstructionParent(action->instruction)) !=
                 kernel->function))
            return false;
    return true;
}

struct map suspects_find(const struct kernel *kernel, const struct list *actions)
{
    struct map suspects = {0};
    meet(kernel, WEFT_RACE_GLOBAL, actions, &suspects);
    if (barriers_divide(kernel, actions))
        meet_between_barriers(kernel, actions, &suspects);
    else
        meet(kernel, WEFT_RACE_LOCAL, actions, &suspects);
    return suspects;
}

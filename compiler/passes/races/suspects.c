#include "compiler/passes/races/suspects.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/passes/races/ownership.h"

enum { WRITING_KINDS = 1 << WEFT_RACE_WRITE | 1 << (WEFT_RACE_WRITE | WEFT_RACE_ATOMIC) };

struct search {
    const struct kernel *kernel;
    struct forms forms; // has no cfg where nothing is to be proved
    struct map suspects;
};

// Accesses to one object. A set of kinds has a bit for each action.
struct party {
    const void *object;
    unsigned kinds;
    struct list accesses;
    LLVMValueRef is_unproved, is_shared; // once they are asked
};

// The accesses to one space that may happen at the same time.
struct meeting {
    struct search *search;
    enum weft_race_space space;
    struct list parties;
    struct map by_object;
    unsigned anywhere; // the kinds of those whose object is not known
    unsigned all;
};

// What stands for the memory that a root leads into, or NULL. Two of them share written bytes only
// if both are buffers, whose sizes are then known.
static const void *object_of(const struct kernel *kernel, LLVMValueRef root)
{
    bool is_argument =
        LLVMIsAArgument(root) && LLVMGetParamParent(root) == kernel->function &&
        kernel_parameter_index(root) - PARAMETER_FIRST_ARGUMENT < kernel->facts.argument_count;
    if (ir_space(root) == IR_LOCAL)
        return is_argument || LLVMIsAGlobalVariable(root) ? root : NULL;
    if (!kernel_assumes(kernel, WEFT_ASSUME_DISJOINT | WEFT_ASSUME_SMALL))
        return NULL;
    if (!is_argument)
        return ir_calls(root, PRIMITIVE_VARIABLES) ? ir_callee(root) : NULL;
    unsigned kind = kernel->arguments[kernel_parameter_index(root) - PARAMETER_FIRST_ARGUMENT].kind;
    return kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT ? root : NULL;
}

static bool is_in(const struct meeting *meeting, const struct action *action)
{
    return actions_is_access(action) && action->site.spaces >> meeting->space & 1;
}

static void attend(struct meeting *meeting, const struct action *action)
{
    struct list roots = pointers_roots(action->address);
    unsigned kind = 1U << action->site.action;
    meeting->all |= kind;
    LIST_EACH (LLVMValueRef, root, roots) {
        const void *object = object_of(meeting->search->kernel, root);
        if (!object) {
            meeting->anywhere |= actions_is_unshared(root) ? 0 : kind;
            continue;
        }
        struct party *party = map_get(&meeting->by_object, object);
        if (!party) {
            party = SCRATCH_NEW(struct party, 1);
            party->object = object;
            map_put(&meeting->by_object, object, party);
            list_add(&meeting->parties, party);
        }
        party->kinds |= kind;
        list_add(&party->accesses, (void *)action);
    }
}

static bool may_conflict(const struct action *action, unsigned kinds)
{
    for (; kinds; kinds &= kinds - 1)
        if (weft_race_conflicts(action->site.action, (unsigned)__builtin_ctz(kinds)))
            return true;
    return false;
}

static LLVMValueRef build_is_unproved(const struct meeting *meeting, struct party *party)
{
    if (party->is_unproved)
        return party->is_unproved;
    struct forms *forms = &meeting->search->forms;
    LLVMValueRef proof = forms->cfg && !meeting->anywhere
                             ? ownership_build_proof(forms, meeting->space, &party->accesses)
                             : NULL;
    return party->is_unproved =
               proof ? LLVMBuildNot(ir.builder, proof, "") : LLVMConstAllOnes(ir.i1);
}

struct extent {
    LLVMValueRef start, end;
};

static struct extent build_extent(const struct kernel *kernel, LLVMValueRef buffer)
{
    struct bounds_object object = {.kind = WEFT_OBJECT_ARGUMENT,
                                   .argument =
                                       kernel_parameter_index(buffer) - PARAMETER_FIRST_ARGUMENT};
    LLVMValueRef block = LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK);
    LLVMValueRef address = build_load(
        ir.i64, build_advance_constant(block, kernel->arguments[object.argument].offset), 8);
    LLVMValueRef start =
        build_binary(LLVMSub, address, bounds_build_before(kernel, &object, block));
    return (struct extent){start, build_advance(start, bounds_build_size(kernel, &object, block))};
}

static bool is_buffer(const struct party *party)
{
    LLVMValueRef object = (LLVMValueRef)party->object;
    return LLVMIsAArgument(object) && ir_space(object) != IR_LOCAL;
}

// Whether the launch gives a buffer's bytes to another argument too, and one of them is written.
static LLVMValueRef build_is_shared(const struct meeting *meeting, struct party *party)
{
    const struct kernel *kernel = meeting->search->kernel;
    if (party->is_shared)
        return party->is_shared;
    party->is_shared = LLVMConstNull(ir.i1);
    if (kernel_assumes(kernel, WEFT_ASSUME_DISJOINT) || !is_buffer(party))
        return party->is_shared;
    struct extent own = build_extent(kernel, (LLVMValueRef)party->object);
    LIST_EACH (const struct party *, other, meeting->parties) {
        if (other == party || !is_buffer(other) || !((party->kinds | other->kinds) & WRITING_KINDS))
            continue;
        struct extent theirs = build_extent(kernel, (LLVMValueRef)other->object);
        party->is_shared =
            build_binary(LLVMOr, party->is_shared,
                         build_both(build_compare(LLVMIntULT, own.start, theirs.end),
                                    build_compare(LLVMIntULT, theirs.start, own.end)));
    }
    return party->is_shared;
}

static void suspect(struct search *search, const struct action *action, LLVMValueRef condition)
{
    LLVMValueRef earlier = map_get(&search->suspects, action), always = LLVMConstAllOnes(ir.i1);
    if (LLVMIsNull(condition))
        return;
    if (earlier && condition != always)
        condition = earlier == always ? always : build_binary(LLVMOr, earlier, condition);
    map_put(&search->suspects, action, condition);
}

static void question(const struct meeting *meeting, const struct action *action)
{
    struct list roots = pointers_roots(action->address);
    LIST_EACH (LLVMValueRef, root, roots) {
        const void *object = object_of(meeting->search->kernel, root);
        struct party *party = object ? map_get(&meeting->by_object, object) : NULL;
        if (!party) {
            if (!actions_is_unshared(root) && may_conflict(action, meeting->all))
                suspect(meeting->search, action, LLVMConstAllOnes(ir.i1));
            continue;
        }
        if (may_conflict(action, party->kinds | meeting->anywhere))
            suspect(meeting->search, action, build_is_unproved(meeting, party));
        suspect(meeting->search, action, build_is_shared(meeting, party));
    }
}

static void meet(struct search *search, enum weft_race_space space, const struct list *actions)
{
    struct meeting meeting = {.search = search, .space = space};
    LIST_EACH (const struct action *, action, *actions)
        if (is_in(&meeting, action))
            attend(&meeting, action);
    LIST_EACH (const struct action *, action, *actions)
        if (is_in(&meeting, action))
            question(&meeting, action);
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

static void meet_between_barriers(struct search *search, const struct list *actions)
{
    struct map firsts = {0};
    for (unsigned i = actions->count; i-- > 0;)
        map_put(&firsts, ((struct action *)actions->items[i])->instruction,
                (void *)&actions->items[i]);
    struct list starts = {0}, instructions = ir_instructions(search->kernel->function);
    list_add(&starts, instructions.items[0]);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        if (ends_interval(instruction))
            list_add(&starts, LLVMGetNextInstruction(instruction));
    LIST_EACH (LLVMValueRef, start, starts) {
        struct list interval = interval_from(start, actions, &firsts);
        meet(search, WEFT_RACE_LOCAL, &interval);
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
    struct search search = {kernel, .forms.kernel = kernel};
    if (kernel->facts.optimise && kernel_assumes(kernel, WEFT_ASSUME_SMALL) &&
        cfg_is_reducible(kernel->function))
        search.forms.cfg = cfg_build(kernel->function);
    build_at_entry(kernel->function);
    meet(&search, WEFT_RACE_GLOBAL, actions);
    if (barriers_divide(kernel, actions))
        meet_between_barriers(&search, actions);
    else
        meet(&search, WEFT_RACE_LOCAL, actions);
    return search.suspects;
}

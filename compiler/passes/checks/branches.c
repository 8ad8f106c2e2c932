#include "compiler/passes/checks/branches.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_report.h"

#include <stddef.h>

// A larger copy gives the driver its destination, which then has to stay in memory.
enum { MAX_COPIED_WORDS = 64 };
enum { MAX_GROUP = 16, MAX_DEPTH = 12 };

// The value of the attribute memory(argmem: read, inaccessiblemem: readwrite).
enum { READS_ARGUMENTS = 1 | IR_HIDDEN_MEMORY };

// The instructions from `first` to `last` get a block of their own, which runs only if the
// condition holds. Leaves the builder in the block that runs in its place.
static void skip_unless(LLVMValueRef condition, LLVMValueRef first, LLVMValueRef last)
{
    LLVMBasicBlockRef after = LLVMGetInstructionParent(last);
    edit_split_before(LLVMGetNextInstruction(last));
    LLVMBuildBr(ir.builder, after);
    edit_split_before(first);
    LLVMBasicBlockRef outside = build_block("outside");
    build_branch(LLVMBuildNot(ir.builder, condition, ""), outside, LLVMGetInstructionParent(first),
                 BUILD_HARDLY);
    build_enter(outside);
    build_before(LLVMBuildBr(ir.builder, after));
    build_locate(first);
}

// Gives the users of an instruction that was skipped the value from the block that ran instead.
static void join(LLVMValueRef instruction, LLVMValueRef otherwise, LLVMBasicBlockRef outside)
{
    LLVMBasicBlockRef blocks[] = {outside, LLVMGetInstructionParent(instruction)};
    LLVMBasicBlockRef after = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(outside), 0);
    LLVMPositionBuilderBeforeInstrAndDbgRecords(ir.builder, LLVMGetFirstInstruction(after));
    LLVMValueRef result = LLVMBuildPhi(ir.builder, LLVMTypeOf(instruction), "");
    LLVMReplaceAllUsesWith(instruction, result);
    LLVMAddIncoming(result, (LLVMValueRef[]){otherwise, instruction}, blocks, 2);
}

static LLVMValueRef cold_function(const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = build_function(name, type);
    static const char *const attributes[] = {"noinline", "cold", "willreturn", "nosync", "nofree"};
    for (unsigned i = 0; i < sizeof attributes / sizeof *attributes; i++)
        ir_add_attribute(function, IR_FUNCTION, attributes[i], 0);
    return function;
}

// ---- Findings

enum { NOTE_FIRST_ID = 5, NOTE_IS_INSIDE = NOTE_FIRST_ID + 3, NOTE_OPERAND_COUNT };

// It takes the operands of the hook, and then whether the access is inside after all.
static void define_note(void)
{
    if (LLVMGetNamedFunction(ir.module, BOUNDS_STRAY_NOTE))
        return;
    LLVMTypeRef types[NOTE_OPERAND_COUNT];
    for (unsigned i = 0; i < NOTE_OPERAND_COUNT; i++)
        types[i] = i <= STRAY_OBJECT ? ir.pointer : ir.i64;
    LLVMValueRef function = cold_function(
        BOUNDS_STRAY_NOTE, LLVMFunctionType(ir.none, types, NOTE_OPERAND_COUNT, false));
    ir_add_attribute(function, IR_FUNCTION, "memory", IR_HIDDEN_MEMORY);
    LLVMValueRef given[NOTE_OPERAND_COUNT];
    LLVMGetParams(function, given);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    struct build_choice choice =
        build_if(build_compare_constant(LLVMIntEQ, given[NOTE_IS_INSIDE], 0), BUILD_EVEN);
    bounds_call_hook(offsetof(struct weft_hooks, note_stray), given, NOTE_IS_INSIDE);
    build_end_if(&choice);
    LLVMBuildRetVoid(ir.builder);
}

static LLVMValueRef build_global_id(const struct kernel *kernel, unsigned dimension)
{
    LLVMValueRef query = LLVMGetNamedFunction(ir.module, PRIMITIVE_ITEM);
    if (LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir.builder)) != kernel->function)
        return build_i64((int64_t)WEFT_UNKNOWN_ITEM);
    if (!query) {
        query =
            LLVMAddFunction(ir.module, PRIMITIVE_ITEM, LLVMFunctionType(ir.i64, &ir.i32, 1, false));
        ir_add_attribute(query, IR_FUNCTION, "memory", 0);
    }
    return build_call(query, (LLVMValueRef[]){build_i32(ITEM_GLOBAL_ID + dimension)});
}

// In the block that runs in place of the access, if the variant checks.
static void note_stray(const struct kernel *kernel, const struct tested_access *test)
{
    if (!kernel->variant->checks)
        return;
    LLVMValueRef arguments[NOTE_OPERAND_COUNT] = {bounds_describe_site(&test->access->site),
                                                  test->description,
                                                  test->size,
                                                  test->offset,
                                                  test->access->bytes,
                                                  [NOTE_IS_INSIDE] =
                                                      build_resize(test->is_inside, ir.i64, false)};
    for (unsigned d = 0; d < 3; d++)
        arguments[NOTE_FIRST_ID + d] = build_global_id(kernel, d);
    build_call(LLVMGetNamedFunction(ir.module, BOUNDS_STRAY_NOTE), arguments);
}

// ---- Writes

// A compare-and-swap acts as if it had read zero, so that its loop ends.
static LLVMValueRef dropped_result(LLVMValueRef instruction)
{
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(instruction));
    if (ir_opcode(instruction) != LLVMAtomicCmpXchg)
        return zero;
    return LLVMBuildInsertValue(
        ir.builder, zero, LLVMBuildIsNull(ir.builder, LLVMGetOperand(instruction, 1), ""), 1, "");
}

static void drop_write(const struct kernel *kernel, const struct tested_access *test)
{
    LLVMValueRef instruction = test->access->instruction;
    skip_unless(test->is_inside, instruction, instruction);
    note_stray(kernel, test);
    if (LLVMTypeOf(instruction) != ir.none)
        join(instruction, dropped_result(instruction), LLVMGetInsertBlock(ir.builder));
}

// ---- Stray reads

// One of type `none` takes a destination and a length too.
static void build_stray_body(LLVMValueRef function, LLVMTypeRef type)
{
    LLVMValueRef given[STRAY_OPERAND_COUNT + 2];
    LLVMGetParams(function, given);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    LLVMValueRef offset = build_variable(ir.i64);
    build_write(offset, given[STRAY_OFFSET]);
    LLVMValueRef result = type == ir.none ? given[STRAY_OPERAND_COUNT] : build_variable(type);
    LLVMValueRef bytes = type == ir.none ? given[STRAY_OPERAND_COUNT + 1]
                                         : build_i64((int64_t)LLVMStoreSizeOfType(ir.layout, type));
    LLVMValueRef arguments[] = {given[STRAY_SITE],
                                given[STRAY_OBJECT],
                                given[STRAY_SIZE],
                                given[STRAY_START],
                                offset,
                                result,
                                bytes,
                                bytes,
                                build_i64(1)};
    bounds_call_hook(offsetof(struct weft_hooks, read_strays), arguments,
                     sizeof arguments / sizeof *arguments);
    if (type == ir.none)
        LLVMBuildRetVoid(ir.builder);
    else
        LLVMBuildRet(ir.builder, build_read(result));
}

static LLVMValueRef stray_function(LLVMTypeRef type)
{
    char *spelling = LLVMPrintTypeToString(type);
    const char *name =
        type == ir.none ? BOUNDS_STRAY_COPY : scratch_format(POINTERS_STRAY_READ ".%s", spelling);
    LLVMDisposeMessage(spelling);
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, name);
    if (function)
        return function;
    LLVMTypeRef types[] = {ir.pointer, ir.pointer, ir.i64, ir.pointer, ir.i64, ir.pointer, ir.i64};
    function = cold_function(
        name, LLVMFunctionType(type, types, STRAY_OPERAND_COUNT + 2 * (type == ir.none), false));
    if (type != ir.none)
        ir_add_attribute(function, IR_FUNCTION, "memory", READS_ARGUMENTS);
    build_stray_body(function, type);
    return function;
}

static LLVMValueRef as_plain_pointer(LLVMValueRef pointer)
{
    return LLVMBuildPointerCast(ir.builder, pointer, ir.pointer, "");
}

// From an argument where it can be, so that lanes share it and the address has no other user.
static LLVMValueRef build_start(const struct kernel *kernel, const struct tested_access *test)
{
    LLVMValueRef pointer = test->access->address, distance = test->offset;
    struct list roots = pointers_roots(pointer);
    if (test->object && test->object->kind == WEFT_OBJECT_ARGUMENT && roots.count == 1 &&
        LLVMIsAArgument(roots.items[0])) {
        pointer = roots.items[0];
        distance = bounds_build_before(kernel, test->object,
                                       LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK));
    }
    return build_advance(as_plain_pointer(pointer), LLVMBuildNeg(ir.builder, distance, ""));
}

// An array whose address is not passed can still become registers, or be laid out for lanes.
static LLVMValueRef call_stray(const struct kernel *kernel, const struct tested_access *test,
                               LLVMValueRef function)
{
    note_stray(kernel, test);
    const struct memory_access *access = test->access;
    LLVMValueRef none = LLVMConstNull(ir.pointer);
    LLVMValueRef arguments[STRAY_OPERAND_COUNT + 2] = {
        [STRAY_SITE] = kernel->variant->bounds == WEFT_BOUNDS_DROP
                           ? none
                           : bounds_describe_site(&access->site),
        [STRAY_OBJECT] = test->description,
        [STRAY_SIZE] = test->size,
        [STRAY_START] = test->may_straddle ? build_start(kernel, test) : none,
        [STRAY_OFFSET] = test->offset};
    if (LLVMCountParams(function) > STRAY_OPERAND_COUNT) {
        arguments[STRAY_OPERAND_COUNT] = as_plain_pointer(LLVMGetOperand(access->instruction, 0));
        arguments[STRAY_OPERAND_COUNT + 1] = access->bytes;
    }
    return build_call(function, arguments);
}

static void guard_copy(const struct kernel *kernel, const struct tested_access *test)
{
    LLVMValueRef copy = test->access->instruction;
    uint64_t bytes = test->access->site.bytes, size = bytes % 4 ? 1 : 4, count = bytes / size;
    LLVMTypeRef type = count && count <= MAX_COPIED_WORDS
                           ? LLVMVectorType(size == 4 ? ir.i32 : ir.i8, count)
                           : ir.none;
    LLVMValueRef function = stray_function(type);
    skip_unless(test->is_inside, copy, copy);
    LLVMValueRef value = call_stray(kernel, test, function);
    // Word by word, so that a struct can still be taken apart into its members.
    for (unsigned i = 0; type != ir.none && i < count; i++)
        build_store(build_component(value, i),
                    build_advance_constant(LLVMGetOperand(copy, 0), (int64_t)(i * size)), 1);
}

// ---- Groups of loads. Those of one buffer share a branch, so that they can still be made
// together.

struct group {
    const struct tested_access *members[MAX_GROUP];
    unsigned count;
    LLVMValueRef scanned; // the last instruction that has been looked at
    struct map
        later; // the instructions from the first member to there, unless they have been moved up
};

static bool can_move_up(const struct kernel *kernel, const struct group *group, LLVMValueRef value,
                        unsigned depth)
{
    if (!map_get(&group->later, value))
        return true;
    bool reads_argument =
        LLVMIsALoadInst(value) && ir_pointer_root(ir_address(value)) ==
                                      LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK);
    if (depth == MAX_DEPTH || !(ir_is_arithmetic(value) || reads_argument))
        return false;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!can_move_up(kernel, group, LLVMGetOperand(value, i), depth + 1))
            return false;
    return true;
}

static void move_before(LLVMValueRef instruction, LLVMValueRef position)
{
    LLVMInstructionRemoveFromParent(instruction);
    build_before(position);
    build_locate(instruction);
    LLVMInsertIntoBuilder(ir.builder, instruction);
}

static void move_up(struct group *group, LLVMValueRef value)
{
    if (!map_get(&group->later, value))
        return;
    map_put(&group->later, value, NULL);
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        move_up(group, LLVMGetOperand(value, i));
    move_before(value, group->members[0]->access->instruction);
}

// The stray side makes the reads of every member and lane, those that are inside too.
static bool can_share(const struct tested_access *test)
{
    LLVMValueRef load = test->access->instruction;
    return test->may_straddle && test->object && LLVMIsALoadInst(load) && !ir_is_atomic(load) &&
           !LLVMGetVolatile(load);
}

// Moves a later load up beside the group's, if nothing lies between them that it has to wait for.
static bool take_in(const struct kernel *kernel, struct group *group,
                    const struct tested_access *test)
{
    LLVMValueRef load = test->access->instruction,
                 last = group->members[group->count - 1]->access->instruction;
    if (group->count == MAX_GROUP || !can_share(test) ||
        LLVMGetInstructionParent(load) != LLVMGetInstructionParent(last))
        return false;
    for (LLVMValueRef at = group->scanned; at != load; at = LLVMGetNextInstruction(at)) {
        if (ir_has_effects(at))
            return false;
        map_mark(&group->later, group->scanned = at);
    }
    LLVMValueRef needs[] = {test->is_inside, test->size, test->offset, test->access->address};
    for (unsigned i = 0; i < sizeof needs / sizeof *needs; i++)
        if (!can_move_up(kernel, group, needs[i], 0))
            return false;
    group->scanned = LLVMGetNextInstruction(load);
    for (unsigned i = 0; i < sizeof needs / sizeof *needs; i++)
        move_up(group, needs[i]);
    map_mark(&group->later, load);
    if (LLVMGetNextInstruction(last) != load)
        move_before(load, LLVMGetNextInstruction(last));
    group->members[group->count++] = test;
    return true;
}

static void guard_loads(const struct kernel *kernel, const struct group *group)
{
    LLVMValueRef functions[MAX_GROUP], values[MAX_GROUP], all_inside = NULL;
    LLVMValueRef first = group->members[0]->access->instruction;
    for (unsigned i = 0; i < group->count; i++)
        functions[i] = stray_function(LLVMTypeOf(group->members[i]->access->instruction));
    build_before(first);
    for (unsigned i = 0; i < group->count; i++)
        all_inside = i ? build_binary(LLVMAnd, all_inside, group->members[i]->is_inside)
                       : group->members[i]->is_inside;
    if (can_share(group->members[0]))
        all_inside = LLVMBuildNot(ir.builder,
                                  bounds_build_vote(LLVMBuildNot(ir.builder, all_inside, "")), "");
    skip_unless(all_inside, first, group->members[group->count - 1]->access->instruction);
    LLVMBasicBlockRef outside = LLVMGetInsertBlock(ir.builder);
    for (unsigned i = 0; i < group->count; i++)
        values[i] = call_stray(kernel, group->members[i], functions[i]);
    for (unsigned i = 0; i < group->count; i++)
        join(group->members[i]->access->instruction, values[i], outside);
}

// Gathers the loads that can share the branch of the test at `index`, and takes them off the list.
static void find_group(const struct kernel *kernel, struct list *tests, unsigned index,
                       struct group *group)
{
    const struct tested_access *first = tests->items[index];
    *group = (struct group){{first}, 1, first->access->instruction, {0}};
    for (unsigned i = index + 1; can_share(first) && i < tests->count && i <= index + 2 * MAX_GROUP;
         i++) {
        const struct tested_access *test = tests->items[i];
        if (!test || test->object != first->object)
            continue;
        if (!take_in(kernel, group, test))
            return;
        tests->items[i] = NULL;
    }
}

void branches_build(const struct kernel *kernel, const struct list *tests)
{
    if (kernel->variant->checks && tests->count)
        define_note();
    struct list reads = {0}, groups = {0};
    LIST_EACH (struct tested_access *, test, *tests)
        if (test->access->kinds == WEFT_ACCESS_READ)
            list_add(&reads, test);
    for (unsigned i = 0; i < reads.count; i++)
        if (reads.items[i]) {
            list_add(&groups, SCRATCH_NEW(struct group, 1));
            find_group(kernel, &reads, i, groups.items[groups.count - 1]);
        }
    // Backwards, so that what a test needs is used before a phi replaces it, and the test of a
    // copy's destination covers both ways to fill it.
    for (unsigned i = tests->count; i-- > 0;)
        if (((const struct tested_access *)tests->items[i])->access->kinds & WEFT_ACCESS_WRITE)
            drop_write(kernel, tests->items[i]);
    for (unsigned i = groups.count; i-- > 0;) {
        const struct group *group = groups.items[i];
        if (LLVMIsALoadInst(group->members[0]->access->instruction))
            guard_loads(kernel, group);
        else
            guard_copy(kernel, group->members[0]);
    }
}

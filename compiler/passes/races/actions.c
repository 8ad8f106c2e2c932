#include "compiler/passes/races/actions.h"

#include "compiler/builtins/primitives.h"
#include "compiler/kernel/race_calls.h"

static_assert(NOTE_LOCAL == 1 << WEFT_RACE_LOCAL && NOTE_GLOBAL == 1 << WEFT_RACE_GLOBAL,
              "a note names spaces as a site does");

static unsigned note_of(LLVMValueRef instruction, unsigned otherwise)
{
    LLVMValueRef note = LLVMGetMetadata(instruction, ir_metadata_kind(PRIMITIVE_RACE_NOTE)), value;
    if (!note)
        return otherwise;
    LLVMGetMDNodeOperands(note, &value);
    return (unsigned)LLVMConstIntGetZExtValue(value);
}

unsigned actions_barrier_spaces(LLVMValueRef instruction)
{
    return ir_calls(instruction, PRIMITIVE_BARRIER) ? note_of(instruction, WEFT_RACE_BOTH_SPACES)
                                                    : 0;
}

bool actions_is_unshared(LLVMValueRef root)
{
    if (LLVMIsAGlobalVariable(root))
        return ir_space(root) != IR_LOCAL;
    return ir_space(root) == IR_PRIVATE || LLVMIsNull(root) || LLVMIsUndef(root);
}

static unsigned spaces_of(LLVMValueRef address)
{
    struct list roots = pointers_roots(address);
    unsigned spaces = 0;
    LIST_EACH (LLVMValueRef, root, roots) {
        if (actions_is_unshared(root))
            continue;
        unsigned space = ir_space(root) == IR_GENERIC ? ir_space(address) : ir_space(root);
        spaces |= space == IR_LOCAL                            ? 1U << WEFT_RACE_LOCAL
                  : space == IR_GLOBAL || space == IR_CONSTANT ? 1U << WEFT_RACE_GLOBAL
                                                               : WEFT_RACE_BOTH_SPACES;
    }
    // The driver tells private memory from the rest only where it has to find the space anyway.
    LIST_EACH (LLVMValueRef, root, roots)
        if (spaces && actions_is_unshared(root))
            return WEFT_RACE_BOTH_SPACES;
    return spaces;
}

static unsigned ordering_traits(LLVMAtomicOrdering ordering)
{
    return ordering == LLVMAtomicOrderingAcquire    ? WEFT_RACE_ACQUIRES
           : ordering == LLVMAtomicOrderingRelease  ? WEFT_RACE_RELEASES
           : ordering > LLVMAtomicOrderingMonotonic ? WEFT_RACE_ACQUIRES | WEFT_RACE_RELEASES
                                                    : 0;
}

static unsigned atomic_traits(LLVMValueRef atomic)
{
    unsigned traits = ir_opcode(atomic) == LLVMAtomicCmpXchg
                          ? ordering_traits(LLVMGetCmpXchgSuccessOrdering(atomic)) |
                                ordering_traits(LLVMGetCmpXchgFailureOrdering(atomic))
                          : ordering_traits(LLVMGetOrdering(atomic));
    return traits | (LLVMIsAtomicSingleThread(atomic) ? WEFT_RACE_NARROW : 0) |
           (note_of(atomic, 0) & NOTE_LEGACY ? WEFT_RACE_LEGACY : 0);
}

static void add(struct list *actions, LLVMValueRef instruction, LLVMValueRef address,
                struct weft_race_site site)
{
    struct action *action = SCRATCH_NEW(struct action, 1);
    *action = (struct action){instruction, address, site};
    if (address)
        action->site.spaces = (uint8_t)spaces_of(address);
    if (action->site.spaces)
        list_add(actions, action);
}

static uint32_t stored_size(LLVMTypeRef type)
{
    return (uint32_t)LLVMStoreSizeOfType(ir.layout, type);
}

static void add_access(struct list *actions, LLVMValueRef access)
{
    unsigned note = note_of(access, 0);
    struct weft_race_site site = {.bytes = stored_size(ir_access_type(access)),
                                  .action = LLVMIsALoadInst(access) ? 0 : WEFT_RACE_WRITE,
                                  .traits = note & NOTE_COPY ? WEFT_RACE_COPIES : 0};
    if (ir_is_atomic(access)) {
        site.action |= WEFT_RACE_ATOMIC;
        site.traits = (uint16_t)atomic_traits(access);
    }
    if (!(note & NOTE_LIBRARY) && site.bytes)
        add(actions, access, ir_address(access), site);
}

static void add_copy(struct list *actions, LLVMValueRef copy)
{
    int64_t bytes;
    struct weft_race_site site = {0};
    if (ir_constant(LLVMGetOperand(copy, 2), &bytes) && bytes == (uint32_t)bytes)
        site.bytes = (uint32_t)bytes;
    if (ir_is_pointer(LLVMTypeOf(LLVMGetOperand(copy, 1))))
        add(actions, copy, LLVMGetOperand(copy, 1), site);
    site.action = WEFT_RACE_WRITE;
    add(actions, copy, LLVMGetOperand(copy, 0), site);
}

static void add_fence(struct list *actions, LLVMValueRef fence)
{
    unsigned note = note_of(fence, WEFT_RACE_BOTH_SPACES);
    bool is_barrier = note & NOTE_SUB_GROUP;
    add(actions, fence, NULL,
        (struct weft_race_site){
            .action = is_barrier ? WEFT_RACE_SUB_GROUP_BARRIER : WEFT_RACE_FENCE,
            .spaces = note & WEFT_RACE_BOTH_SPACES,
            .traits = (uint16_t)(is_barrier ? WEFT_RACE_SUB_GROUP_BARRIERS
                                            : ordering_traits(LLVMGetOrdering(fence)))});
}

static void add_actions(struct list *actions, LLVMValueRef instruction)
{
    // The check for unset values has added these.
    if (LLVMGetMetadata(instruction, ir_metadata_kind(RACES_UNWATCHED)))
        return;
    bool starts_copy = ir_calls(instruction, PRIMITIVE_START_COPY);
    if (ir_address(instruction))
        add_access(actions, instruction);
    else if (ir_is_memory_copy(instruction))
        add_copy(actions, instruction);
    else if (ir_opcode(instruction) == LLVMFence)
        add_fence(actions, instruction);
    else if (bounds_is_stray_read(instruction)) // the lanes that are inside go there too
        add(actions, instruction, LLVMGetOperand(instruction, STRAY_START),
            (struct weft_race_site){.bytes = stored_size(LLVMTypeOf(instruction))});
    else if (starts_copy || ir_calls(instruction, PRIMITIVE_AWAIT))
        add(actions, instruction, NULL,
            (struct weft_race_site){.action = starts_copy ? WEFT_RACE_START_COPY : WEFT_RACE_WAIT,
                                    .spaces = WEFT_RACE_BOTH_SPACES,
                                    .traits = WEFT_RACE_COPIES});
}

struct list actions_find(LLVMValueRef function)
{
    struct list actions = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            add_actions(&actions, instruction);
    return actions;
}

// Atomics and fences. A group runs on one thread, so only scopes beyond it cost anything.
#include "compiler/builtins/expand/rules.h"
#include "compiler/builtins/primitives.h"

#include <stdio.h>

// As clang's opencl-c-base.h numbers them.
enum { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum { SCOPE_WORK_ITEM, SCOPE_WORK_GROUP, SCOPE_DEVICE, SCOPE_ALL_DEVICES, SCOPE_SUB_GROUP };
enum { FENCE_LOCAL = 1 };

struct access {
    LLVMValueRef pointer;
    LLVMAtomicOrdering ordering;
    bool is_within_group;
    bool is_legacy;
};

// An order that is not a constant is taken as the strongest.
static LLVMAtomicOrdering ordering_of(LLVMValueRef order)
{
    switch (site_constant_or(order, ORDER_SEQ_CST)) {
    case ORDER_RELAXED:
    case PRIMITIVE_LEGACY_ORDER:
        return LLVMAtomicOrderingMonotonic;
    case ORDER_ACQUIRE:
        return LLVMAtomicOrderingAcquire;
    case ORDER_RELEASE:
        return LLVMAtomicOrderingRelease;
    case ORDER_ACQ_REL:
        return LLVMAtomicOrderingAcquireRelease;
    default:
        return LLVMAtomicOrderingSequentiallyConsistent;
    }
}

static bool is_within_group(LLVMValueRef scope)
{
    uint64_t known = site_constant_or(scope, SCOPE_DEVICE);
    return known == SCOPE_WORK_ITEM || known == SCOPE_WORK_GROUP || known == SCOPE_SUB_GROUP;
}

static struct access relaxed_access(const struct site *site)
{
    return (struct access){.pointer = site_named_pointer(site->arguments[0]),
                           .ordering = LLVMAtomicOrderingMonotonic,
                           .is_legacy = true};
}

// The explicit forms end with one or two orders and perhaps a scope.
static struct access ordered_access(const struct site *site, unsigned order, unsigned scope)
{
    return (struct access){.pointer = site_named_pointer(site->arguments[0]),
                           .ordering = ordering_of(site->arguments[order]),
                           .is_within_group = is_within_group(site->arguments[scope]),
                           .is_legacy = site_constant_or(site->arguments[order], ORDER_SEQ_CST) ==
                                        PRIMITIVE_LEGACY_ORDER};
}

static LLVMValueRef noted(LLVMValueRef atomic, struct access access)
{
    if (access.is_legacy)
        site_note_for_races(atomic, NOTE_LEGACY);
    return atomic;
}

static enum signature_element object_element(const struct site *site)
{
    return site->signature->parameters[0].element;
}

static LLVMAtomicRMWBinOp operation_for(LLVMAtomicRMWBinOp operation,
                                        enum signature_element element)
{
    bool is_float = signature_is_float(element);
    if (signature_is_signed(element))
        return operation;
    switch (operation) {
    case LLVMAtomicRMWBinOpAdd:
        return is_float ? LLVMAtomicRMWBinOpFAdd : operation;
    case LLVMAtomicRMWBinOpSub:
        return is_float ? LLVMAtomicRMWBinOpFSub : operation;
    case LLVMAtomicRMWBinOpMin:
        return is_float ? LLVMAtomicRMWBinOpFMin : LLVMAtomicRMWBinOpUMin;
    case LLVMAtomicRMWBinOpMax:
        return is_float ? LLVMAtomicRMWBinOpFMax : LLVMAtomicRMWBinOpUMax;
    default:
        return operation;
    }
}

static LLVMValueRef build_update(const struct site *site, struct access access,
                                 LLVMAtomicRMWBinOp operation, LLVMValueRef operand)
{
    LLVMTypeRef type = LLVMTypeOf(operand);
    if (operation == LLVMAtomicRMWBinOpXchg)
        operand = site_as_integer(site, operand);
    LLVMValueRef old =
        LLVMBuildAtomicRMW(site->builder, operation_for(operation, object_element(site)),
                           access.pointer, operand, access.ordering, access.is_within_group);
    return LLVMBuildBitCast(site->builder, noted(old, access), type, "");
}

static LLVMValueRef expand_relaxed_update(const struct site *site, const struct rule *rule)
{
    LLVMValueRef operand = site->arguments[1];
    if (!operand)
        operand = site_integer(site_number_type(site, object_element(site)), 1);
    return build_update(site, relaxed_access(site), rule->detail, operand);
}

static LLVMValueRef expand_update(const struct site *site, const struct rule *rule)
{
    return build_update(site, ordered_access(site, 2, 3), rule->detail, site->arguments[1]);
}

static LLVMValueRef build_exchange(const struct site *site, struct access access,
                                   LLVMValueRef expected, LLVMAtomicOrdering on_failure)
{
    return noted(LLVMBuildAtomicCmpXchg(site->builder, access.pointer, expected,
                                        site_as_integer(site, site->arguments[2]), access.ordering,
                                        on_failure, access.is_within_group),
                 access);
}

static LLVMValueRef expand_cmpxchg(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef pair =
        build_exchange(site, relaxed_access(site), site_as_integer(site, site->arguments[1]),
                       LLVMAtomicOrderingMonotonic);
    return LLVMBuildExtractValue(site->builder, pair, 0, "");
}

// LLVM refuses a load that releases and a store that acquires.
static LLVMAtomicOrdering one_way(LLVMAtomicOrdering ordering, LLVMAtomicOrdering way)
{
    bool is_both = ordering == LLVMAtomicOrderingMonotonic ||
                   ordering == LLVMAtomicOrderingSequentiallyConsistent;
    return is_both ? ordering : way;
}

// After a success, memory that others can reach may already be theirs.
static void build_report(const struct site *site, LLVMValueRef expected, LLVMValueRef old,
                         LLVMValueRef succeeded)
{
    if (site_space(expected) == SPACE_PRIVATE) {
        LLVMBuildStore(site->builder, old, expected);
        return;
    }
    char name[SIGNATURE_MAX_NAME];
    (void)snprintf(name, sizeof name, "store_unless_%u", signature_size(object_element(site)));
    LLVMTypeRef generic = LLVMPointerTypeInContext(site->context, SPACE_GENERIC);
    LLVMValueRef arguments[] = {succeeded,
                                LLVMBuildPointerCast(site->builder, expected, generic, ""), old};
    site_call_library(site, name, LLVMVoidTypeInContext(site->context), arguments, 3);
}

static LLVMValueRef expand_compare_exchange(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef expected = site_named_pointer(site->arguments[1]);
    LLVMTypeRef type =
        LLVMIntTypeInContext(site->context, 8 * signature_size(object_element(site)));
    LLVMValueRef pair = build_exchange(
        site, ordered_access(site, 3, 5), LLVMBuildLoad2(site->builder, type, expected, ""),
        one_way(ordering_of(site->arguments[4]), LLVMAtomicOrderingAcquire));
    LLVMValueRef succeeded = LLVMBuildExtractValue(site->builder, pair, 1, "");
    build_report(site, expected, LLVMBuildExtractValue(site->builder, pair, 0, ""), succeeded);
    return succeeded;
}

static void make_atomic(LLVMValueRef instruction, struct access access, LLVMAtomicOrdering way)
{
    LLVMSetOrdering(instruction, one_way(access.ordering, way));
    LLVMSetAtomicSingleThread(instruction, access.is_within_group);
}

static LLVMValueRef expand_load(const struct site *site, const struct rule *rule)
{
    (void)rule;
    struct access access = ordered_access(site, 1, 2);
    LLVMValueRef load = LLVMBuildLoad2(site->builder, site_number_type(site, object_element(site)),
                                       access.pointer, "");
    make_atomic(load, access, LLVMAtomicOrderingAcquire);
    return load;
}

static LLVMValueRef build_store(const struct site *site, struct access access, LLVMValueRef value)
{
    make_atomic(LLVMBuildStore(site->builder, value, access.pointer), access,
                LLVMAtomicOrderingRelease);
    return NULL;
}

static LLVMValueRef expand_store(const struct site *site, const struct rule *rule)
{
    (void)rule;
    return build_store(site, ordered_access(site, 2, 3), site->arguments[1]);
}

static LLVMValueRef expand_init(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMBuildStore(site->builder, site->arguments[1], site_named_pointer(site->arguments[0]));
    return NULL;
}

static LLVMValueRef expand_flag(const struct site *site, const struct rule *rule)
{
    struct access access = ordered_access(site, 1, 2);
    LLVMValueRef value = site_integer(LLVMInt32TypeInContext(site->context), rule->detail);
    if (!rule->detail)
        return build_store(site, access, value);
    return LLVMBuildIsNotNull(site->builder,
                              build_update(site, access, LLVMAtomicRMWBinOpXchg, value), "");
}

static bool reaches_other_groups(LLVMValueRef flags, LLVMValueRef scope)
{
    return site_constant_or(flags, UINT64_MAX) > FENCE_LOCAL && !is_within_group(scope);
}

unsigned rules_named_spaces(LLVMValueRef flags)
{
    return site_constant_or(flags, UINT64_MAX) & (NOTE_LOCAL | NOTE_GLOBAL);
}

void rules_barrier_fence(const struct site *site, LLVMValueRef flags, LLVMValueRef scope)
{
    if (reaches_other_groups(flags, scope))
        site_note_for_races(
            LLVMBuildFence(site->builder, LLVMAtomicOrderingAcquireRelease, false, ""),
            rules_named_spaces(flags));
}

// A fence within the group is no instruction, but it keeps the compiler from moving accesses
// across. mem_fence promises only the group's scope, but programs use it to publish to other
// groups.
static LLVMValueRef expand_fence(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef order = site->arguments[1];
    LLVMAtomicOrdering ordering = order ? ordering_of(order) : LLVMAtomicOrderingAcquireRelease;
    if (ordering != LLVMAtomicOrderingMonotonic)
        site_note_for_races(
            LLVMBuildFence(site->builder, ordering,
                           !reaches_other_groups(site->arguments[0], site->arguments[2]), ""),
            rules_named_spaces(site->arguments[0]));
    return NULL;
}

// clang-format off
#define RELAXED(name, parameters, operation) \
    {"atomic_" name, parameters, expand_relaxed_update, .detail = LLVMAtomicRMWBinOp##operation}, \
    {"atom_" name, parameters, expand_relaxed_update, .detail = LLVMAtomicRMWBinOp##operation}
// clang-format on

const struct rule rules_atomic[] = {
    RELAXED("add", "p=", Add),
    RELAXED("sub", "p=", Sub),
    RELAXED("inc", "p", Add),
    RELAXED("dec", "p", Sub),
    RELAXED("xchg", "p=", Xchg),
    RELAXED("min", "p=", Min),
    RELAXED("max", "p=", Max),
    RELAXED("and", "pi", And),
    RELAXED("or", "pi", Or),
    RELAXED("xor", "pi", Xor),
    {"atomic_cmpxchg", "pii", .expand = expand_cmpxchg},
    {"atom_cmpxchg", "pii", .expand = expand_cmpxchg},
    {"atomic_fetch_add*", "pn|..", expand_update, .detail = LLVMAtomicRMWBinOpAdd},
    {"atomic_fetch_sub*", "pn|..", expand_update, .detail = LLVMAtomicRMWBinOpSub},
    {"atomic_fetch_min*", "pn|..", expand_update, .detail = LLVMAtomicRMWBinOpMin},
    {"atomic_fetch_max*", "pn|..", expand_update, .detail = LLVMAtomicRMWBinOpMax},
    {"atomic_fetch_and*", "pi|..", expand_update, .detail = LLVMAtomicRMWBinOpAnd},
    {"atomic_fetch_or*", "pi|..", expand_update, .detail = LLVMAtomicRMWBinOpOr},
    {"atomic_fetch_xor*", "pi|..", expand_update, .detail = LLVMAtomicRMWBinOpXor},
    {"atomic_exchange*", "p=|..", expand_update, .detail = LLVMAtomicRMWBinOpXchg},
    {"atomic_compare_exchange_strong*", "pp=|...", .expand = expand_compare_exchange},
    {"atomic_compare_exchange_weak*", "pp=|...", .expand = expand_compare_exchange},
    {"atomic_load*", "p|..", .expand = expand_load},
    {"atomic_store*", "p=|..", .expand = expand_store},
    {"atomic_init", "p=", .expand = expand_init},
    {"atomic_flag_test_and_set*", "p|..", expand_flag, .detail = 1},
    {"atomic_flag_clear*", "p|..", expand_flag, .detail = 0},
    {"atomic_work_item_fence", "i..", .expand = expand_fence},
    {"mem_fence", "i", .expand = expand_fence},
    {"read_mem_fence", "i", .expand = expand_fence},
    {"write_mem_fence", "i", .expand = expand_fence},
    {0},
};

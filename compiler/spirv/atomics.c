// Atomics, fences and barriers.
#include "compiler/builtins/primitives.h"
#include "compiler/builtins/signature.h"
#include "compiler/spirv/reader.h"

// As OpenCL C numbers them.
enum { ORDER_RELAXED, ORDER_ACQUIRE = 2, ORDER_RELEASE, ORDER_ACQ_REL, ORDER_SEQ_CST };
enum { SCOPE_WORK_GROUP = 1, SCOPE_DEVICE };
enum { FENCE_LOCAL = 1, FENCE_GLOBAL = 2, FENCE_IMAGE = 4 };

// Semantics that are not a constant are taken as the strongest.
static uint32_t semantics(const struct spirv_step *step, unsigned index)
{
    LLVMValueRef value = spirv_operand(step, index);
    return LLVMIsAConstantInt(value) ? (uint32_t)LLVMConstIntGetZExtValue(value) : UINT32_MAX;
}

static LLVMValueRef order(const struct spirv_step *step, unsigned index)
{
    uint32_t mask = semantics(step, index);
    return spirv_int(step->reader, mask & SpvMemorySemanticsSequentiallyConsistentMask
                                       ? ORDER_SEQ_CST
                                   : mask & SpvMemorySemanticsAcquireReleaseMask ? ORDER_ACQ_REL
                                   : mask & SpvMemorySemanticsReleaseMask        ? ORDER_RELEASE
                                   : mask & SpvMemorySemanticsAcquireMask        ? ORDER_ACQUIRE
                                                                                 : ORDER_RELAXED);
}

static LLVMValueRef fence_flags(const struct spirv_step *step, unsigned index)
{
    uint32_t mask = semantics(step, index);
    return spirv_int(step->reader,
                     (mask & SpvMemorySemanticsWorkgroupMemoryMask ? FENCE_LOCAL : 0) |
                         (mask & SpvMemorySemanticsCrossWorkgroupMemoryMask ? FENCE_GLOBAL : 0) |
                         (mask & SpvMemorySemanticsImageMemoryMask ? FENCE_IMAGE : 0));
}

// Compilers give the atomics of OpenCL C 1.2 the scope of a group even in global memory, where
// programs count on the device's. So the scope follows the pointer.
static LLVMValueRef atomic_scope(const struct spirv_step *step)
{
    LLVMValueRef pointer = spirv_operand_of(step, 0, LLVMPointerTypeKind);
    bool is_local = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == SPACE_LOCAL;
    return spirv_int(step->reader, is_local ? SCOPE_WORK_GROUP : SCOPE_DEVICE);
}

// That scope, with no order, is also all that tells such an atomic from a relaxed one.
static LLVMValueRef atomic_order(const struct spirv_step *step)
{
    LLVMValueRef stated = order(step, 2), scope = spirv_operand(step, 1);
    bool is_legacy = LLVMIsNull(stated) && LLVMIsAConstantInt(scope) &&
                     LLVMConstIntGetZExtValue(scope) == SpvScopeWorkgroup;
    return is_legacy ? spirv_int(step->reader, PRIMITIVE_LEGACY_ORDER) : stated;
}

// The operands are a pointer, a scope, semantics and perhaps a value. The rule's detail stands in
// for a value that the instruction implies.
static LLVMValueRef atomic(const struct spirv_step *step)
{
    LLVMTypeRef object = spirv_pointee(step->reader, spirv_word(step, 0));
    spirv_require(step, ir_element_bits(object) >= 16 && ir_element_count(object) == 1);
    struct spirv_call call = {scratch_format("atomic_%s_explicit", step->rule->name),
                              step->rule->kinds,
                              {spirv_operand(step, 0)},
                              object,
                              step->type};
    unsigned count = 1;
    if (step->rule->detail)
        call.arguments[count++] = LLVMConstInt(ir_integers_like(object, ir_element_bits(object)),
                                               step->rule->detail, false);
    else if (step->instruction->count > 3)
        call.arguments[count++] = spirv_operand(step, 3);
    call.arguments[count++] = atomic_order(step);
    call.arguments[count] = atomic_scope(step);
    return spirv_call(step, call);
}

// Whether it succeeds or not, the variable ends with the value that was found.
static LLVMValueRef compare_exchange(const struct spirv_step *step)
{
    spirv_require(step, LLVMTypeOf(spirv_operand(step, 5)) == step->type);
    LLVMValueRef expected = LLVMBuildAlloca(step->reader->entry, step->type, "");
    LLVMBuildStore(step->builder, spirv_operand(step, 5), expected);
    spirv_call(step, (struct spirv_call){"atomic_compare_exchange_strong_explicit",
                                         "uuuoom",
                                         {spirv_operand(step, 0), expected, spirv_operand(step, 4),
                                          atomic_order(step), order(step, 3), atomic_scope(step)},
                                         step->type,
                                         LLVMInt1TypeInContext(step->reader->context)});
    return LLVMBuildLoad2(step->builder, step->type, expected, "");
}

// mem_fence() arrives with a group's scope, and orders memory between groups as it does in source.
static LLVMValueRef fence(const struct spirv_step *step)
{
    return spirv_call(step,
                      (struct spirv_call){"atomic_work_item_fence", "uom",
                                          .arguments = {fence_flags(step, 1), order(step, 1),
                                                        spirv_int(step->reader, SCOPE_DEVICE)}});
}

static LLVMValueRef barrier(const struct spirv_step *step)
{
    LLVMValueRef memory = spirv_operand(step, 1);
    bool is_within_group =
        LLVMIsAConstantInt(memory) && LLVMConstIntGetZExtValue(memory) >= SpvScopeWorkgroup;
    struct spirv_call call = {
        scratch_format("%s_barrier", spirv_group_prefix(step)), is_within_group ? "u" : "um",
        .arguments = {fence_flags(step, 2), spirv_int(step->reader, SCOPE_DEVICE)}};
    return spirv_call(step, call);
}

const struct spirv_rule spirv_atomic_rules[] = {
    {SpvOpAtomicLoad, atomic, .name = "load", "uom"},
    {SpvOpAtomicStore, atomic, .name = "store", "uuom"},
    {SpvOpAtomicExchange, atomic, .name = "exchange", "uuom"},
    {SpvOpAtomicIIncrement, atomic, .detail = 1, "fetch_add", "uuom"},
    {SpvOpAtomicIDecrement, atomic, .detail = 1, "fetch_sub", "uuom"},
    {SpvOpAtomicIAdd, atomic, .name = "fetch_add", "uuom"},
    {SpvOpAtomicISub, atomic, .name = "fetch_sub", "uuom"},
    {SpvOpAtomicSMin, atomic, .name = "fetch_min", "ssom"},
    {SpvOpAtomicUMin, atomic, .name = "fetch_min", "uuom"},
    {SpvOpAtomicSMax, atomic, .name = "fetch_max", "ssom"},
    {SpvOpAtomicUMax, atomic, .name = "fetch_max", "uuom"},
    {SpvOpAtomicAnd, atomic, .name = "fetch_and", "uuom"},
    {SpvOpAtomicOr, atomic, .name = "fetch_or", "uuom"},
    {SpvOpAtomicXor, atomic, .name = "fetch_xor", "uuom"},
    {SpvOpAtomicFAddEXT, atomic, .name = "fetch_add", "ssom"},
    {SpvOpAtomicFMinEXT, atomic, .name = "fetch_min", "ssom"},
    {SpvOpAtomicFMaxEXT, atomic, .name = "fetch_max", "ssom"},
    {SpvOpAtomicFlagTestAndSet, atomic, .name = "flag_test_and_set", "som"},
    {SpvOpAtomicFlagClear, atomic, .name = "flag_clear", "som"},
    {SpvOpAtomicCompareExchange, .translate = compare_exchange},
    {SpvOpAtomicCompareExchangeWeak, .translate = compare_exchange},
    {SpvOpMemoryBarrier, .translate = fence},
    {SpvOpControlBarrier, .translate = barrier},
    {0},
};

// The calls that stand for checks. Each check has a function of its own, whose name gives its place
// in the kernel's list, so a call needs one operand and adds little to the size of a loop.
#include "compiler/kernel/check_calls.h"

#include "compiler/abi/footprint.h"
#include "compiler/abi/protocol.h"
#include "compiler/ir/build.h"

#include <stdlib.h>
#include <string.h>

#define CHECK_NAME "weft.check"
#define VOTE_NAME "weft.vote"
#define READ_CHECK_NAME CHECK_NAME ".read"

struct bounds_site bounds_site_of(LLVMValueRef instruction, enum weft_violation_kind kind)
{
    struct bounds_site site = {.kind = kind, .line = LLVMGetDebugLocLine(instruction)};
    unsigned length = 0, folder_length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    if (!length)
        return site;
    site.file = scratch_format("%.*s", (int)length, file);
    const char *folder = LLVMGetDebugLocDirectory(instruction, &folder_length);
    if (!strcmp(site.file, WEFT_SOURCE_NAME))
        site.file = NULL;
    else if (*file != '/' && folder_length && *folder == '/')
        site.file = scratch_format("%.*s/%s", (int)folder_length, folder, site.file);
    return site;
}

static LLVMValueRef read_word(LLVMValueRef argument_block, size_t offset)
{
    return build_load(ir.i64, build_advance_constant(argument_block, (int64_t)offset), 8);
}

// LLVM can then test the indices into small objects in 32 bits.
static LLVMValueRef read_field(const struct kernel *kernel, const struct bounds_object *object,
                               LLVMValueRef argument_block, size_t offset)
{
    LLVMValueRef word =
        read_word(argument_block, kernel->arguments[object->argument].offset + offset);
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(build_i64(0)),
                               LLVMValueAsMetadata(build_i64(WEFT_SMALL_BYTES))};
    if (kernel_assumes(kernel, WEFT_ASSUME_SMALL))
        LLVMSetMetadata(
            word, ir_metadata_kind("range"),
            LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, range, 2)));
    return word;
}

static LLVMValueRef read_footprint(const struct kernel *kernel, const struct bounds_object *object,
                                   LLVMValueRef argument_block, size_t field)
{
    size_t range = object->footprint == WEFT_ACCESS_READ ? offsetof(struct weft_footprint, read)
                                                         : offsetof(struct weft_footprint, written);
    return read_word(argument_block, ir_round_up(kernel->facts.argument_block_size, 8) +
                                         object->argument * sizeof(struct weft_footprint) + range +
                                         field);
}

// The driver says UINT64_MAX where it does not know the size.
static LLVMValueRef unless_unknown(const struct kernel *kernel, const struct bounds_object *object,
                                   LLVMValueRef argument_block, LLVMValueRef value,
                                   uint64_t otherwise)
{
    if (kernel_assumes(kernel, WEFT_ASSUME_SMALL))
        return value;
    LLVMValueRef size =
        read_field(kernel, object, argument_block, offsetof(struct weft_buffer_argument, size));
    return build_select(build_compare_constant(LLVMIntEQ, size, -1), build_i64((int64_t)otherwise),
                        value);
}

bool bounds_may_start_earlier(const struct kernel *kernel, const struct bounds_object *object)
{
    return object->kind == WEFT_OBJECT_ARGUMENT &&
           kernel->arguments[object->argument].kind != WEFT_ARGUMENT_LOCAL &&
           !kernel_assumes(kernel, WEFT_ASSUME_AT_START);
}

LLVMValueRef bounds_build_before(const struct kernel *kernel, const struct bounds_object *object,
                                 LLVMValueRef argument_block)
{
    if (object->footprint)
        return LLVMBuildNeg(
            ir.builder,
            read_footprint(kernel, object, argument_block, offsetof(struct weft_byte_range, first)),
            "");
    if (!bounds_may_start_earlier(kernel, object))
        return build_i64(object->size == BOUNDS_UNKNOWN_SIZE ? BOUNDS_UNKNOWN_SIZE / 2 : 0);
    LLVMValueRef before =
        read_field(kernel, object, argument_block, offsetof(struct weft_buffer_argument, before));
    return unless_unknown(kernel, object, argument_block, before, BOUNDS_UNKNOWN_SIZE / 2);
}

LLVMValueRef bounds_build_size(const struct kernel *kernel, const struct bounds_object *object,
                               LLVMValueRef argument_block)
{
    _Static_assert(offsetof(struct weft_buffer_argument, size) ==
                       offsetof(struct weft_local_argument, size),
                   "one load serves both kinds of argument");
    if (object->kind != WEFT_OBJECT_ARGUMENT)
        return build_i64((int64_t)object->size);
    LLVMValueRef before = bounds_build_before(kernel, object, argument_block);
    if (object->footprint)
        return build_advance(before, read_footprint(kernel, object, argument_block,
                                                    offsetof(struct weft_byte_range, end)));
    LLVMValueRef size =
        read_field(kernel, object, argument_block, offsetof(struct weft_buffer_argument, size));
    if (!bounds_may_start_earlier(kernel, object))
        return size;
    return unless_unknown(kernel, object, argument_block, build_advance(before, size),
                          BOUNDS_UNKNOWN_SIZE);
}

// The least term that takes the index to `bound` or past it, within the term's own range.
static LLVMValueRef least_term(LLVMValueRef bound, int64_t factor, bool is_signed)
{
    int64_t lowest = is_signed ? INT32_MIN : 0, count = (int64_t)1 << 32;
    bound = build_operation("llvm.smax", bound, build_i64(lowest * factor));
    bound = build_operation("llvm.smin", bound, build_i64((lowest + count) * factor));
    if (factor == 1)
        return bound;
    bound = build_advance_constant(bound, (1 - lowest) * factor - 1);
    return build_advance_constant(build_binary_constant(LLVMUDiv, bound, factor), lowest);
}

struct bounds_window bounds_build_window(LLVMValueRef shared, LLVMValueRef limit, int64_t factor,
                                         bool is_signed)
{
    assert(factor > 0 && factor <= BOUNDS_MAX_FACTOR);
    limit = build_operation("llvm.umin", limit, build_i64((int64_t)1 << 62));
    LLVMValueRef first = least_term(LLVMBuildNeg(ir.builder, shared, ""), factor, is_signed);
    LLVMValueRef end = least_term(build_binary(LLVMSub, limit, shared), factor, is_signed);
    LLVMValueRef count = build_operation(
        "llvm.umin", build_operation("llvm.smax", build_binary(LLVMSub, end, first), build_i64(0)),
        build_i64(UINT32_MAX));
    return (struct bounds_window){build_resize(first, ir.i32, true),
                                  build_resize(count, ir.i32, false)};
}

LLVMValueRef bounds_describe_object(const struct bounds_object *object)
{
    const char *name = scratch_format("weft.object.%u", object->number);
    LLVMValueRef global = LLVMGetNamedGlobal(ir.module, name);
    if (global)
        return global;
    const char *own_name = object->name ? object->name : "";
    size_t size = sizeof(struct weft_object) + strlen(own_name) + 1;
    struct weft_object *description = scratch_allocate(size, 1);
    *description = (struct weft_object){object->kind, object->argument};
    memcpy(description->name, own_name, strlen(own_name));
    return build_table(name, description, size);
}

LLVMValueRef bounds_build_limit(LLVMValueRef size, LLVMValueRef bytes, unsigned shift)
{
    int64_t unit = (int64_t)1 << shift, known;
    if (ir_constant(bytes, &known) && known >= 0 && known <= unit)
        size = build_advance_constant(size, unit - known);
    else
        size = build_operation("llvm.usub.sat", build_advance_constant(size, unit), bytes);
    return build_binary_constant(LLVMLShr, size, shift);
}

LLVMValueRef bounds_build_is_known(LLVMValueRef size)
{
    return build_compare_constant(LLVMIntNE, size, (int64_t)BOUNDS_UNKNOWN_SIZE);
}

// The call may not return, which keeps its access after it.
void bounds_build_check(const struct kernel *kernel, struct bounds_check *check,
                        const struct bounds_values *values)
{
    LLVMValueRef operands[] = {values->index, values->limit, values->object, values->size,
                               values->bytes};
    LLVMTypeRef types[] = {ir.i64, ir.i64, ir.pointer, ir.i64, ir.i64};
    const char *name = kernel->variant->bounds == WEFT_BOUNDS_FAIL ? READ_CHECK_NAME : CHECK_NAME;
    LLVMValueRef function =
        LLVMAddFunction(ir.module, scratch_format("%s.%u", name, kernel->bounds->checks.count),
                        LLVMFunctionType(ir.none, types, check->object ? 1 : 5, false));
    ir_add_attribute(function, IR_FUNCTION, "nounwind", 0);
    ir_add_attribute(function, IR_FUNCTION, "nosync", 0);
    ir_add_attribute(function, IR_FUNCTION, "nofree", 0);
    ir_add_attribute(function, IR_FUNCTION, "memory", IR_HIDDEN_MEMORY);
    list_add(&kernel->bounds->checks, check);
    build_call(function, operands);
}

bool bounds_is_check(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, CHECK_NAME);
}

LLVMValueRef bounds_skip_stray_read(LLVMValueRef value)
{
    for (unsigned i = 0; LLVMIsAPHINode(value) && LLVMCountIncoming(value) == 2 && i < 2; i++)
        if (bounds_is_stray_read(LLVMGetIncomingValue(value, i)))
            return LLVMGetIncomingValue(value, !i);
    return value;
}

LLVMValueRef bounds_build_vote(LLVMValueRef condition)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, VOTE_NAME);
    if (!function) {
        function = LLVMAddFunction(ir.module, VOTE_NAME, LLVMFunctionType(ir.i1, &ir.i1, 1, false));
        static const char *const attributes[] = {"nounwind", "willreturn", "nosync", "nofree",
                                                 "memory"};
        for (unsigned i = 0; i < sizeof attributes / sizeof *attributes; i++)
            ir_add_attribute(function, IR_FUNCTION, attributes[i], 0);
    }
    return build_call(function, &condition);
}

bool bounds_is_vote(LLVMValueRef instruction)
{
    return ir_calls(instruction, VOTE_NAME);
}

bool bounds_is_read_check(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, READ_CHECK_NAME);
}

struct bounds_check *bounds_check_of(const struct kernel *kernel, LLVMValueRef call)
{
    const char *number = strrchr(ir_name(ir_callee(call)), '.') + 1;
    return kernel->bounds->checks.items[strtoul(number, NULL, 10)];
}

struct bounds_span bounds_span_of(const struct bounds_check *check)
{
    struct bounds_span span = {0, 0};
    LIST_EACH (const struct bounds_site *, site, check->sites) {
        int64_t end = site->distance + (int64_t)site->bytes;
        span.start = site->distance < span.start ? site->distance : span.start;
        span.end = end > span.end ? end : span.end;
    }
    return span;
}

struct bounds_values bounds_build_values(const struct kernel *kernel,
                                         const struct bounds_check *check,
                                         const LLVMValueRef *operands, LLVMValueRef argument_block)
{
    if (!check->object)
        return (struct bounds_values){operands[0], operands[1], operands[2], operands[3],
                                      operands[4]};
    struct bounds_span span = bounds_span_of(check);
    struct bounds_values values = {
        .index = build_advance_constant(operands[0], span.start >> check->shift),
        .object = bounds_describe_object(check->object),
        .size = bounds_build_size(kernel, check->object, argument_block),
        .bytes = build_i64(span.end - span.start),
    };
    values.limit = bounds_build_limit(values.size, values.bytes, check->shift);
    return values;
}

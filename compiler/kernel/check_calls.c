// The calls that stand for checks. Each check has a function of its own, whose name gives its place
// in the kernel's list, so a call needs one operand and adds little to the size of a loop.
#include "compiler/kernel/check_calls.h"

#include "compiler/abi/protocol.h"
#include "compiler/ir/build.h"

#include <stdlib.h>
#include <string.h>

#define CHECK_NAME "weft.check"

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

LLVMValueRef bounds_build_size(const struct kernel *kernel, const struct bounds_object *object,
                               LLVMValueRef argument_block)
{
    _Static_assert(offsetof(struct weft_buffer_argument, size) ==
                       offsetof(struct weft_local_argument, size),
                   "one load serves both kinds of argument");
    if (object->kind != WEFT_OBJECT_ARGUMENT)
        return build_i64((int64_t)object->size);
    size_t offset =
        kernel->arguments[object->argument].offset + offsetof(struct weft_buffer_argument, size);
    return build_load(ir.i64, build_advance_constant(argument_block, (int64_t)offset), 8);
}

LLVMValueRef bounds_build_limit(LLVMValueRef size, LLVMValueRef bytes, unsigned shift)
{
    LLVMValueRef last = build_binary_constant(LLVMLShr, build_binary(LLVMSub, size, bytes), shift);
    return build_select(build_compare(LLVMIntULT, size, bytes), LLVMConstNull(LLVMTypeOf(size)),
                        build_advance_constant(last, 1));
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
    LLVMTypeRef types[] = {ir.i64, ir.i64, ir.i64, ir.i64, ir.i64};
    LLVMValueRef function =
        LLVMAddFunction(ir.module, scratch_format(CHECK_NAME ".%u", kernel->bounds->checks.count),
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

struct bounds_check *bounds_check_of(const struct kernel *kernel, LLVMValueRef call)
{
    const char *number = ir_name(ir_callee(call)) + sizeof CHECK_NAME;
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
        .object = build_i64(check->object->number),
        .size = bounds_build_size(kernel, check->object, argument_block),
        .bytes = build_i64(span.end - span.start),
    };
    values.limit = bounds_build_limit(values.size, values.bytes, check->shift);
    return values;
}

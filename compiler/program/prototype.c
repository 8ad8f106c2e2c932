#include "compiler/program/prototype.h"

#include "compiler/abi/image.h"
#include "compiler/abi/launch.h"
#include "compiler/ir/heap.h"
#include "compiler/ir/types.h"
#include "compiler/program/member_pointers.h"
#include "compiler/program/names.h"
#include "compiler/program/notes.h"

#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

static void print_size_attribute(FILE *text, LLVMValueRef kernel, const char *name)
{
    if (notes_get(kernel, name, 0))
        fprintf(text, "%s%s(%u,%u,%u)", ftell(text) ? " " : "", name, notes_number(kernel, name, 0),
                notes_number(kernel, name, 1), notes_number(kernel, name, 2));
}

static const char *scalar_name(LLVMTypeRef type, bool is_signed)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return "half";
    case LLVMFloatTypeKind:
        return "float";
    case LLVMIntegerTypeKind: {
        static const char *const names[] = {"uchar", "ushort", "uint", "ulong"};
        unsigned bits = LLVMGetIntTypeWidth(type);
        return names[(bits > 8) + (bits > 16) + (bits > 32)] + is_signed;
    }
    default:
        return "double";
    }
}

static void print_type_hint(FILE *text, LLVMValueRef kernel)
{
    LLVMValueRef hint = notes_get(kernel, "vec_type_hint", 0);
    if (!hint)
        return;
    LLVMTypeRef type = LLVMTypeOf(hint);
    bool is_signed = notes_number(kernel, "vec_type_hint", 1);
    fprintf(text, "%svec_type_hint(%s%.0u)", ftell(text) ? " " : "",
            scalar_name(ir_element_type(type), is_signed),
            ir_is_vector(type) ? LLVMGetVectorSize(type) : 0);
}

static char *describe_attributes(LLVMValueRef kernel, uint32_t sub_group_size)
{
    char *attributes;
    size_t size;
    FILE *text = open_memstream(&attributes, &size);
    print_type_hint(text, kernel);
    print_size_attribute(text, kernel, "work_group_size_hint");
    print_size_attribute(text, kernel, "reqd_work_group_size");
    if (sub_group_size)
        fprintf(text, "%sintel_reqd_sub_group_size(%u)", ftell(text) ? " " : "", sub_group_size);
    fclose(text);
    return attributes;
}

static uint32_t qualifiers_of(LLVMValueRef kernel, unsigned index)
{
    const char *type = notes_text(kernel, "kernel_arg_type_qual", index);
    const char *access = notes_text(kernel, "kernel_arg_access_qual", index);
    return (strstr(type, "const") ? WEFT_QUALIFIER_CONST : 0) |
           (strstr(type, "restrict") ? WEFT_QUALIFIER_RESTRICT : 0) |
           (strstr(type, "volatile") ? WEFT_QUALIFIER_VOLATILE : 0) |
           (strstr(access, "read") ? WEFT_QUALIFIER_READABLE : 0) |
           (strstr(access, "write") ? WEFT_QUALIFIER_WRITABLE : 0);
}

static void describe_pointer(LLVMValueRef parameter, struct weft_argument_info *argument)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(parameter));
    argument->kind = space == SPACE_LOCAL      ? WEFT_ARGUMENT_LOCAL
                     : space == SPACE_CONSTANT ? WEFT_ARGUMENT_CONSTANT
                                               : WEFT_ARGUMENT_GLOBAL;
    argument->size = space == SPACE_LOCAL ? sizeof(struct weft_local_argument)
                                          : sizeof(struct weft_buffer_argument);
}

static bool describe_opaque(LLVMTypeRef type, struct weft_argument_info *argument)
{
    const char *name = LLVMGetTargetExtTypeName(type);
    if (!strcmp(name, "spirv.Sampler")) {
        argument->kind = WEFT_ARGUMENT_SAMPLER;
        argument->size = sizeof(uint32_t);
        return true;
    }
    argument->kind = WEFT_ARGUMENT_IMAGE;
    argument->size = sizeof(struct weft_image_argument);
    argument->access = (argument->qualifiers & WEFT_QUALIFIER_READABLE ? WEFT_ACCESS_READ : 0) |
                       (argument->qualifiers & WEFT_QUALIFIER_WRITABLE ? WEFT_ACCESS_WRITE : 0);
    return !strcmp(name, "spirv.Image");
}

static LLVMAttributeRef parameter_attribute(LLVMValueRef kernel, unsigned index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(kernel, index + 1,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

// Sets the kind and size. Returns the alignment, or 0 for a kind that the device lacks.
static uint32_t describe_type(LLVMValueRef kernel, unsigned index,
                              struct weft_argument_info *argument)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    LLVMAttributeRef by_value = parameter_attribute(kernel, index, "byval");
    LLVMAttributeRef aligned = by_value ? parameter_attribute(kernel, index, "align") : NULL;
    if (by_value) {
        type = LLVMGetTypeAttributeValue(by_value);
    } else if (ir_is_pointer(type)) {
        describe_pointer(LLVMGetParam(kernel, index), argument);
        return sizeof(uint64_t);
    } else if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind) {
        return describe_opaque(type, argument) ? sizeof(uint64_t) : 0;
    }
    uint64_t size = LLVMABISizeOfType(layout, type);
    argument->kind = WEFT_ARGUMENT_VALUE;
    argument->size = size < WEFT_MAX_ARGUMENT_BYTES ? (uint32_t)size : WEFT_MAX_ARGUMENT_BYTES;
    argument->is_integer = ir_is_integer(type) && size <= 8;
    return aligned ? (uint32_t)LLVMGetEnumAttributeValue(aligned)
                   : LLVMABIAlignmentOfType(layout, type);
}

static bool describe_arguments(LLVMValueRef kernel, struct weft_kernel_info *info, FILE *log)
{
    info->argument_count = LLVMCountParams(kernel);
    info->given_count = info->argument_count - member_pointers_count(kernel);
    struct weft_argument_info *arguments = heap_allocate(info->argument_count, sizeof *arguments);
    info->arguments = arguments;
    for (unsigned i = 0; i < info->argument_count; i++) {
        struct weft_argument_info *argument = &arguments[i];
        argument->name = notes_get(kernel, "kernel_arg_name", i)
                             ? notes_text(kernel, "kernel_arg_name", i)
                             : names_symbol(LLVMGetParam(kernel, i));
        argument->type_name = notes_text(kernel, "kernel_arg_type", i);
        argument->base_type_name = notes_text(kernel, "kernel_arg_base_type", i);
        argument->qualifiers = qualifiers_of(kernel, i);
        if (i >= info->given_count) {
            struct member_pointer member = member_pointers_get(kernel, i - info->given_count);
            argument->holder = member.holder;
            argument->holder_offset = member.offset;
        }
        uint64_t alignment = describe_type(kernel, i, argument);
        if (!alignment) {
            fprintf(log,
                    "error: argument %u (%s) of kernel '%s' is of a type that this device lacks\n",
                    i, argument->name, info->name);
            return false;
        }
        uint64_t offset = (info->argument_block_size + alignment - 1) / alignment * alignment;
        if (offset + argument->size >= WEFT_MAX_ARGUMENT_BYTES) {
            fprintf(log, "error: the arguments of kernel '%s' reach the limit of %d bytes\n",
                    info->name, WEFT_MAX_ARGUMENT_BYTES);
            return false;
        }
        argument->offset = (uint32_t)offset;
        info->argument_block_size = argument->offset + argument->size;
    }
    return true;
}

static bool check_sub_group_size(const struct weft_kernel_info *info, FILE *log)
{
    uint32_t size = info->required_sub_group_size;
    if (!size || (size >= WEFT_MIN_SUB_GROUP_SIZE && size <= WEFT_MAX_SUB_GROUP_SIZE &&
                  !(size & (size - 1))))
        return true;
    fprintf(log,
            "error: kernel '%s' requires sub-groups of %u, and the device has the powers of two "
            "from %d to %d\n",
            info->name, size, WEFT_MIN_SUB_GROUP_SIZE, WEFT_MAX_SUB_GROUP_SIZE);
    return false;
}

bool prototype_describe(LLVMValueRef kernel, struct weft_kernel_info *info, FILE *log)
{
    static const char uniform[] = "uniform-work-group-size";
    info->name = names_symbol(kernel);
    for (unsigned i = 0; i < 3; i++)
        info->required_local_size[i] = notes_number(kernel, "reqd_work_group_size", i);
    info->required_sub_group_size = notes_number(kernel, "intel_reqd_sub_group_size", 0);
    info->required_sub_group_count = notes_number(kernel, "required_num_sub_groups", 0);
    info->attributes = describe_attributes(kernel, info->required_sub_group_size);
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                                                               uniform, sizeof uniform - 1);
    unsigned length;
    info->needs_uniform_groups =
        attribute && strcmp(LLVMGetStringAttributeValue(attribute, &length) ?: "", "false") != 0;
    return describe_arguments(kernel, info, log) && check_sub_group_size(info, log);
}

void prototype_free(struct weft_kernel_info *info)
{
    free((void *)info->attributes);
    free((void *)info->arguments);
}

// Packs the arguments of printf as compiler/abi/print.h lays them out.
#include "compiler/abi/print.h"
#include "compiler/builtins/expand/rules.h"
#include "compiler/builtins/primitives.h"

#include <string.h>

// A struct has no elements, and so matches no conversion.
static struct weft_print_value describe(LLVMTypeRef type)
{
    uint16_t size = (uint16_t)((ir_element_bits(type) + 7) / 8);
    switch (LLVMGetTypeKind(ir_element_type(type))) {
    case LLVMIntegerTypeKind:
        return (struct weft_print_value){WEFT_PRINT_INTEGER, size, ir_element_count(type)};
    case LLVMHalfTypeKind:
        return (struct weft_print_value){WEFT_PRINT_FLOAT, sizeof(float), ir_element_count(type)};
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
        return (struct weft_print_value){WEFT_PRINT_FLOAT, size, ir_element_count(type)};
    case LLVMPointerTypeKind:
        return (struct weft_print_value){WEFT_PRINT_POINTER, sizeof(uint64_t),
                                         ir_element_count(type)};
    default:
        return (struct weft_print_value){WEFT_PRINT_INTEGER, 1, 0};
    }
}

static uint64_t packed_size(LLVMValueRef value)
{
    struct weft_print_value header = describe(LLVMTypeOf(value));
    uint64_t size = sizeof header + (uint64_t)header.element_size * header.element_count;
    return (size + WEFT_PRINT_ALIGNMENT - 1) / WEFT_PRINT_ALIGNMENT * WEFT_PRINT_ALIGNMENT;
}

static void build_store_at(const struct site *site, LLVMValueRef block, uint64_t offset,
                           LLVMValueRef value)
{
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(site->context), offset, false);
    LLVMValueRef address = LLVMBuildInBoundsGEP2(
        site->builder, LLVMInt8TypeInContext(site->context), block, &index, 1, "");
    LLVMSetAlignment(LLVMBuildStore(site->builder, value, address), WEFT_PRINT_ALIGNMENT);
}

static void build_entry(const struct site *site, LLVMValueRef block, uint64_t offset,
                        LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    struct weft_print_value header = describe(type);
    uint64_t header_bits = 0;
    _Static_assert(sizeof header == sizeof header_bits, "a header is one store");
    memcpy(&header_bits, &header, sizeof header);
    build_store_at(site, block, offset,
                   LLVMConstInt(LLVMInt64TypeInContext(site->context), header_bits, false));
    if (LLVMGetTypeKind(ir_element_type(type)) == LLVMHalfTypeKind) {
        LLVMTypeRef wider =
            ir_vector_type(LLVMFloatTypeInContext(site->context), ir_element_count(type));
        value = LLVMBuildFPExt(site->builder, value, wider, "");
    }
    if (header.element_count > 0)
        build_store_at(site, block, offset + sizeof header, value);
}

LLVMValueRef rules_printf(const struct site *site)
{
    unsigned count = LLVMGetNumArgOperands(site->call);
    if (count == 0 || !ir_is_pointer(LLVMTypeOf(site->arguments[0])))
        return NULL;
    uint64_t size = 0;
    for (unsigned i = 1; i < count; i++)
        size += packed_size(LLVMGetOperand(site->call, i));
    LLVMTypeRef word = LLVMInt64TypeInContext(site->context);
    LLVMValueRef block = LLVMConstNull(LLVMPointerTypeInContext(site->context, SPACE_PRIVATE));
    if (size > 0)
        block = site_variable(site, LLVMArrayType2(word, size / sizeof(uint64_t)));
    uint64_t offset = 0;
    for (unsigned i = 1; i < count; i++) {
        build_entry(site, block, offset, LLVMGetOperand(site->call, i));
        offset += packed_size(LLVMGetOperand(site->call, i));
    }
    LLVMTypeRef text = LLVMPointerTypeInContext(site->context, SPACE_CONSTANT);
    LLVMValueRef arguments[] = {LLVMBuildPointerCast(site->builder, site->arguments[0], text, ""),
                                block, LLVMConstInt(word, size, false)};
    return site_call_primitive(site, PRIMITIVE_PRINT, LLVMInt32TypeInContext(site->context),
                               arguments, 3);
}

// An entry point becomes a kernel that calls its function, with the front end's metadata.
#include "compiler/builtins/signature.h"
#include "compiler/spirv/newer.h"
#include "compiler/spirv/reader.h"

#include <string.h>

static void attach(LLVMValueRef kernel, const char *name, LLVMMetadataRef *items, size_t count)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(kernel));
    LLVMGlobalSetMetadata(kernel, LLVMGetMDKindIDInContext(context, name, strlen(name)),
                          LLVMMDNodeInContext2(context, items, count));
}

static const struct spirv_instruction *type_of(struct spirv_reader *reader, uint32_t id)
{
    return spirv_entry(reader, spirv_entry(reader, id)->definition->type)->definition;
}

static const char *argument_name(struct spirv_reader *reader, uint32_t id)
{
    const char *name = spirv_entry(reader, id)->name;
    return name ? name : "";
}

// SPIR-V does not say whether an integer has a sign.
static const char *argument_type(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_instruction *type = type_of(reader, id);
    bool is_pointer = type->opcode == SpvOpTypePointer;
    bool is_copy = spirv_has_attribute(&reader->source, id, SpvFunctionParameterAttributeByVal);
    LLVMTypeRef named = spirv_type(reader, is_pointer ? type->words[1] : type->result);
    return scratch_format("%s%s", spirv_type_name(named, true), is_pointer && !is_copy ? "*" : "");
}

static const char *argument_access(struct spirv_reader *reader, uint32_t id)
{
    static const char *const accesses[] = {"read_only", "write_only", "read_write"};
    const struct spirv_instruction *type = type_of(reader, id);
    return type->opcode == SpvOpTypeImage ? accesses[type->words[type->count - 1]] : "none";
}

static const char *argument_qualifiers(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_instruction *type = type_of(reader, id);
    if (type->opcode != SpvOpTypePointer || type->words[0] == SpvStorageClassFunction)
        return "";
    bool is_const = type->words[0] == SpvStorageClassUniformConstant ||
                    spirv_has_attribute(&reader->source, id, SpvFunctionParameterAttributeNoWrite);
    bool is_volatile = spirv_decoration(&reader->source, id, SpvDecorationVolatile);
    return scratch_format("%s%s%s", spirv_is_restricted(reader, id) ? "restrict " : "",
                          is_const ? "const " : "", is_volatile ? "volatile" : "");
}

static void describe_arguments(struct spirv_reader *reader, LLVMValueRef kernel,
                               const struct spirv_instruction *function)
{
    static const struct {
        const char *name;
        const char *(*describe)(struct spirv_reader *reader, uint32_t id);
    } lists[] = {{"kernel_arg_name", argument_name},
                 {"kernel_arg_type", argument_type},
                 {"kernel_arg_base_type", argument_type},
                 {"kernel_arg_access_qual", argument_access},
                 {"kernel_arg_type_qual", argument_qualifiers}};
    unsigned count = LLVMCountParams(kernel);
    LLVMMetadataRef *items = SCRATCH_NEW(LLVMMetadataRef, count);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const struct spirv_instruction *parameter = function;
        for (unsigned j = 0; j < count; j++) {
            parameter = spirv_next_parameter(parameter);
            const char *text = lists[i].describe(reader, parameter->result);
            items[j] = LLVMMDStringInContext2(reader->context, text, strlen(text));
        }
        attach(kernel, lists[i].name, items, count);
    }
}

static void check_arguments(struct spirv_reader *reader, const struct spirv_instruction *function)
{
    for (const struct spirv_instruction *each = function; (each = spirv_next_parameter(each));) {
        LLVMTypeRef type = spirv_type(reader, each->type);
        if (!ir_is_pointer(type))
            continue;
        unsigned space = LLVMGetPointerAddressSpace(type);
        bool is_copy =
            spirv_has_attribute(&reader->source, each->result, SpvFunctionParameterAttributeByVal);
        if (space == SPACE_GENERIC || (space == SPACE_PRIVATE) != is_copy)
            spirv_fail(reader,
                       "the kernel's parameter %%%u has a storage class that no argument has",
                       each->result);
    }
}

static void check_operands(struct spirv_reader *reader, const struct spirv_instruction *mode,
                           unsigned count)
{
    if (mode->count != 2 + count)
        spirv_fail(reader, "the execution mode needs %u operands", count);
}

static void attach_numbers(struct spirv_reader *reader, LLVMValueRef kernel, const char *name,
                           const struct spirv_instruction *mode, unsigned count)
{
    LLVMMetadataRef items[3];
    check_operands(reader, mode, count);
    for (unsigned i = 0; i < count; i++) {
        uint32_t word = mode->words[2 + i];
        uint64_t number = mode->opcode == SpvOpExecutionModeId ? spirv_number(reader, word) : word;
        items[i] = LLVMValueAsMetadata(spirv_int(reader, (uint32_t)number));
    }
    attach(kernel, name, items, count);
}

static void attach_type_hint(struct spirv_reader *reader, LLVMValueRef kernel, uint32_t hint)
{
    LLVMContextRef context = reader->context;
    LLVMTypeRef elements[] = {LLVMInt8TypeInContext(context),  LLVMInt16TypeInContext(context),
                              LLVMInt32TypeInContext(context), LLVMInt64TypeInContext(context),
                              LLVMHalfTypeInContext(context),  LLVMFloatTypeInContext(context),
                              LLVMDoubleTypeInContext(context)};
    unsigned element = hint & UINT16_MAX;
    unsigned width = hint >> 16;
    if (element >= sizeof elements / sizeof elements[0] || width > SPIRV_MAX_COMPONENTS)
        return;
    LLVMMetadataRef items[] = {
        LLVMValueAsMetadata(LLVMGetPoison(ir_vector_type(elements[element], width))),
        LLVMValueAsMetadata(spirv_int(reader, 1))};
    attach(kernel, "vec_type_hint", items, 2);
}

static void apply_mode(struct spirv_reader *reader, LLVMValueRef kernel,
                       const struct spirv_instruction *mode)
{
    reader->current = mode;
    switch (mode->words[1]) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
        attach_numbers(reader, kernel, "reqd_work_group_size", mode, 3);
        break;
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
        attach_numbers(reader, kernel, "work_group_size_hint", mode, 3);
        break;
    case SpvExecutionModeSubgroupSize:
        attach_numbers(reader, kernel, "intel_reqd_sub_group_size", mode, 1);
        break;
    case SpvExecutionModeSubgroupsPerWorkgroup:
    case SpvExecutionModeSubgroupsPerWorkgroupId:
        attach_numbers(reader, kernel, "required_num_sub_groups", mode, 1);
        break;
    case SpvExecutionModeVecTypeHint:
        check_operands(reader, mode, 1);
        attach_type_hint(reader, kernel, mode->words[2]);
        break;
    case SpvExecutionModeContractionOff:
        check_operands(reader, mode, 0);
        break;
    case SPIRV_MODE_FAST_MATH_DEFAULT:
        check_operands(reader, mode, 2);
        break;
    case SPIRV_MODE_MAXIMUM_REGISTERS:
    case SPIRV_MODE_MAXIMUM_REGISTERS_ID:
    case SPIRV_MODE_NAMED_MAXIMUM_REGISTERS:
        check_operands(reader, mode, 1);
        break;
    default:
        spirv_fail(reader, "this device does not have the execution mode %u", mode->words[1]);
    }
}

LLVMValueRef spirv_declare_kernel(struct spirv_reader *reader,
                                  const struct spirv_instruction *entry_point)
{
    static const char uniform[] = "uniform-work-group-size";
    const struct spirv_instruction *function =
        spirv_entry(reader, entry_point->words[1])->definition;
    LLVMValueRef kernel = spirv_make_function(reader, function);
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    spirv_claim_symbol(reader, kernel, (const char *)(entry_point->words + 2));
    check_arguments(reader, function);
    describe_arguments(reader, kernel, function);
    if (reader->needs_uniform_groups)
        LLVMAddAttributeAtIndex(kernel, LLVMAttributeFunctionIndex,
                                LLVMCreateStringAttribute(reader->context, uniform, strlen(uniform),
                                                          "true", strlen("true")));
    return kernel;
}

void spirv_define_kernel(struct spirv_reader *reader, const struct spirv_instruction *entry_point,
                         LLVMValueRef kernel)
{
    uint32_t id = entry_point->words[1];
    LLVMPositionBuilderAtEnd(reader->body, spirv_open_function(reader, kernel));
    spirv_open_lines(reader, id);
    LLVMValueRef *arguments = SCRATCH_NEW(LLVMValueRef, LLVMCountParams(kernel));
    LLVMGetParams(kernel, arguments);
    spirv_call_function(reader->body, spirv_entry(reader, id)->value, arguments);
    LLVMBuildRetVoid(reader->body);
    LIST_EACH (const struct spirv_instruction *, mode, spirv_entry(reader, id)->modes)
        apply_mode(reader, kernel, mode);
}

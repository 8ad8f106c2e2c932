// Functions and calls. Requests to inline or not are left out: a call is slow across lanes, and
// unoptimised modules forbid inlining everywhere.
#include "compiler/builtins/primitives.h"
#include "compiler/builtins/signature.h"
#include "compiler/spirv/reader.h"

#include <string.h>

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void add_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name,
                          uint64_t value)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateEnumAttribute(context, attribute_kind(name), value));
}

static void add_pointer_attributes(struct spirv_reader *reader, LLVMValueRef function,
                                   LLVMAttributeIndex index, uint32_t id)
{
    unsigned alignment = spirv_alignment(reader, id);
    if (alignment)
        add_attribute(function, index, "align", alignment);
    if (spirv_is_restricted(reader, id))
        add_attribute(function, index, "noalias", 0);
    if (spirv_has_attribute(&reader->source, id, SpvFunctionParameterAttributeByVal))
        LLVMAddAttributeAtIndex(function, index,
                                LLVMCreateTypeAttribute(reader->context, attribute_kind("byval"),
                                                        spirv_pointee(reader, id)));
}

bool spirv_is_restricted(const struct spirv_reader *reader, uint32_t id)
{
    return spirv_has_attribute(&reader->source, id, SpvFunctionParameterAttributeNoAlias) ||
           spirv_decoration(&reader->source, id, SpvDecorationRestrict);
}

const struct spirv_instruction *spirv_next_parameter(const struct spirv_instruction *previous)
{
    do
        previous++;
    while (previous->opcode == SpvOpLine || previous->opcode == SpvOpNoLine);
    return previous->opcode == SpvOpFunctionParameter ? previous : NULL;
}

LLVMValueRef spirv_make_function(struct spirv_reader *reader,
                                 const struct spirv_instruction *definition)
{
    LLVMTypeRef type = spirv_type(reader, definition->words[1]);
    LLVMValueRef function = LLVMAddFunction(reader->module, "", type);
    add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    const struct spirv_instruction *parameter = definition;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        parameter = spirv_next_parameter(parameter);
        if (!parameter)
            spirv_fail(reader, "the function has fewer parameters than its type");
        const char *name = spirv_entry(reader, parameter->result)->name;
        LLVMValueRef value = LLVMGetParam(function, i);
        if (name)
            LLVMSetValueName2(value, name, strlen(name));
        if (ir_is_pointer(LLVMTypeOf(value)))
            add_pointer_attributes(reader, function, i + 1, parameter->result);
    }
    return function;
}

void spirv_declare_function(struct spirv_reader *reader, const struct spirv_instruction *definition)
{
    LLVMValueRef function = spirv_import_intrinsic(reader, definition);
    if (!function) {
        function = spirv_make_function(reader, definition);
        LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
        spirv_link(reader, definition->result, function);
    }
    spirv_entry(reader, definition->result)->value = function;
}

LLVMBasicBlockRef spirv_open_function(struct spirv_reader *reader, LLVMValueRef function)
{
    reader->function = function;
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(reader->context, function, "");
    LLVMBasicBlockRef first = LLVMAppendBasicBlockInContext(reader->context, function, "");
    LLVMPositionBuilderAtEnd(reader->entry, entry);
    LLVMSetCurrentDebugLocation2(reader->entry, NULL);
    LLVMPositionBuilderBefore(reader->entry, LLVMBuildBr(reader->entry, first));
    return first;
}

static LLVMValueRef start_function(const struct spirv_step *step)
{
    struct spirv_reader *reader = step->reader;
    reader->function = spirv_entry(reader, step->instruction->result)->value;
    reader->parameters_read = 0;
    bool is_open = false;
    for (const struct spirv_instruction *each = step->instruction; each->opcode != SpvOpFunctionEnd;
         each++) {
        if (each->opcode != SpvOpLabel)
            continue;
        LLVMBasicBlockRef block =
            is_open ? LLVMAppendBasicBlockInContext(reader->context, reader->function, "")
                    : spirv_open_function(reader, reader->function);
        struct spirv_entry *label = spirv_entry(reader, each->result);
        label->value = LLVMBasicBlockAsValue(block);
        label->owner = reader->function;
        is_open = true;
    }
    if (is_open)
        spirv_open_lines(reader, step->instruction->result);
    return NULL;
}

static LLVMValueRef next_parameter(const struct spirv_step *step)
{
    struct spirv_reader *reader = step->reader;
    spirv_require(step, reader->parameters_read < LLVMCountParams(reader->function));
    return LLVMGetParam(reader->function, reader->parameters_read++);
}

static LLVMValueRef end_function(const struct spirv_step *step)
{
    spirv_complete_phis(step->reader);
    return NULL;
}

LLVMValueRef spirv_call_function(LLVMBuilderRef builder, LLVMValueRef function,
                                 LLVMValueRef *arguments)
{
    unsigned count = LLVMCountParams(function);
    LLVMValueRef call =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    for (unsigned i = 1; i <= count; i++) {
        LLVMAttributeRef copied = LLVMGetEnumAttributeAtIndex(function, i, attribute_kind("byval"));
        LLVMAttributeRef aligned =
            LLVMGetEnumAttributeAtIndex(function, i, attribute_kind("align"));
        if (copied)
            LLVMAddCallSiteAttribute(call, i, copied);
        if (copied && aligned)
            LLVMAddCallSiteAttribute(call, i, aligned);
    }
    return call;
}

// DPC++ links a version of its own, which only writes to a variable that the host may never read.
static bool fails_assertion(struct spirv_reader *reader, uint32_t function)
{
    const char *name = spirv_linkage_name(reader, function) ?: spirv_entry(reader, function)->name;
    return name && !strcmp(name, "__devicelib_assert_fail");
}

// Its operands are the text, the file, the line, the function, and the global and local ids.
static LLVMValueRef fail_assertion(const struct spirv_step *step)
{
    static const unsigned kept[] = {1, 2, 3, 5, 6, 7};
    enum { COUNT = sizeof kept / sizeof *kept };
    LLVMContextRef context = step->reader->context;
    LLVMTypeRef text = LLVMPointerTypeInContext(context, SPACE_GENERIC),
                id = LLVMInt64TypeInContext(context);
    LLVMTypeRef types[COUNT] = {text, text, LLVMInt32TypeInContext(context), id, id, id};
    LLVMValueRef arguments[COUNT];
    for (unsigned i = 0; i < COUNT; i++) {
        arguments[i] = spirv_operand(step, kept[i]);
        spirv_require(step, LLVMTypeOf(arguments[i]) == types[i]);
    }
    spirv_require(step, step->type == LLVMVoidTypeInContext(context));
    return spirv_call_symbol(step, PRIMITIVE_FAIL_ASSERTION,
                             LLVMFunctionType(step->type, types, COUNT, false), arguments, COUNT);
}

static LLVMValueRef with_stored_flag(const struct spirv_step *step, LLVMValueRef pair)
{
    LLVMValueRef both = LLVMGetPoison(step->type);
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef member =
            spirv_as_stored(step, LLVMBuildExtractValue(step->builder, pair, i, ""));
        spirv_require(step, LLVMTypeOf(member) == LLVMStructGetTypeAtIndex(step->type, i));
        both = LLVMBuildInsertValue(step->builder, both, member, i, "");
    }
    return both;
}

static LLVMValueRef call(const struct spirv_step *step)
{
    LLVMValueRef function = spirv_entry(step->reader, spirv_word(step, 0))->value;
    unsigned count = step->instruction->count - 1;
    spirv_require(step,
                  function && LLVMIsAFunction(function) && LLVMCountParams(function) == count);
    LLVMValueRef *arguments = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = spirv_operand(step, i + 1);
    if (fails_assertion(step->reader, spirv_word(step, 0)))
        return fail_assertion(step);
    LLVMValueRef result = spirv_call_function(step->builder, function, arguments);
    return LLVMTypeOf(result) == step->type ? result : with_stored_flag(step, result);
}

const struct spirv_rule spirv_function_rules[] = {
    {SpvOpFunction, .translate = start_function},
    {SpvOpFunctionParameter, .translate = next_parameter},
    {SpvOpFunctionEnd, .translate = end_function},
    {SpvOpFunctionCall, .translate = call},
    {0},
};

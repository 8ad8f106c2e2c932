// Gives a meaning to what LLVM would treat as poison or undefined behaviour, and programs do all
// the same. Otherwise a variant that knows an argument could fold `(uint)(0.5f * n)` to poison and
// delete the store that uses it, while another variant runs whatever the CPU does.
//
// Needs the front end's module with its built-ins linked, from source, SPIR-V or a stored binary.
// Leaves:
// - integer and pointer arithmetic that wraps, and shift counts and element indices in range;
// - conversions to integers that saturate, and give 0 for a NaN;
// - infinities and NaNs as ordinary values, under fast-math options too;
// - no claim about the type that memory holds, nor that a vector or a struct is aligned beyond its
//   elements.
//
//     %n = fptoui float %x to i32
//     ; becomes
//     %n = call i32 @llvm.fptoui.sat(float %x)
#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/prepare/passes.h"

#include <string.h>

enum { LARGEST_SCALAR = 8 }; // no instruction faults for want of so little alignment

static void keep_below(LLVMValueRef instruction, unsigned operand, unsigned limit)
{
    LLVMValueRef value = LLVMGetOperand(instruction, operand);
    LLVMValueRef last = build_integer(LLVMTypeOf(value), limit - 1);
    // Clang has masked the shift counts of OpenCL C already.
    if (ir_opcode(value) == LLVMAnd && LLVMGetOperand(value, 1) == last)
        return;
    if (LLVMIsAConstantInt(value) && LLVMConstIntGetZExtValue(value) < limit)
        return;
    build_before(instruction);
    LLVMSetOperand(instruction, operand,
                   limit & (limit - 1) ? build_operation("llvm.umin", value, last)
                                       : build_binary(LLVMAnd, value, last));
}

// The library converts only numbers that it has bounded, or whose result it does not use.
static void define_conversion(LLVMValueRef conversion, bool is_in_library)
{
    LLVMValueRef value = LLVMGetOperand(conversion, 0), result;
    LLVMTypeRef types[] = {LLVMTypeOf(conversion), LLVMTypeOf(value)};
    build_before(conversion);
    if (is_in_library)
        result = LLVMBuildFreeze(ir.builder, build_copy(conversion, &value), "");
    else
        result = build_intrinsic(ir_opcode(conversion) == LLVMFPToSI ? "llvm.fptosi.sat"
                                                                     : "llvm.fptoui.sat",
                                 types, 2, &value);
    edit_replace(conversion, result);
}

// Private memory keeps its alignment, since we place it and no host pointer can lead there.
static bool may_be_hosts(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) != IR_PRIVATE;
}

// A scalar that starts a struct has the struct's alignment, which LLVM would give to its
// neighbours.
static void define_access(LLVMValueRef access)
{
    LLVMSetMetadata(access, ir_metadata_kind("tbaa"), NULL);
    LLVMSetMetadata(access, ir_metadata_kind("align"), NULL);
    LLVMTypeRef type = ir_access_type(access);
    unsigned most =
        ir_is_aggregate(type) ? LARGEST_SCALAR : (unsigned)ir_size(ir_element_type(type));
    if (LLVMGetAlignment(access) > most && may_be_hosts(ir_address(access)))
        LLVMSetAlignment(access, most);
}

// Copies of structs state their alignment, and so do references in C++.
static void define_call(LLVMValueRef call)
{
    LLVMSetMetadata(call, ir_metadata_kind("tbaa"), NULL);
    LLVMSetMetadata(call, ir_metadata_kind("tbaa.struct"), NULL);
    LLVMAttributeRef scalar = ir_attribute("align", LARGEST_SCALAR);
    unsigned kind = LLVMGetEnumAttributeKind(scalar);
    for (unsigned index = 0; index <= LLVMGetNumArgOperands(call); index++) {
        LLVMAttributeRef stated = LLVMGetCallSiteEnumAttribute(call, index, kind);
        if (stated && LLVMGetEnumAttributeValue(stated) > LARGEST_SCALAR &&
            may_be_hosts(index ? LLVMGetOperand(call, index - 1) : call))
            LLVMAddCallSiteAttribute(call, index, scalar);
    }
}

// The fourth component of a vector of three is a shuffle's undefined element.
static void define_shuffle(LLVMValueRef shuffle)
{
    LLVMValueRef left = LLVMGetOperand(shuffle, 0), right = LLVMGetOperand(shuffle, 1);
    unsigned count = LLVMGetNumMaskElements(shuffle);
    int indices[count], length = (int)LLVMGetVectorSize(LLVMTypeOf(left));
    bool has_undefined = false;
    for (unsigned i = 0; i < count; i++) {
        int index = LLVMGetMaskValue(shuffle, i);
        has_undefined |= index < 0 || LLVMIsUndef(index < length ? left : right);
        indices[i] = index < 0 ? length : index;
    }
    if (!has_undefined)
        return;
    LLVMValueRef zero = LLVMConstNull(LLVMTypeOf(left));
    build_before(shuffle);
    edit_replace(shuffle, build_shuffle(LLVMIsUndef(left) ? zero : left,
                                        LLVMIsUndef(right) ? zero : right, indices, count));
}

// SPIR-V spells an unset value as an operand. A vector that is being built starts as one too.
static void define_operands(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMShuffleVector)
        return;
    for (unsigned i = opcode == LLVMInsertElement || opcode == LLVMInsertValue;
         i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsUndef(operand))
            LLVMSetOperand(instruction, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

static void define_instruction(LLVMValueRef instruction, bool is_in_library)
{
    build_drop_poison_flags(instruction);
    if (!is_in_library)
        define_operands(instruction);
    switch (ir_opcode(instruction)) {
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        if (!is_in_library)
            keep_below(instruction, 1, ir_bits(ir_element_type(LLVMTypeOf(instruction))));
        break;
    case LLVMExtractElement:
    case LLVMInsertElement:
        keep_below(instruction, ir_operand_count(instruction) - 1,
                   LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
        break;
    case LLVMShuffleVector:
        if (!is_in_library)
            define_shuffle(instruction);
        break;
    case LLVMFPToSI:
    case LLVMFPToUI:
        define_conversion(instruction, is_in_library);
        break;
    case LLVMLoad:
    case LLVMStore:
        define_access(instruction);
        break;
    case LLVMCall:
        define_call(instruction);
        break;
    default:
        break;
    }
}

static void define_signature(LLVMValueRef function)
{
    static const char *const options[] = {"no-nans-fp-math", "no-infs-fp-math"};
    for (unsigned i = 0; i < sizeof options / sizeof *options; i++)
        LLVMRemoveStringAttributeAtIndex(function, IR_FUNCTION, options[i], strlen(options[i]));
    for (unsigned index = 0; index <= LLVMCountParams(function); index++) {
        ir_remove_value_attributes(function, index);
        if (!ir_has_attribute(function, index, "byval"))
            ir_remove_attribute(function, index, "align");
    }
}

void pass_define(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function) {
        if (LLVMIsDeclaration(function))
            continue;
        define_signature(function);
        bool is_in_library = site_is_in_library(function);
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, instruction, instructions)
            define_instruction(instruction, is_in_library);
    }
}

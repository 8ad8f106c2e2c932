// Types. Structs have no names, so those that match in two modules are one type when they link.
#include "compiler/builtins/signature.h"
#include "compiler/spirv/reader.h"

#include <llvm-c/Target.h>

// Small enough that no size of a struct of such types overflows.
#define MAX_TYPE_BYTES (1ULL << 40)

static LLVMValueRef define(const struct spirv_step *step, LLVMTypeRef type)
{
    if (LLVMTypeIsSized(type) &&
        LLVMABISizeOfType(LLVMGetModuleDataLayout(step->reader->module), type) > MAX_TYPE_BYTES)
        spirv_fail(step->reader, "the type passes the limit of %llu bytes", MAX_TYPE_BYTES);
    spirv_entry(step->reader, step->instruction->result)->type = type;
    return NULL;
}

static LLVMTypeRef sized_type(const struct spirv_step *step, unsigned index)
{
    LLVMTypeRef type = spirv_type(step->reader, spirv_word(step, index));
    spirv_require(step, LLVMTypeIsSized(type));
    return type;
}

static LLVMValueRef define_void(const struct spirv_step *step)
{
    return define(step, LLVMVoidTypeInContext(step->reader->context));
}

static LLVMValueRef define_boolean(const struct spirv_step *step)
{
    return define(step, LLVMInt1TypeInContext(step->reader->context));
}

static LLVMValueRef define_integer(const struct spirv_step *step)
{
    return define(step, LLVMIntTypeInContext(step->reader->context, spirv_word(step, 0)));
}

static LLVMValueRef define_real(const struct spirv_step *step)
{
    LLVMContextRef context = step->reader->context;
    uint32_t bits = spirv_word(step, 0);
    return define(step, bits == 16   ? LLVMHalfTypeInContext(context)
                        : bits == 32 ? LLVMFloatTypeInContext(context)
                                     : LLVMDoubleTypeInContext(context));
}

static LLVMValueRef define_vector(const struct spirv_step *step)
{
    LLVMTypeRef element = sized_type(step, 0);
    spirv_require(step, ir_element_bits(element) && spirv_word(step, 1) <= SPIRV_MAX_COMPONENTS);
    return define(step, LLVMVectorType(element, spirv_word(step, 1)));
}

static LLVMValueRef define_array(const struct spirv_step *step)
{
    LLVMTypeRef element = spirv_stored_type(sized_type(step, 0));
    uint64_t length = spirv_number(step->reader, spirv_word(step, 1));
    uint64_t stride = LLVMABISizeOfType(LLVMGetModuleDataLayout(step->reader->module), element);
    if (length > MAX_TYPE_BYTES / (stride ? stride : 1))
        spirv_fail(step->reader, "the type passes the limit of %llu bytes", MAX_TYPE_BYTES);
    return define(step, LLVMArrayType2(element, length));
}

static LLVMValueRef define_struct(const struct spirv_step *step)
{
    LLVMContextRef context = step->reader->context;
    unsigned count = step->instruction->count;
    LLVMTypeRef *members = SCRATCH_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        members[i] = spirv_stored_type(sized_type(step, i));
        // Events and images become such pointers later, but not inside a struct.
        if (LLVMGetTypeKind(members[i]) == LLVMTargetExtTypeKind)
            members[i] = LLVMPointerTypeInContext(context, SPACE_CONSTANT);
    }
    bool is_packed = spirv_result_decoration(step, SpvDecorationCPacked);
    return define(step, LLVMStructTypeInContext(context, members, count, is_packed));
}

static LLVMValueRef define_opaque(const struct spirv_step *step)
{
    return define(step, LLVMStructCreateNamed(step->reader->context, "opaque"));
}

static LLVMTypeRef pointer_type(struct spirv_reader *reader, SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassInput:
        return LLVMPointerTypeInContext(reader->context, SPACE_PRIVATE);
    case SpvStorageClassCrossWorkgroup:
        return LLVMPointerTypeInContext(reader->context, SPACE_GLOBAL);
    case SpvStorageClassUniformConstant:
        return LLVMPointerTypeInContext(reader->context, SPACE_CONSTANT);
    case SpvStorageClassWorkgroup:
        return LLVMPointerTypeInContext(reader->context, SPACE_LOCAL);
    case SpvStorageClassGeneric:
        return LLVMPointerTypeInContext(reader->context, SPACE_GENERIC);
    default:
        spirv_fail(reader, "OpenCL has no storage class %u", storage);
    }
}

static LLVMValueRef define_pointer(const struct spirv_step *step)
{
    return define(step, pointer_type(step->reader, spirv_word(step, 0)));
}

static LLVMValueRef define_pointer_early(const struct spirv_step *step)
{
    spirv_entry(step->reader, spirv_word(step, 0))->type =
        pointer_type(step->reader, spirv_word(step, 1));
    return NULL;
}

static LLVMValueRef define_function(const struct spirv_step *step)
{
    LLVMTypeRef result = spirv_type(step->reader, spirv_word(step, 0));
    spirv_require(step, LLVMTypeIsSized(result) || LLVMGetTypeKind(result) == LLVMVoidTypeKind);
    unsigned count = step->instruction->count - 1;
    LLVMTypeRef *parameters = SCRATCH_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = sized_type(step, i + 1);
    return define(step, LLVMFunctionType(result, parameters, count, false));
}

static LLVMValueRef define_handle(const struct spirv_step *step)
{
    return define(step, LLVMTargetExtTypeInContext(step->reader->context, step->rule->name, NULL, 0,
                                                   NULL, 0));
}

static LLVMValueRef define_image(const struct spirv_step *step)
{
    enum { DIM = 1, DEPTH, ARRAYED, MULTISAMPLED, ACCESS = 7 };
    const uint32_t *words = step->instruction->words;
    bool is_depth = words[DEPTH] == 1;
    bool is_known =
        words[DIM] == SpvDim2D || (words[DIM] == SpvDim1D && !is_depth) ||
        ((words[DIM] == SpvDim3D || words[DIM] == SpvDimBuffer) && !is_depth && !words[ARRAYED]);
    if (!is_known || words[MULTISAMPLED] || step->instruction->count <= ACCESS)
        spirv_fail(step->reader, "this device has no such kind of image");
    LLVMTypeRef sampled = LLVMVoidTypeInContext(step->reader->context);
    unsigned parameters[] = {words[DIM], is_depth, words[ARRAYED], 0, 0, 0, words[ACCESS]};
    return define(step,
                  LLVMTargetExtTypeInContext(step->reader->context, "spirv.Image", &sampled, 1,
                                             parameters, sizeof parameters / sizeof *parameters));
}

const struct spirv_rule spirv_type_rules[] = {
    {SpvOpTypeVoid, .translate = define_void},
    {SpvOpTypeBool, .translate = define_boolean},
    {SpvOpTypeInt, .translate = define_integer},
    {SpvOpTypeFloat, .translate = define_real},
    {SpvOpTypeVector, .translate = define_vector},
    {SpvOpTypeArray, .translate = define_array},
    {SpvOpTypeStruct, .translate = define_struct},
    {SpvOpTypeOpaque, .translate = define_opaque},
    {SpvOpTypePointer, .translate = define_pointer},
    {SpvOpTypeForwardPointer, .translate = define_pointer_early},
    {SpvOpTypeFunction, .translate = define_function},
    {SpvOpTypeEvent, define_handle, .name = "spirv.Event"},
    {SpvOpTypeSampler, define_handle, .name = "spirv.Sampler"},
    {SpvOpTypeImage, .translate = define_image},
    // No value has this type: images.c looks at the instruction that pairs the two.
    {SpvOpTypeSampledImage, .translate = define_opaque},
    {0},
};

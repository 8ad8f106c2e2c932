// Calls of OpenCL C's built-ins, under the names that clang would mangle.
#include "compiler/spirv/reader.h"

#include <string.h>

#define MAX_ARGUMENTS (sizeof((struct spirv_call *)NULL)->arguments / sizeof(LLVMValueRef))

// The order of the integer parameters of LLVM's spirv.Image type.
enum { IMAGE_DIM, IMAGE_DEPTH, IMAGE_ARRAYED, IMAGE_ACCESS = 6 };

static const char *image_name(LLVMTypeRef type)
{
    static const char *const shapes[] = {
        [SpvDim1D] = "1d", [SpvDim2D] = "2d", [SpvDim3D] = "3d", [SpvDimBuffer] = "1d_buffer"};
    return scratch_format("image%s%s%s", shapes[LLVMGetTargetExtTypeIntParam(type, IMAGE_DIM)],
                          LLVMGetTargetExtTypeIntParam(type, IMAGE_ARRAYED) ? "_array" : "",
                          LLVMGetTargetExtTypeIntParam(type, IMAGE_DEPTH) ? "_depth" : "");
}

static const char *opaque_name(LLVMTypeRef type)
{
    const char *name = LLVMGetTargetExtTypeName(type);
    if (!strcmp(name, "spirv.Image"))
        return image_name(type);
    return !strcmp(name, "spirv.Sampler") ? "sampler" : "event";
}

struct number {
    const char *name;
    const char *code;
};

static struct number describe_number(LLVMTypeRef type, bool is_signed)
{
    static const struct number reals[] = {{"half", "Dh"}, {"float", "f"}, {"double", "d"}};
    static const struct number integers[][2] = {{{"uchar", "h"}, {"char", "c"}},
                                                {{"ushort", "t"}, {"short", "s"}},
                                                {{"uint", "j"}, {"int", "i"}},
                                                {{"ulong", "m"}, {"long", "l"}}};
    unsigned bits = ir_element_bits(type);
    if (bits == 1)
        return (struct number){"bool", "b"};
    unsigned rank = (bits > 8) + (bits > 16) + (bits > 32);
    return ir_is_floating(type) ? reals[rank - 1] : integers[rank][is_signed];
}

const char *spirv_type_name(LLVMTypeRef type, bool is_signed)
{
    unsigned width = ir_element_count(type);
    if (ir_element_bits(type))
        return scratch_format("%s%.0u", describe_number(type, is_signed).name,
                              width > 1 ? width : 0);
    if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind)
        return scratch_format("%s_t", opaque_name(type));
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? "struct" : "void";
}

// A compound type is written once, and after that by its place among them.
static const char *abbreviate(struct list *seen, const char *whole, const char *written)
{
    for (unsigned i = 0; i < seen->count; i++)
        if (!strcmp(seen->items[i], whole))
            return i ? scratch_format("S%X_", i - 1) : "S_";
    list_add(seen, (void *)whole);
    return written;
}

static const char *mangle_value(const struct spirv_step *step, LLVMTypeRef type, char kind)
{
    if (kind == 'o' || kind == 'm')
        return kind == 'o' ? "12memory_order" : "12memory_scope";
    if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind) {
        static const char *const accesses[] = {"_ro", "_wo", "_rw"};
        bool is_image = LLVMGetTargetExtTypeNumIntParams(type);
        const char *name = scratch_format(
            "ocl_%s%s", opaque_name(type),
            is_image ? accesses[LLVMGetTargetExtTypeIntParam(type, IMAGE_ACCESS)] : "");
        return scratch_format("%zu%s", strlen(name), name);
    }
    spirv_require(step, ir_element_bits(type));
    const char *code = describe_number(type, kind == 's').code;
    return ir_element_count(type) > 1 ? scratch_format("Dv%u_%s", ir_element_count(type), code)
                                      : code;
}

static const char *mangle_parameter(const struct spirv_step *step, const struct spirv_call *call,
                                    unsigned index, struct list *seen)
{
    LLVMTypeRef type = LLVMTypeOf(call->arguments[index]);
    bool is_pointer = ir_is_pointer(type);
    spirv_require(step, !is_pointer || call->pointee);
    const char *whole = mangle_value(step, is_pointer ? call->pointee : type, call->kinds[index]);
    const char *written = strlen(whole) > strlen("Dh") ? abbreviate(seen, whole, whole) : whole;
    if (!is_pointer)
        return written;
    unsigned space = LLVMGetPointerAddressSpace(type);
    const char *qualifiers = scratch_format("%s%.0u%s", space ? "U3AS" : "", space,
                                            call->kinds[index] == 'c' ? "K" : "");
    list_add(seen, "a qualified type");
    list_add(seen, "a pointer");
    return scratch_format("P%s%s", qualifiers, written);
}

LLVMValueRef spirv_call_symbol(const struct spirv_step *step, const char *symbol, LLVMTypeRef type,
                               LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef function = LLVMGetNamedFunction(step->reader->module, symbol);
    if (!function) {
        function = LLVMAddFunction(step->reader->module, symbol, type);
        if (!LLVMGetIntrinsicID(function))
            LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    }
    LLVMValueRef call = LLVMBuildCall2(step->builder, type, function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef spirv_call(const struct spirv_step *step, struct spirv_call call)
{
    unsigned count = strlen(call.kinds);
    const char *symbol =
        scratch_format("_Z%zu%s%s", strlen(call.name), call.name, count ? "" : "v");
    LLVMTypeRef types[MAX_ARGUMENTS];
    struct list seen = {0};
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(call.arguments[i]);
        symbol = scratch_format("%s%s", symbol, mangle_parameter(step, &call, i, &seen));
    }
    LLVMTypeRef result = call.result ? call.result : LLVMVoidTypeInContext(step->reader->context);
    return spirv_call_symbol(step, symbol, LLVMFunctionType(result, types, count, false),
                             call.arguments, count);
}

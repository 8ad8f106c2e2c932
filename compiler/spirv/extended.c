// The instructions of OpenCL.std, which are OpenCL C's built-ins by number.
#include "compiler/abi/spirv.h"
#include "compiler/builtins/signature.h"
#include "compiler/spirv/reader.h"

#include <spirv/unified1/OpenCL.std.h>

// The set and the number come first.
#define FIRST_ARGUMENT 2

struct function {
    const char *name;
    const char *kinds;
};

static const struct function functions[] = {
    [OpenCLstd_Acos] = {"acos", "s"},
    [OpenCLstd_Acosh] = {"acosh", "s"},
    [OpenCLstd_Acospi] = {"acospi", "s"},
    [OpenCLstd_Asin] = {"asin", "s"},
    [OpenCLstd_Asinh] = {"asinh", "s"},
    [OpenCLstd_Asinpi] = {"asinpi", "s"},
    [OpenCLstd_Atan] = {"atan", "s"},
    [OpenCLstd_Atan2] = {"atan2", "ss"},
    [OpenCLstd_Atanh] = {"atanh", "s"},
    [OpenCLstd_Atanpi] = {"atanpi", "s"},
    [OpenCLstd_Atan2pi] = {"atan2pi", "ss"},
    [OpenCLstd_Cbrt] = {"cbrt", "s"},
    [OpenCLstd_Ceil] = {"ceil", "s"},
    [OpenCLstd_Copysign] = {"copysign", "ss"},
    [OpenCLstd_Cos] = {"cos", "s"},
    [OpenCLstd_Cosh] = {"cosh", "s"},
    [OpenCLstd_Cospi] = {"cospi", "s"},
    [OpenCLstd_Erfc] = {"erfc", "s"},
    [OpenCLstd_Erf] = {"erf", "s"},
    [OpenCLstd_Exp] = {"exp", "s"},
    [OpenCLstd_Exp2] = {"exp2", "s"},
    [OpenCLstd_Exp10] = {"exp10", "s"},
    [OpenCLstd_Expm1] = {"expm1", "s"},
    [OpenCLstd_Fabs] = {"fabs", "s"},
    [OpenCLstd_Fdim] = {"fdim", "ss"},
    [OpenCLstd_Floor] = {"floor", "s"},
    [OpenCLstd_Fma] = {"fma", "sss"},
    [OpenCLstd_Fmax] = {"fmax", "ss"},
    [OpenCLstd_Fmin] = {"fmin", "ss"},
    [OpenCLstd_Fmod] = {"fmod", "ss"},
    [OpenCLstd_Fract] = {"fract", "ss"},
    [OpenCLstd_Frexp] = {"frexp", "ss"},
    [OpenCLstd_Hypot] = {"hypot", "ss"},
    [OpenCLstd_Ilogb] = {"ilogb", "s"},
    [OpenCLstd_Ldexp] = {"ldexp", "ss"},
    [OpenCLstd_Lgamma] = {"lgamma", "s"},
    [OpenCLstd_Lgamma_r] = {"lgamma_r", "ss"},
    [OpenCLstd_Log] = {"log", "s"},
    [OpenCLstd_Log2] = {"log2", "s"},
    [OpenCLstd_Log10] = {"log10", "s"},
    [OpenCLstd_Log1p] = {"log1p", "s"},
    [OpenCLstd_Logb] = {"logb", "s"},
    [OpenCLstd_Mad] = {"mad", "sss"},
    [OpenCLstd_Maxmag] = {"maxmag", "ss"},
    [OpenCLstd_Minmag] = {"minmag", "ss"},
    [OpenCLstd_Modf] = {"modf", "ss"},
    [OpenCLstd_Nan] = {"nan", "u"},
    [OpenCLstd_Nextafter] = {"nextafter", "ss"},
    [OpenCLstd_Pow] = {"pow", "ss"},
    [OpenCLstd_Pown] = {"pown", "ss"},
    [OpenCLstd_Powr] = {"powr", "ss"},
    [OpenCLstd_Remainder] = {"remainder", "ss"},
    [OpenCLstd_Remquo] = {"remquo", "sss"},
    [OpenCLstd_Rint] = {"rint", "s"},
    [OpenCLstd_Rootn] = {"rootn", "ss"},
    [OpenCLstd_Round] = {"round", "s"},
    [OpenCLstd_Rsqrt] = {"rsqrt", "s"},
    [OpenCLstd_Sin] = {"sin", "s"},
    [OpenCLstd_Sincos] = {"sincos", "ss"},
    [OpenCLstd_Sinh] = {"sinh", "s"},
    [OpenCLstd_Sinpi] = {"sinpi", "s"},
    [OpenCLstd_Sqrt] = {"sqrt", "s"},
    [OpenCLstd_Tan] = {"tan", "s"},
    [OpenCLstd_Tanh] = {"tanh", "s"},
    [OpenCLstd_Tanpi] = {"tanpi", "s"},
    [OpenCLstd_Tgamma] = {"tgamma", "s"},
    [OpenCLstd_Trunc] = {"trunc", "s"},
    [OpenCLstd_Half_cos] = {"half_cos", "s"},
    [OpenCLstd_Half_divide] = {"half_divide", "ss"},
    [OpenCLstd_Half_exp] = {"half_exp", "s"},
    [OpenCLstd_Half_exp2] = {"half_exp2", "s"},
    [OpenCLstd_Half_exp10] = {"half_exp10", "s"},
    [OpenCLstd_Half_log] = {"half_log", "s"},
    [OpenCLstd_Half_log2] = {"half_log2", "s"},
    [OpenCLstd_Half_log10] = {"half_log10", "s"},
    [OpenCLstd_Half_powr] = {"half_powr", "ss"},
    [OpenCLstd_Half_recip] = {"half_recip", "s"},
    [OpenCLstd_Half_rsqrt] = {"half_rsqrt", "s"},
    [OpenCLstd_Half_sin] = {"half_sin", "s"},
    [OpenCLstd_Half_sqrt] = {"half_sqrt", "s"},
    [OpenCLstd_Half_tan] = {"half_tan", "s"},
    [OpenCLstd_Native_cos] = {"native_cos", "s"},
    [OpenCLstd_Native_divide] = {"native_divide", "ss"},
    [OpenCLstd_Native_exp] = {"native_exp", "s"},
    [OpenCLstd_Native_exp2] = {"native_exp2", "s"},
    [OpenCLstd_Native_exp10] = {"native_exp10", "s"},
    [OpenCLstd_Native_log] = {"native_log", "s"},
    [OpenCLstd_Native_log2] = {"native_log2", "s"},
    [OpenCLstd_Native_log10] = {"native_log10", "s"},
    [OpenCLstd_Native_powr] = {"native_powr", "ss"},
    [OpenCLstd_Native_recip] = {"native_recip", "s"},
    [OpenCLstd_Native_rsqrt] = {"native_rsqrt", "s"},
    [OpenCLstd_Native_sin] = {"native_sin", "s"},
    [OpenCLstd_Native_sqrt] = {"native_sqrt", "s"},
    [OpenCLstd_Native_tan] = {"native_tan", "s"},
    [OpenCLstd_SAbs] = {"abs", "s"},
    [OpenCLstd_SAbs_diff] = {"abs_diff", "ss"},
    [OpenCLstd_SAdd_sat] = {"add_sat", "ss"},
    [OpenCLstd_UAdd_sat] = {"add_sat", "uu"},
    [OpenCLstd_SHadd] = {"hadd", "ss"},
    [OpenCLstd_UHadd] = {"hadd", "uu"},
    [OpenCLstd_SRhadd] = {"rhadd", "ss"},
    [OpenCLstd_URhadd] = {"rhadd", "uu"},
    [OpenCLstd_SClamp] = {"clamp", "sss"},
    [OpenCLstd_UClamp] = {"clamp", "uuu"},
    [OpenCLstd_Clz] = {"clz", "u"},
    [OpenCLstd_Ctz] = {"ctz", "u"},
    [OpenCLstd_SMad_hi] = {"mad_hi", "sss"},
    [OpenCLstd_UMad_sat] = {"mad_sat", "uuu"},
    [OpenCLstd_SMad_sat] = {"mad_sat", "sss"},
    [OpenCLstd_SMax] = {"max", "ss"},
    [OpenCLstd_UMax] = {"max", "uu"},
    [OpenCLstd_SMin] = {"min", "ss"},
    [OpenCLstd_UMin] = {"min", "uu"},
    [OpenCLstd_SMul_hi] = {"mul_hi", "ss"},
    [OpenCLstd_Rotate] = {"rotate", "uu"},
    [OpenCLstd_SSub_sat] = {"sub_sat", "ss"},
    [OpenCLstd_USub_sat] = {"sub_sat", "uu"},
    [OpenCLstd_U_Upsample] = {"upsample", "uu"},
    [OpenCLstd_S_Upsample] = {"upsample", "su"},
    [OpenCLstd_Popcount] = {"popcount", "u"},
    [OpenCLstd_SMad24] = {"mad24", "sss"},
    [OpenCLstd_UMad24] = {"mad24", "uuu"},
    [OpenCLstd_SMul24] = {"mul24", "ss"},
    [OpenCLstd_UMul24] = {"mul24", "uu"},
    [OpenCLstd_UAbs] = {"abs", "u"},
    [OpenCLstd_UAbs_diff] = {"abs_diff", "uu"},
    [OpenCLstd_UMul_hi] = {"mul_hi", "uu"},
    [OpenCLstd_UMad_hi] = {"mad_hi", "uuu"},
    [OpenCLstd_FClamp] = {"clamp", "sss"},
    [OpenCLstd_Degrees] = {"degrees", "s"},
    [OpenCLstd_FMax_common] = {"max", "ss"},
    [OpenCLstd_FMin_common] = {"min", "ss"},
    [OpenCLstd_Mix] = {"mix", "sss"},
    [OpenCLstd_Radians] = {"radians", "s"},
    [OpenCLstd_Step] = {"step", "ss"},
    [OpenCLstd_Smoothstep] = {"smoothstep", "sss"},
    [OpenCLstd_Sign] = {"sign", "s"},
    [OpenCLstd_Cross] = {"cross", "ss"},
    [OpenCLstd_Distance] = {"distance", "ss"},
    [OpenCLstd_Length] = {"length", "s"},
    [OpenCLstd_Normalize] = {"normalize", "s"},
    [OpenCLstd_Fast_distance] = {"fast_distance", "ss"},
    [OpenCLstd_Fast_length] = {"fast_length", "s"},
    [OpenCLstd_Fast_normalize] = {"fast_normalize", "s"},
    [OpenCLstd_Bitselect] = {"bitselect", "sss"},
    [OpenCLstd_Select] = {"select", "sss"},
    [OpenCLstd_Shuffle] = {"shuffle", "su"},
    [OpenCLstd_Shuffle2] = {"shuffle2", "ssu"},
    [OpenCLstd_Prefetch] = {"prefetch", "uu"},
};

static LLVMValueRef call_function(const struct spirv_step *step, struct function function)
{
    struct spirv_call call = {function.name, function.kinds, .result = step->type};
    for (unsigned i = 0; function.kinds[i]; i++) {
        call.arguments[i] = spirv_operand(step, FIRST_ARGUMENT + i);
        if (ir_is_pointer(LLVMTypeOf(call.arguments[i])))
            call.pointee = spirv_pointee(step->reader, spirv_word(step, FIRST_ARGUMENT + i));
    }
    return spirv_call(step, call);
}

static LLVMValueRef load(const struct spirv_step *step, const char *stem)
{
    unsigned width = ir_element_count(step->type);
    return call_function(
        step, (struct function){scratch_format("%s%.0u", stem, width > 1 ? width : 0), "uc"});
}

static LLVMValueRef store(const struct spirv_step *step, const char *stem)
{
    unsigned width = ir_element_count(LLVMTypeOf(spirv_operand(step, FIRST_ARGUMENT)));
    unsigned mode = FIRST_ARGUMENT + 3;
    const char *rounding =
        mode < step->instruction->count ? spirv_rounding_suffix(step, spirv_word(step, mode)) : "";
    const char *name = scratch_format("%s%.0u%s", stem, width > 1 ? width : 0, rounding);
    return call_function(step, (struct function){name, "uuu"});
}

static LLVMValueRef print(const struct spirv_step *step)
{
    unsigned count = step->instruction->count - FIRST_ARGUMENT;
    LLVMValueRef *arguments = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = spirv_operand(step, FIRST_ARGUMENT + i);
    LLVMTypeRef format = LLVMPointerTypeInContext(step->reader->context, SPACE_CONSTANT);
    spirv_require(step, step->type == LLVMInt32TypeInContext(step->reader->context));
    arguments[0] = LLVMBuildPointerCast(
        step->builder, spirv_operand_of(step, FIRST_ARGUMENT, LLVMPointerTypeKind), format, "");
    return spirv_call_symbol(step, "printf", LLVMFunctionType(step->type, &format, 1, true),
                             arguments, count);
}

static LLVMValueRef call_standard(const struct spirv_step *step)
{
    uint32_t number = spirv_word(step, 1);
    switch (number) {
    case OpenCLstd_Vloadn:
        return load(step, "vload");
    case OpenCLstd_Vload_half:
    case OpenCLstd_Vload_halfn:
        return load(step, "vload_half");
    case OpenCLstd_Vloada_halfn:
        return load(step, "vloada_half");
    case OpenCLstd_Vstoren:
        return store(step, "vstore");
    case OpenCLstd_Vstore_half:
    case OpenCLstd_Vstore_half_r:
    case OpenCLstd_Vstore_halfn:
    case OpenCLstd_Vstore_halfn_r:
        return store(step, "vstore_half");
    case OpenCLstd_Vstorea_halfn:
    case OpenCLstd_Vstorea_halfn_r:
        return store(step, "vstorea_half");
    case OpenCLstd_Printf:
        return print(step);
    default:
        spirv_require(step,
                      number < sizeof functions / sizeof *functions && functions[number].name);
        return call_function(step, functions[number]);
    }
}

static LLVMValueRef call_extended(const struct spirv_step *step)
{
    const struct spirv_instruction *import =
        spirv_entry(step->reader, spirv_word(step, 0))->definition;
    spirv_require(step, import->opcode == SpvOpExtInstImport);
    const char *set = (const char *)import->words;
    if (strcmp(set, WEFT_SPIRV_INSTRUCTION_SET) != 0)
        spirv_fail(step->reader, "this device does not have the instruction set %s", set);
    return call_standard(step);
}

const struct spirv_rule spirv_extended_rules[] = {
    {SpvOpExtInst, .translate = call_extended},
    {0},
};

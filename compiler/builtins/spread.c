// A scalar argument goes to every component's call. A pointer receives a second result, which the
// scalar form writes to private memory. A half function that has no form of its own is the float
// one, rounded. Under fast-math options, relaxed_NAME stands in for NAME where the library has it.
#include "compiler/builtins/spread.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/builtins/pieces.h"

#include <stdio.h>
#include <string.h>

// In instructions. Past this, the components of a vector share one copy of the function.
#define MAX_SPREAD_COST 256

struct scalar_form {
    char name[SIGNATURE_MAX_MANGLED];
    bool widens_half;
};

static bool find_form(struct signature signature, struct scalar_form *form)
{
    form->widens_half = false;
    if (!signature_mangle_scalar(&signature, form->name))
        return false;
    if (pieces_find(form->name))
        return true;
    for (unsigned i = 0; i < signature.count; i++) {
        if (signature.parameters[i].element == ELEMENT_HALF) {
            signature.parameters[i].element = ELEMENT_FLOAT;
            form->widens_half = true;
        }
    }
    return signature_mangle_scalar(&signature, form->name) && pieces_find(form->name);
}

static bool find_relaxed_form(const struct signature *signature, struct scalar_form *form)
{
    struct signature relaxed = *signature;
    int length = snprintf(relaxed.name, sizeof relaxed.name, "relaxed_%s", signature->name);
    return length < (int)sizeof relaxed.name && find_form(relaxed, form);
}

// The type that the scalar form has in place of this one.
static LLVMTypeRef working_type(const struct scalar_form *form, LLVMTypeRef type)
{
    bool is_widened =
        form->widens_half && LLVMGetTypeKind(ir_element_type(type)) == LLVMHalfTypeKind;
    return is_widened ? LLVMFloatTypeInContext(LLVMGetTypeContext(type)) : ir_element_type(type);
}

static LLVMValueRef build_resized(const struct site *site, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildFPCast(site->builder, value, type, "");
}

static LLVMValueRef build_insert(const struct site *site, LLVMValueRef whole, unsigned index,
                                 LLVMValueRef component)
{
    component = build_resized(site, component, ir_element_type(LLVMTypeOf(whole)));
    if (ir_element_count(LLVMTypeOf(whole)) == 1)
        return component;
    LLVMValueRef position = site_integer(LLVMInt32TypeInContext(site->context), index);
    return LLVMBuildInsertElement(site->builder, whole, component, position, "");
}

// Functions of the group are not pure, so they cannot be.
static bool is_worth_outlining(const struct site *site, const struct scalar_form *form)
{
    unsigned width = ir_element_count(site->result);
    return width > 1 && width * pieces_find(form->name)->inline_cost > MAX_SPREAD_COST &&
           !signature_uses_groups(form->name);
}

// Sends a call through a function that is not inlined, and so is vectorised only once.
static void outline(const struct site *site, const struct scalar_form *form, LLVMValueRef call)
{
    char name[sizeof SITE_LIBRARY_PREFIX "outlined." + sizeof form->name];
    (void)snprintf(name, sizeof name, SITE_LIBRARY_PREFIX "outlined.%s", form->name);
    LLVMValueRef wrapper = LLVMGetNamedFunction(site->module, name);
    unsigned count = LLVMGetNumArgOperands(call);
    if (!wrapper) {
        wrapper = LLVMAddFunction(site->module, name, LLVMGetCalledFunctionType(call));
        LLVMSetLinkage(wrapper, LLVMInternalLinkage);
        LLVMSetFunctionCallConv(wrapper, LLVMGetInstructionCallConv(call));
        site_add_attribute(wrapper, "noinline", 0);
        site_add_attribute(wrapper, "nounwind", 0);
        site_add_attribute(wrapper, "willreturn", 0);
        site_add_attribute(wrapper, "memory", 0);
        struct site inside = *site;
        inside.builder = LLVMCreateBuilderInContext(site->context);
        LLVMPositionBuilderAtEnd(inside.builder,
                                 LLVMAppendBasicBlockInContext(site->context, wrapper, ""));
        LLVMGetParams(wrapper, inside.arguments);
        LLVMBuildRet(inside.builder, site_call_library(&inside, form->name, LLVMTypeOf(call),
                                                       inside.arguments, count));
        LLVMDisposeBuilder(inside.builder);
    }
    LLVMSetOperand(call, count, wrapper);
}

static LLVMValueRef build_component(const struct site *site, const struct scalar_form *form,
                                    unsigned index, LLVMValueRef second_variable)
{
    LLVMValueRef arguments[SIGNATURE_MAX_PARAMETERS];
    for (unsigned i = 0; i < site->signature->count; i++) {
        LLVMValueRef argument = site_component(site, site->arguments[i], index);
        arguments[i] =
            site->signature->parameters[i].is_pointer
                ? second_variable
                : build_resized(site, argument, working_type(form, LLVMTypeOf(argument)));
    }
    LLVMValueRef call = site_call_library(site, form->name, working_type(form, site->result),
                                          arguments, site->signature->count);
    if (!second_variable && is_worth_outlining(site, form))
        outline(site, form, call);
    return call;
}

static LLVMValueRef build_with_second_result(const struct site *site,
                                             const struct scalar_form *form)
{
    unsigned last = site->signature->count - 1;
    const struct signature_type *pointee = &site->signature->parameters[last];
    LLVMTypeRef type = ir_vector_type(site_number_type(site, pointee->element), pointee->width);
    LLVMValueRef variable = site_variable(site, working_type(form, type));
    LLVMValueRef first = LLVMGetPoison(site->result);
    LLVMValueRef second = LLVMGetPoison(type);
    for (unsigned i = 0; i < pointee->width; i++) {
        first = build_insert(site, first, i, build_component(site, form, i, variable));
        LLVMValueRef written =
            LLVMBuildLoad2(site->builder, working_type(form, type), variable, "");
        second = build_insert(site, second, i, written);
    }
    LLVMBuildStore(site->builder, second, site_named_pointer(site->arguments[last]));
    return first;
}

// The power of a call such as pow(x, 2), while repeated products stay within pow's bound, or 0.
static unsigned small_power(const struct site *site)
{
    const char *name = site->signature->name;
    LLVMValueRef power = site->arguments[1];
    if ((strcmp(name, "pow") != 0 && strcmp(name, "pown") != 0) || !LLVMIsConstant(power))
        return 0;
    unsigned greatest = site->signature->parameters[0].element == ELEMENT_HALF ? 4 : 8;
    bool is_real = signature_is_float(site->signature->parameters[1].element);
    for (unsigned i = 1; i <= greatest; i++) {
        LLVMTypeRef type = LLVMTypeOf(power);
        if (power == (is_real ? site_real(type, i) : site_integer(type, i)))
            return i;
    }
    return 0;
}

static LLVMValueRef build_power(const struct site *site, unsigned power)
{
    LLVMValueRef product = site->arguments[0];
    for (unsigned i = 1; i < power; i++)
        product = LLVMBuildFMul(site->builder, product, site->arguments[0], "");
    return product;
}

static LLVMValueRef build_spread(const struct site *site, const struct scalar_form *form)
{
    unsigned width = signature_width(site->signature);
    if (ir_element_count(site->result) != width)
        return NULL;
    unsigned count = site->signature->count;
    if (count > 0 && site->signature->parameters[count - 1].is_pointer)
        return build_with_second_result(site, form);
    if (small_power(site))
        return build_power(site, small_power(site));
    LLVMValueRef result = LLVMGetPoison(site->result);
    for (unsigned i = 0; i < width; i++)
        result = build_insert(site, result, i, build_component(site, form, i, NULL));
    return result;
}

bool spread_provides(const char *mangled_name)
{
    struct signature signature;
    struct scalar_form form;
    if (!signature_parse(mangled_name, &signature))
        return false;
    // A function's own form serves it, unless a relaxed form or a literal power may do better.
    bool is_scalar_maths = signature_width(&signature) == 1 && signature.count > 0 &&
                           signature_is_float(signature.parameters[0].element);
    return (is_scalar_maths || !pieces_find(mangled_name)) && find_form(signature, &form);
}

bool spread_calls(LLVMValueRef function, const char *mangled_name)
{
    struct signature signature;
    struct scalar_form precise;
    struct scalar_form relaxed;
    if (!signature_parse(mangled_name, &signature) || !find_form(signature, &precise))
        return false;
    bool has_relaxed = find_relaxed_form(&signature, &relaxed);
    for (LLVMValueRef call; (call = site_next_call(function));) {
        struct site site;
        site_open(&site, call, &signature);
        bool is_relaxed = has_relaxed && site_allows(&site, LLVMFastMathApproxFunc) &&
                          site_allows(&site, LLVMFastMathNoInfs);
        if (!site_close(&site, build_spread(&site, is_relaxed ? &relaxed : &precise)))
            return false;
    }
    return true;
}

void spread_calls_as(LLVMValueRef intrinsic, const char *scalar_name)
{
    struct signature signature;
    struct scalar_form form;
    if (!signature_parse(scalar_name, &signature) || !find_form(signature, &form))
        return;
    signature.parameters[0].width =
        ir_element_count(LLVMGetReturnType(LLVMGlobalGetValueType(intrinsic)));
    for (LLVMValueRef call; (call = site_next_call(intrinsic));) {
        struct site site;
        site_open(&site, call, &signature);
        site_close(&site, build_spread(&site, &form));
    }
}

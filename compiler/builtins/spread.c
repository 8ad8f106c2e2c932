// A scalar argument goes to every component's call. A pointer receives a second result, which the
// scalar form writes to private memory. A half function that has no form of its own is the float
// one, rounded. Under fast-math options, relaxed_NAME stands in for NAME where the library has it.
#include "compiler/builtins/spread.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/builtins/pieces.h"

#include <stdio.h>
#include <string.h>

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
    bool is_widened = form->widens_half && LLVMGetTypeKind(site_element(type)) == LLVMHalfTypeKind;
    return is_widened ? LLVMFloatTypeInContext(LLVMGetTypeContext(type)) : site_element(type);
}

static LLVMValueRef build_resized(const struct site *site, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : LLVMBuildFPCast(site->builder, value, type, "");
}

static LLVMValueRef build_insert(const struct site *site, LLVMValueRef whole, unsigned index,
                                 LLVMValueRef component)
{
    component = build_resized(site, component, site_element(LLVMTypeOf(whole)));
    if (site_width(LLVMTypeOf(whole)) == 1)
        return component;
    LLVMValueRef position = site_integer(LLVMInt32TypeInContext(site->context), index);
    return LLVMBuildInsertElement(site->builder, whole, component, position, "");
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
    return site_call_library(site, form->name, working_type(form, site->result), arguments,
                             site->signature->count);
}

static LLVMValueRef build_with_second_result(const struct site *site,
                                             const struct scalar_form *form)
{
    unsigned last = site->signature->count - 1;
    const struct signature_type *pointee = &site->signature->parameters[last];
    LLVMTypeRef type = site_vector(site_number_type(site, pointee->element), pointee->width);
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

static LLVMValueRef build_spread(const struct site *site, const struct scalar_form *form)
{
    unsigned width = signature_width(site->signature);
    if (site_width(site->result) != width || LLVMGetTypeKind(site->result) == LLVMVoidTypeKind)
        return NULL;
    if (site->signature->parameters[site->signature->count - 1].is_pointer)
        return build_with_second_result(site, form);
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
    // Functions such as dot() have a scalar form, but their vector forms are not made of it.
    bool is_own_form = pieces_find(mangled_name) != NULL;
    if (is_own_form && signature_width(&signature) > 1)
        return false;
    return is_own_form ? find_relaxed_form(&signature, &form) : find_form(signature, &form);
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
        site_width(LLVMGetReturnType(LLVMGlobalGetValueType(intrinsic)));
    for (LLVMValueRef call; (call = site_next_call(intrinsic));) {
        struct site site;
        site_open(&site, call, &signature);
        site_close(&site, build_spread(&site, &form));
    }
}

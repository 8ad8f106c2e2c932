// vload, vstore and asynchronous copies.
#include "compiler/builtins/expand/rules.h"
#include "compiler/builtins/primitives.h"

#include <stdio.h>

// In the aligned forms, a vector of three takes the room of four.
enum packing { PACKED, ALIGNED };

static unsigned padded_width(unsigned width)
{
    return width == 3 ? 4 : width;
}

static enum signature_element stored_element(const struct site *site)
{
    return site->signature->parameters[site->signature->count - 1].element;
}

// The last two arguments are an offset in vectors and a pointer.
static LLVMValueRef build_address(const struct site *site, enum packing packing, unsigned width)
{
    LLVMValueRef offset = site->arguments[site->signature->count - 2];
    LLVMValueRef pointer = site_named_pointer(site->arguments[site->signature->count - 1]);
    unsigned stride = packing == ALIGNED ? padded_width(width) : width;
    LLVMTypeRef step = LLVMArrayType2(site_number_type(site, stored_element(site)), stride);
    return LLVMBuildInBoundsGEP2(site->builder, step, pointer, &offset, 1, "");
}

static LLVMValueRef expand_load(const struct site *site, const struct rule *rule)
{
    unsigned width = ir_element_count(site->result);
    LLVMTypeRef type = ir_vector_type(site_number_type(site, stored_element(site)), width);
    LLVMValueRef value =
        LLVMBuildLoad2(site->builder, type, build_address(site, rule->detail, width), "");
    LLVMSetAlignment(value, signature_size(stored_element(site)));
    if (stored_element(site) != ELEMENT_HALF)
        return value;
    return LLVMBuildFPCast(site->builder, value, site->result, "");
}

static LLVMValueRef expand_store(const struct site *site, const struct rule *rule)
{
    LLVMValueRef value = site->arguments[0];
    unsigned width = site->signature->parameters[0].width;
    LLVMTypeRef type = ir_vector_type(site_number_type(site, stored_element(site)), width);
    if (stored_element(site) == ELEMENT_HALF && LLVMTypeOf(value) != type)
        value = rules_narrow_float(site, value, type);
    LLVMValueRef store =
        LLVMBuildStore(site->builder, value, build_address(site, rule->detail, width));
    LLVMSetAlignment(store, signature_size(stored_element(site)));
    return NULL;
}

// library/copy.cl has one function for each direction and element size.
static LLVMValueRef expand_copy(const struct site *site, const struct rule *rule)
{
    (void)rule;
    const struct signature_type *type = &site->signature->parameters[0];
    LLVMTypeRef size_type = LLVMInt64TypeInContext(site->context);
    bool is_strided = site->signature->count == 5;
    char name[SIGNATURE_MAX_NAME];
    (void)snprintf(name, sizeof name, "copy_to_%s_%u",
                   site_space(site->arguments[0]) == SPACE_LOCAL ? "local" : "global",
                   signature_size(type->element));
    LLVMValueRef arguments[] = {site->arguments[0], site->arguments[1], site->arguments[2],
                                site_integer(size_type, padded_width(type->width)),
                                is_strided ? site->arguments[3] : site_integer(size_type, 1)};
    LLVMValueRef event = site->arguments[site->signature->count - 1];
    event = site_call_primitive(site, PRIMITIVE_START_COPY, LLVMTypeOf(event), &event, 1);
    site_call_library(site, name, LLVMVoidTypeInContext(site->context), arguments, 5);
    return event;
}

// The CPU's own prefetchers do better than a hint from each work-item.
static LLVMValueRef expand_prefetch(const struct site *site, const struct rule *rule)
{
    (void)site;
    (void)rule;
    return NULL;
}

const struct rule rules_memory[] = {
    {"vload*", "ip", expand_load, .detail = PACKED},
    {"vload_half*", "ip", expand_load, .detail = PACKED},
    {"vloada_half*", "ip", expand_load, .detail = ALIGNED},
    {"vstore*", "nip", expand_store, .detail = PACKED},
    {"vstore_half*", "fip", expand_store, .detail = PACKED},
    {"vstorea_half*", "fip", expand_store, .detail = ALIGNED},
    {"async_work_group_copy", "ppi.", .expand = expand_copy},
    {"async_work_group_strided_copy", "ppii.", .expand = expand_copy},
    {"prefetch", "pi", .expand = expand_prefetch},
    {0},
};

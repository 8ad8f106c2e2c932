// The built-ins that are a few instructions for any type, by family.
#pragma once

#include "compiler/builtins/expand/site.h"

struct rule;

// Returns what replaces the call, or NULL for no result.
typedef LLVMValueRef rule_expander(const struct site *site, const struct rule *rule);

struct rule {
    // A final '*' stands for any suffixes out of a width, _sat, a rounding mode and _explicit.
    const char *name;
    // A letter for each parameter. Those after a '|' may be left out.
    //   f float    i integer    n either    (each a scalar or a vector)
    //   = the element type of the first parameter     p pointer to numbers     . anything
    const char *parameters;
    rule_expander *expand;
    int detail;            // for the expander
    const char *intrinsic; // for the expander
};

// Each ends with a rule without a name.
extern const struct rule rules_arithmetic[];
extern const struct rule rules_atomic[];
extern const struct rule rules_convert[];
extern const struct rule rules_item[];
extern const struct rule rules_memory[];
extern const struct rule rules_relational[];
extern const struct rule rules_sub_group[];

// Asks one of primitives.h's queries about the work-item.
LLVMValueRef rules_query(const struct site *site, int which);

// Narrows floating-point values in the rounding mode that ends the built-in's name.
LLVMValueRef rules_narrow_float(const struct site *site, LLVMValueRef value, LLVMTypeRef type);

// The enum primitive_race_note bits of the spaces that a barrier's or a fence's flags may name.
unsigned rules_named_spaces(LLVMValueRef flags);

// The fence of a barrier whose scope is wider than its group. Within that, a barrier needs none.
void rules_barrier_fence(const struct site *site, LLVMValueRef flags, LLVMValueRef scope);

// Expands one call to printf, which has no signature.
LLVMValueRef rules_printf(const struct site *site);

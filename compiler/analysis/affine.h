// Takes an integer or an address apart into an *affine form*: a constant plus a sum of terms.
//
//     &a[2 * (i + 1) + row * n]    is    a + 8 * i + 4 * n * row + 8
//
// Sums and products wrap alike however they are grouped, so the form of one type's arithmetic is
// always right. An extension is different: (long)(i + 1) is (long)i + 1 only if the sum does not
// wrap. The caller says how to treat that.
#pragma once

#include "compiler/ir/ir.h"

enum affine_wrapping {
    // An extension is a term. The form equals the value for any inputs, in idle lanes too.
    AFFINE_EXACT,
    // Looks into an extension where a poison flag rules wrapping out. The form equals the value for
    // the work-items that use it.
    AFFINE_BY_FLAGS,
    // Looks into every extension of 32 bits or more. The form equals the value in its low 32 bits,
    // which tells the distance between two accesses to one object of under 4 GiB.
    AFFINE_LOW_32,
};

struct affine_rules {
    enum affine_wrapping wrapping;
    // If set, a value for which this holds is a term, whatever it is made of.
    bool (*is_atom)(const void *context, LLVMValueRef value);
    const void *context;
    bool has_factors; // a product with an atom is taken apart too
};

// An atom that a term is multiplied by, or shifted left by.
struct affine_factor {
    LLVMValueRef value;
    bool shifts;
    const struct affine_factor *next;
};

// scale * factors * value. A value that is wider than the whole is truncated.
struct affine_term {
    LLVMValueRef value;
    int64_t scale;
    const struct affine_factor *factors;
    bool is_unsigned; // a narrower value is extended with zeros, and otherwise with its sign
};

enum { AFFINE_MAX_TERMS = 12 };

struct affine {
    int64_t constant;
    unsigned count;
    struct affine_term terms[AFFINE_MAX_TERMS];
};

// Returns false when there are too many terms.
bool affine_of(LLVMValueRef value, const struct affine_rules *rules, struct affine *form);
bool affine_low_32(LLVMValueRef value, struct affine *form);

// Whether two forms differ in their constants alone.
bool affine_same_terms(const struct affine *left, const struct affine *right);

// Builds a term as an integer of `type`, with `value` in the place of its own.
LLVMValueRef affine_build_term(const struct affine_term *term, LLVMValueRef value,
                               LLVMTypeRef type);

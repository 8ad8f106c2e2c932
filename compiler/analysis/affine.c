#include "compiler/analysis/affine.h"

#include "compiler/ir/build.h"

enum { MAX_DEPTH = 10 };

struct walk {
    const struct affine_rules *rules;
    struct affine *form;
};

// A value that is still to be taken apart, and what it is multiplied by.
struct pending {
    struct affine_term term;
    bool is_extended; // it is narrower than the whole, so it must not wrap
    unsigned depth;
};

static int64_t product(int64_t left, int64_t right)
{
    return (int64_t)((uint64_t)left * (uint64_t)right);
}

static int64_t sum(int64_t left, int64_t right)
{
    return (int64_t)((uint64_t)left + (uint64_t)right);
}

static bool are_alike(const struct affine_term *left, const struct affine_term *right)
{
    return left->value == right->value && left->factors == right->factors &&
           left->is_unsigned == right->is_unsigned;
}

static bool add_term(struct affine *form, struct affine_term term)
{
    for (unsigned i = 0; i < form->count; i++)
        if (are_alike(&form->terms[i], &term)) {
            form->terms[i].scale = sum(form->terms[i].scale, term.scale);
            return true;
        }
    if (form->count == AFFINE_MAX_TERMS)
        return false;
    form->terms[form->count++] = term;
    return true;
}

static bool is_atom(const struct walk *walk, LLVMValueRef value)
{
    return walk->rules->is_atom && walk->rules->is_atom(walk->rules->context, value);
}

static bool read_constant(LLVMValueRef value, bool is_unsigned, int64_t *number)
{
    if (!ir_constant(value, number))
        return false;
    if (is_unsigned)
        *number = (int64_t)LLVMConstIntGetZExtValue(value);
    return true;
}

static bool add(const struct walk *walk, struct pending pending);

static bool add_scaled(const struct walk *walk, struct pending pending, LLVMValueRef value,
                       int64_t scale)
{
    pending.term.value = value;
    pending.term.scale = product(pending.term.scale, scale);
    pending.depth++;
    return add(walk, pending);
}

static bool add_constant(const struct walk *walk, struct pending pending, int64_t constant)
{
    if (!pending.term.factors) {
        walk->form->constant = sum(walk->form->constant, product(constant, pending.term.scale));
        return true;
    }
    pending.term.value = build_i64(constant);
    return add_term(walk->form, pending.term);
}

static bool add_product(const struct walk *walk, struct pending pending)
{
    LLVMValueRef value = pending.term.value;
    bool shifts = ir_opcode(value) == LLVMShl;
    int64_t constant;
    if (read_constant(LLVMGetOperand(value, 1), pending.term.is_unsigned, &constant)) {
        if (shifts && (uint64_t)constant >= ir_bits(LLVMTypeOf(value)))
            return add_term(walk->form, pending.term);
        return add_scaled(walk, pending, LLVMGetOperand(value, 0),
                          shifts ? (int64_t)((uint64_t)1 << constant) : constant);
    }
    unsigned side = shifts || is_atom(walk, LLVMGetOperand(value, 1));
    if (!walk->rules->has_factors || pending.is_extended ||
        !is_atom(walk, LLVMGetOperand(value, side)))
        return add_term(walk->form, pending.term);
    struct affine_factor *factor = SCRATCH_NEW(struct affine_factor, 1);
    *factor = (struct affine_factor){LLVMGetOperand(value, side), shifts, pending.term.factors};
    pending.term.factors = factor;
    return add_scaled(walk, pending, LLVMGetOperand(value, !side), 1);
}

static bool add_cast(const struct walk *walk, struct pending pending)
{
    LLVMValueRef cast = pending.term.value, source = LLVMGetOperand(cast, 0);
    enum affine_wrapping wrapping = walk->rules->wrapping;
    bool can_cross;
    if (wrapping == AFFINE_LOW_32) {
        can_cross = ir_bits(LLVMTypeOf(source)) >= 32 && ir_bits(LLVMTypeOf(cast)) >= 32;
    } else if (ir_opcode(cast) == LLVMTrunc) {
        can_cross = !pending.is_extended;
    } else {
        can_cross = wrapping == AFFINE_BY_FLAGS && !pending.is_extended;
    }
    if (!can_cross)
        return add_term(walk->form, pending.term);
    if (wrapping == AFFINE_BY_FLAGS && ir_opcode(cast) != LLVMTrunc) {
        pending.is_extended = true;
        pending.term.is_unsigned = ir_opcode(cast) == LLVMZExt && !LLVMGetNNeg(cast);
    }
    return add_scaled(walk, pending, source, 1);
}

static bool add_address(const struct walk *walk, struct pending pending)
{
    struct ir_offsets offsets = ir_gep_offsets(pending.term.value);
    bool fits = !offsets.offset || add_constant(walk, pending, offsets.offset);
    for (unsigned i = 0; fits && i < offsets.count; i++) {
        struct pending index = pending;
        unsigned bits = ir_bits(LLVMTypeOf(offsets.terms[i].index));
        index.is_extended = bits < (walk->rules->wrapping == AFFINE_LOW_32 ? 32 : 64);
        fits = add_scaled(walk, index, offsets.terms[i].index, offsets.terms[i].scale);
    }
    return fits && add_scaled(walk, pending, LLVMGetOperand(pending.term.value, 0), 1);
}

static bool may_wrap(const struct walk *walk, const struct pending *pending)
{
    LLVMValueRef operation = pending->term.value;
    bool trusts_flags = walk->rules->wrapping == AFFINE_BY_FLAGS;
    if (ir_opcode(operation) == LLVMOr)
        return !trusts_flags || !LLVMGetIsDisjoint(operation);
    return pending->is_extended &&
           !(trusts_flags &&
             (pending->term.is_unsigned ? LLVMGetNUW(operation) : LLVMGetNSW(operation)));
}

static bool add(const struct walk *walk, struct pending pending)
{
    LLVMValueRef value = pending.term.value;
    int64_t constant;
    if (read_constant(value, pending.term.is_unsigned, &constant))
        return add_constant(walk, pending, constant);
    LLVMOpcode opcode = ir_opcode(value);
    if (!opcode || pending.depth == MAX_DEPTH || ir_is_vector(LLVMTypeOf(value)) ||
        ir_bits(LLVMTypeOf(value)) > 64 || is_atom(walk, value))
        return add_term(walk->form, pending.term);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
        if (may_wrap(walk, &pending))
            break;
        return add_scaled(walk, pending, LLVMGetOperand(value, 0), 1) &&
               add_scaled(walk, pending, LLVMGetOperand(value, 1), opcode == LLVMSub ? -1 : 1);
    case LLVMMul:
    case LLVMShl:
        if (may_wrap(walk, &pending))
            break;
        return add_product(walk, pending);
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc:
        return add_cast(walk, pending);
    case LLVMAddrSpaceCast:
        return add_scaled(walk, pending, LLVMGetOperand(value, 0), 1);
    case LLVMGetElementPtr:
        return add_address(walk, pending);
    default:
        break;
    }
    return add_term(walk->form, pending.term);
}

bool affine_of(LLVMValueRef value, const struct affine_rules *rules, struct affine *form)
{
    form->constant = form->count = 0;
    return add(&(struct walk){rules, form}, (struct pending){.term = {value, 1, NULL, false}});
}

bool affine_low_32(LLVMValueRef value, struct affine *form)
{
    return affine_of(value, &(struct affine_rules){.wrapping = AFFINE_LOW_32}, form);
}

bool affine_same_terms(const struct affine *left, const struct affine *right)
{
    unsigned matches = 0;
    for (unsigned i = 0; left->count == right->count && i < left->count; i++)
        for (unsigned j = 0; j < right->count; j++)
            matches += are_alike(&left->terms[i], &right->terms[j]) &&
                       left->terms[i].scale == right->terms[j].scale;
    return matches == left->count && matches == right->count;
}

LLVMValueRef affine_build_term(const struct affine_term *term, LLVMValueRef value, LLVMTypeRef type)
{
    // A shift may come from a wider type, and be too long for this one.
    value = build_resize(value, term->factors ? ir.i64 : type, !term->is_unsigned);
    for (const struct affine_factor *factor = term->factors; factor; factor = factor->next) {
        LLVMValueRef amount = build_resize(factor->value, ir.i64, true);
        value = build_binary(factor->shifts ? LLVMShl : LLVMMul, value, amount);
    }
    value = build_resize(value, type, true);
    return term->scale == 1 ? value : build_binary_constant(LLVMMul, value, term->scale);
}

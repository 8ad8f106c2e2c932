#include "compiler/analysis/lane_index.h"

// A larger factor is a hash, and stays in the term, whose range may then still be known.
enum { MAX_FACTOR = 4096 };

static bool differs(const struct shapes *shapes, LLVMValueRef value)
{
    return shapes_of(shapes, value)->stride[AXIS_LANE];
}

// A shared number has been computed already, so there is nothing to gain from its parts.
static bool is_atom(const void *context, LLVMValueRef value)
{
    const struct shapes *shapes = context;
    int64_t factor = 0;
    if (ir_is_pointer(LLVMTypeOf(value)))
        return false;
    switch (differs(shapes, value) ? ir_opcode(value) : 0) {
    case LLVMAdd:
        return differs(shapes, LLVMGetOperand(value, 0)) &&
               differs(shapes, LLVMGetOperand(value, 1));
    case LLVMMul:
        return !ir_constant(LLVMGetOperand(value, 1), &factor) || factor <= 0 ||
               factor >= MAX_FACTOR;
    case LLVMShl:
        return !ir_constant(LLVMGetOperand(value, 1), &factor) ||
               factor >= __builtin_ctz(MAX_FACTOR);
    default:
        return true;
    }
}

bool lane_index_of(const struct shapes *shapes, LLVMValueRef value, struct lane_index *index)
{
    struct affine *form = &index->shared;
    if (!affine_of(value, &(struct affine_rules){AFFINE_EXACT, is_atom, shapes, false}, form))
        return false;
    unsigned shared = 0;
    for (unsigned i = 0; i < form->count; i++) {
        struct affine_term term = form->terms[i];
        if (differs(shapes, term.value))
            index->varying = term;
        else
            form->terms[shared++] = term;
    }
    bool has_one = shared + 1 == form->count;
    form->count = shared;
    return has_one && ir_is_integer(LLVMTypeOf(index->varying.value)) && index->varying.scale > 0 &&
           index->varying.scale < INT32_MAX;
}

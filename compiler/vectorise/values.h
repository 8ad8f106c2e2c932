// The scalar and vector forms of values, and masks.
#pragma once

#include "compiler/analysis/affine.h"
#include "compiler/vectorise/emitter.h"

static inline const struct shape *emit_shape(const struct emitter *emitter, LLVMValueRef value)
{
    return shapes_of(emitter->shapes, value);
}

// The part in which a value of this shape is stored for `part`.
unsigned emit_home(const struct emitter *emitter, const struct shape *shape, unsigned part);
// How much a linear value is larger in `part` than in its home.
int64_t emit_part_offset(const struct emitter *emitter, const struct shape *shape, unsigned part);

#define EACH_PART(part, emitter, shape)                                                            \
    for (unsigned part = 0; part < (emitter)->parts; part++)                                       \
        if (emit_home(emitter, shape, part) == part)

LLVMTypeRef emit_wide_type(const struct emitter *emitter, LLVMTypeRef type, unsigned component);
unsigned emit_slot_count(const struct emitter *emitter, LLVMValueRef value); // for each part
// Where to put the value's scalar, or its vectors, for a part that is its own home.
LLVMValueRef *emit_slots(struct emitter *emitter, LLVMValueRef value, unsigned part);

// A value that is not varying, in one lane (an i32), or in the first when that is NULL.
LLVMValueRef emit_scalar(struct emitter *emitter, LLVMValueRef value, unsigned part,
                         LLVMValueRef lane);
LLVMValueRef emit_vector(struct emitter *emitter, LLVMValueRef value, unsigned part,
                         unsigned component);

// The terms of a form that a part's lanes share, without its constant, summed in an integer type.
// The result is a pointer if one of them is.
LLVMValueRef emit_shared_terms(struct emitter *emitter, const struct affine *form, LLVMTypeRef type,
                               unsigned part);

// The lanes that need a value of this shape from its home `part`. NULL means all.
LLVMValueRef emit_mask(const struct emitter *emitter, const struct shape *shape, unsigned part);
LLVMValueRef emit_all_lanes(const struct emitter *emitter);
LLVMValueRef emit_mask_bits(LLVMValueRef mask);
LLVMValueRef emit_mask_word(LLVMValueRef mask);  // those bits in an i32, or an i64 if they need one
LLVMValueRef emit_first_lane(LLVMValueRef mask); // an i32, which is past the end if no lane is on
LLVMValueRef emit_any(LLVMValueRef mask);
LLVMValueRef emit_any_part(const struct emitter *emitter, const LLVMValueRef *masks);
// For something done once in `part`: whether any lane needs it. NULL when one surely does.
LLVMValueRef emit_is_needed(const struct emitter *emitter, const struct shape *shape,
                            unsigned part);

void emit_note(const struct emitter *emitter, LLVMValueRef instruction, const char *what,
               const char *why);

// For values that whole_vectors.h keeps in one piece.
bool emit_is_whole(const struct emitter *emitter, LLVMValueRef value);
LLVMValueRef *emit_whole_slot(struct emitter *emitter, LLVMValueRef value, unsigned part);

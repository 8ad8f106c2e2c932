// What the files that build vector code share.
//
// A varying value is one vector for each component of its type. Any other value is kept as its
// first lane's scalar. Both are stored once for each part along the axes on which they are
// irregular, and are derived for the other parts.
#pragma once

#include "compiler/ir/build.h"
#include "compiler/vectorise/vectorise.h"

struct mask {
    LLVMValueRef *parts; // NULL when every lane is on
    bool has_first_lane; // in every part
    bool may_be_empty;   // in all parts at once
};

struct emitter {
    const struct shapes *shapes;
    unsigned lanes, parts;
    struct map values; // to an array, by part and then by component
    struct map wholes; // to an array by part, where a value was made flat
    struct map groups;
    struct list prefetched;
    LLVMValueRef prefetch_distance; // of the access under way
    struct list stream_fronts;

    struct mask mask;
    LLVMValueRef sink;     // memory for lanes that are off to access
    LLVMValueRef *results; // variables for the components that a callee returns
    FILE *report;
};

// values.c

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

// The lanes that need a value of this shape from its home `part`. NULL means all.
LLVMValueRef emit_mask(const struct emitter *emitter, const struct shape *shape, unsigned part);
LLVMValueRef emit_all_lanes(const struct emitter *emitter);
LLVMValueRef emit_mask_bits(LLVMValueRef mask);
LLVMValueRef emit_any(LLVMValueRef mask);
LLVMValueRef emit_any_part(const struct emitter *emitter, const LLVMValueRef *masks);
// For something done once in `part`: whether any lane needs it. NULL when one surely does.
LLVMValueRef emit_is_needed(const struct emitter *emitter, const struct shape *shape,
                            unsigned part);

void emit_note(const struct emitter *emitter, LLVMValueRef instruction, const char *what,
               const char *why);

// arithmetic.c

void emit_instruction(struct emitter *emitter, LLVMValueRef instruction);
// The same operation as a scalar instruction, on vectors.
LLVMValueRef emit_elementwise(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type);

// flat.c

bool emit_is_whole(const struct emitter *emitter, LLVMValueRef value);
LLVMTypeRef emit_whole_type(const struct emitter *emitter, LLVMTypeRef type);
LLVMValueRef *emit_whole_slot(struct emitter *emitter, LLVMValueRef value, unsigned part);
// Any value of a vector type, flat.
LLVMValueRef emit_whole(struct emitter *emitter, LLVMValueRef value, unsigned part);
// NULL when the instruction has no flat form.
LLVMValueRef emit_whole_instruction(struct emitter *emitter, LLVMValueRef instruction,
                                    unsigned part);
LLVMValueRef emit_repeat_lanes(LLVMValueRef vector, unsigned times);

// division.c

LLVMValueRef emit_division(struct emitter *emitter, LLVMValueRef instruction, unsigned part,
                           unsigned component);

// addresses.c

// Where a linear address would be in the first lane, were it as linear as in the lanes that are on.
LLVMValueRef emit_linear_address(struct emitter *emitter, LLVMValueRef address, unsigned part,
                                 LLVMValueRef mask);

// Each lane's address: base + index * scale, or `pointers` when it cannot be put that way.
struct addresses {
    LLVMValueRef base, index, pointers;
    unsigned scale;
};
struct addresses emit_addresses(struct emitter *emitter, LLVMValueRef address, unsigned part);
void emit_move_addresses(struct addresses *addresses, int64_t offset);
LLVMValueRef emit_pointers(const struct addresses *addresses, int64_t offset);
LLVMValueRef emit_lane_address(const struct addresses *addresses, unsigned lane);
// Whether the lanes that are on lie `stride` bytes apart, counted from the first lane.
LLVMValueRef emit_has_stride(const struct addresses *addresses, int64_t stride, LLVMValueRef mask);
// Where a lane or a part that is off can access a value of this type.
LLVMValueRef emit_sink(struct emitter *emitter, LLVMTypeRef pointer_type, LLVMTypeRef accessed);

// memory.c

void emit_access(struct emitter *emitter, LLVMValueRef instruction);

// read_ahead.c

// The accesses that are first to reach the memory of each stream.
struct list read_ahead_fronts(const struct emitter *emitter);

// lanes.c

void emit_lane_by_lane(struct emitter *emitter, LLVMValueRef instruction);

// atomics.c

void emit_combined_atomic(struct emitter *emitter, LLVMValueRef atomic);

// bounds.c

void emit_bounds_check(struct emitter *emitter, LLVMValueRef call);

// sub_groups.c

void emit_sub_group_primitive(struct emitter *emitter, LLVMValueRef call);

// calls.c

void emit_vector_call(struct emitter *emitter, LLVMValueRef call);

// control.c

struct emitter emit_start(const struct shapes *shapes);
void emit_body(struct emitter *emitter);

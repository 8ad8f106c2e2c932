// How each value and branch of a function differs among the work-items that run at once.
//
// Those work-items form a tile: `lanes` of them fill a vector, and a tile has several such *parts*,
// side by side (columns) and one below the other (rows). Parts give the CPU independent work, and
// share the values that they have in common.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/kernel/kernel.h"

enum axis { AXIS_LANE, AXIS_COLUMN, AXIS_ROW, AXIS_COUNT };

struct tile {
    unsigned extent[AXIS_COUNT];
    unsigned lane_dimension; // columns run along it too
    unsigned row_dimension;
};

static inline unsigned tile_parts(const struct tile *tile)
{
    return tile->extent[AXIS_COLUMN] * tile->extent[AXIS_ROW];
}

#define SHAPE_IRREGULAR INT64_MIN

struct shape {
    // The difference between neighbours along each axis. A value that is irregular across lanes is
    // *varying*, and one whose strides are all 0 is *uniform*. The rest are *linear*.
    int64_t stride[AXIS_COUNT];
    // The lane stride that a varying value probably has.
    int64_t likely;
    // Strides hold in this many low bits. A widened 32-bit index may have wrapped, which leaves 32.
    unsigned exact_bits;
    // It runs across groups, so a comparison with it seldom changes within a tile.
    bool is_far;
    // It can be computed before the region starts.
    bool is_early;
};

struct block_shape {
    bool is_divergent; // its branch
    bool is_join;      // lanes of one tile may arrive by different edges, or at different times
    // The last divergent branch that some lanes may pass without reaching this block.
    struct cfg_block *influence;
    // Where all the lanes of a divergent branch meet again, if they do.
    struct cfg_block *reconvergence;
};

// A shape that holds only where a check passes, which is made for the whole tile before it runs.
struct speculation {
    LLVMValueRef instruction;
    // The last two say that the value is far from where it would wrap, as that kind of number.
    enum {
        SPECULATE_COMPARISON,
        SPECULATE_FOLLOWS,
        SPECULATE_CONSTANT,
        SPECULATE_MODERATE_SIGNED,
        SPECULATE_MODERATE_UNSIGNED
    } kind;
    unsigned operand;   // the linear one
    bool spans_columns; // one check covers all columns
};

enum shape_scope {
    SHAPE_GROUP,     // lanes stand for all the work-items of a group
    SHAPE_TILE,      // some work-items may be missing
    SHAPE_FULL_TILE, // none is, and shapes may rest on speculation
    SHAPE_CALLEE,    // a function whose parameters all vary
};

struct shapes {
    const struct kernel *kernel;
    const struct cfg *cfg;
    struct tile tile;
    enum shape_scope scope;
    struct map changing_loads;
    struct map values;
    struct block_shape *blocks; // by index
    bool *divergent_loops;      // by index
    bool has_divergence;
    struct map indices; // the values that addresses and clamped loop bounds are made of
    struct list speculations;
};

extern const struct shape shape_uniform;

// Constants are uniform.
const struct shape *shapes_of(const struct shapes *shapes, LLVMValueRef value);

static inline bool shape_is_varying(const struct shape *shape)
{
    return shape->stride[AXIS_LANE] == SHAPE_IRREGULAR;
}

static inline bool shape_is_uniform(const struct shape *shape)
{
    return !shape->stride[AXIS_LANE] && !shape->stride[AXIS_COLUMN] && !shape->stride[AXIS_ROW];
}

static inline bool shape_is_exact(const struct shape *shape)
{
    return shape->exact_bits >= 64;
}

static inline int64_t shape_likely(const struct shape *shape)
{
    return shape_is_varying(shape) ? shape->likely : shape->stride[AXIS_LANE];
}

// Whether varying values of this type are kept whole, lane after lane, rather than by component.
static inline bool shapes_is_whole(const struct shapes *shapes, LLVMTypeRef type)
{
    return shapes->kernel->keeps_vectors && shapes->scope != SHAPE_CALLEE && ir_is_vector(type) &&
           !ir_is_pointer(LLVMGetElementType(type));
}

// Whether only some of the lanes that run its parent in the nesting tree may run this block.
static inline bool shapes_is_masked(const struct shapes *shapes, const struct cfg_block *block)
{
    const struct cfg_block *influence = shapes->blocks[block->index].influence;
    return influence && influence->index >= block->parent->index;
}

#include "compiler/analysis/shapes.h"

const struct shape shape_uniform = {.likely = SHAPE_IRREGULAR, .exact_bits = 64, .is_early = true};

const struct shape *shapes_of(const struct shapes *shapes, LLVMValueRef value)
{
    const struct shape *shape = map_get(&shapes->values, value);
    return shape ? shape : &shape_uniform;
}

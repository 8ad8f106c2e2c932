#include "compiler/analysis/transposed_accesses.h"

enum { MAX_COMPONENTS = 16 };

// An address that varies across lanes has no stride of its own along rows, but its terms may.
// Returns 0 for none.
static int32_t row_stride(const struct shapes *shapes, LLVMValueRef address)
{
    struct affine form;
    uint32_t total = 0;
    if (!affine_low_32(address, &form))
        return 0;
    for (unsigned i = 0; i < form.count; i++) {
        const struct shape *shape = shapes_of(shapes, form.terms[i].value);
        int64_t stride = shape->stride[AXIS_ROW];
        if (stride == SHAPE_IRREGULAR || (stride && shape->exact_bits < 32))
            return 0;
        total += (uint32_t)stride * (uint32_t)form.terms[i].scale;
    }
    return (int32_t)total;
}

struct transposed_access transposed_access_of(const struct shapes *shapes,
                                              const struct access_group *group)
{
    LLVMValueRef access = group->leader, address = ir_address(access);
    struct access_type type = access_packed(access_group_type(group));
    unsigned lanes = shapes->tile.extent[AXIS_LANE], rows = shapes->tile.extent[AXIS_ROW];
    bool has_every_lane = shapes->scope == SHAPE_FULL_TILE &&
                          !shapes->blocks[cfg_block_of(shapes->cfg, access)->index].influence;
    if (!has_every_lane || !kernel_may(shapes->kernel, WEFT_OPT_TRANSPOSED_ACCESSES) || lanes < 4 ||
        rows == 1 || rows * type.components > MAX_COMPONENTS || type.components > 2 ||
        group->iterations || shapes->kernel->keeps_vectors ||
        !kernel_assumes(shapes->kernel, WEFT_ASSUME_SMALL) || LLVMGetVolatile(access) ||
        ir_is_pointer(ir_access_type(access)) ||
        access_classify(type, lanes, shape_likely(shapes_of(shapes, address))).kind < ACCESS_GATHER)
        return (struct transposed_access){0};
    int64_t stride = row_stride(shapes, address);
    int64_t bytes = (int64_t)type.components * type.element_size;
    return (struct transposed_access){stride == bytes || stride == -bytes ? rows : 0, stride < 0};
}

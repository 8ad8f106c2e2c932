#include "icd/range.h"

#include "support/cpu.h"
#include "support/divide.h"

#define MERGED_GROUP_SIZE 64
#define GROUP_SIZE 256
#define GROUPS_FOR_EACH_WORKER 4

static cl_int read_global(const struct range *range, struct weft_launch *shape)
{
    if (range->work_dim < 1 || range->work_dim > 3)
        return icd_error(CL_INVALID_WORK_DIMENSION, "work_dim is %u", range->work_dim);
    shape->work_dim = range->work_dim;
    uint64_t items = 1;
    bool overflows = false;
    bool empty = false;
    for (cl_uint i = 0; i < 3; i++) {
        bool used = i < range->work_dim;
        uint64_t size = !used ? 1 : range->global_size ? range->global_size[i] : 0;
        uint64_t offset = used && range->global_offset ? range->global_offset[i] : 0;
        if (offset > SIZE_MAX - size)
            return icd_error(CL_INVALID_GLOBAL_OFFSET,
                             "the offset and the size in dimension %u overflow a size_t", i);
        overflows |= __builtin_mul_overflow(items, size, &items);
        empty |= size == 0;
        shape->global_size[i] = size;
        shape->global_offset[i] = offset;
    }
    if (overflows && !empty)
        return icd_error(CL_INVALID_GLOBAL_WORK_SIZE, "the range has over 2^64 work-items");
    return CL_SUCCESS;
}

static uint64_t smaller(uint64_t left, uint64_t right)
{
    return left < right ? left : right;
}

// The largest power of two that divides `size` and is at most `limit`.
static uint64_t binary_divisor(uint64_t size, uint64_t limit)
{
    uint64_t bits = size | UINT64_C(1) << (63 - __builtin_clzl(limit));
    return bits & -bits;
}

// A large divisor of `size` up to `limit`, which fills whole vectors if any does.
static uint64_t row_divisor(uint64_t size, uint64_t limit)
{
    static const uint64_t steps[] = {64, 16, 1};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        if (size % steps[i])
            continue;
        for (uint64_t divisor = limit - limit % steps[i]; divisor; divisor -= steps[i]) {
            if (size % divisor == 0)
                return divisor;
        }
    }
    return 1;
}

static void choose_local(const struct weft_kernel_info *kernel, uint32_t worker_count,
                         struct weft_launch *shape)
{
    const uint64_t *global = shape->global_size;
    uint64_t *local = shape->local_size;
    uint64_t items = global[0] * global[1] * global[2];
    local[0] = local[1] = local[2] = 1;
    if (!items)
        return;
    uint64_t limit = divide_down(items, worker_count) / GROUPS_FOR_EACH_WORKER;
    if (!kernel->uses_groups) {
        local[0] = binary_divisor(global[0], limit ? smaller(limit, MERGED_GROUP_SIZE) : 1);
        return;
    }
    limit = limit < MERGED_GROUP_SIZE ? MERGED_GROUP_SIZE : smaller(limit, GROUP_SIZE);
    local[0] = row_divisor(global[0], smaller(limit, global[0]));
    local[1] = binary_divisor(global[1], divide_down(limit, local[0]));
    local[2] = binary_divisor(global[2], divide_down(limit, local[0] * local[1]));
}

static cl_int read_local(const struct range *range, const uint32_t required[3],
                         struct weft_launch *shape)
{
    uint64_t items = 1;
    for (cl_uint i = 0; i < 3; i++) {
        uint64_t size = i >= range->work_dim ? 1
                        : range->local_size  ? range->local_size[i]
                                             : required[i];
        if (required[0] && size != required[i])
            return icd_error(CL_INVALID_WORK_GROUP_SIZE,
                             "the local size in dimension %u is %lu, and the kernel requires %u", i,
                             size, required[i]);
        if (size > WEFT_MAX_GROUP_SIZE)
            return icd_error(CL_INVALID_WORK_ITEM_SIZE, "local_work_size[%u] is %lu, above %d", i,
                             size, WEFT_MAX_GROUP_SIZE);
        items *= size;
        shape->local_size[i] = size;
    }
    if (items == 0 || items > WEFT_MAX_GROUP_SIZE)
        return icd_error(CL_INVALID_WORK_GROUP_SIZE, "a group has %lu work-items, not 1 to %d",
                         items, WEFT_MAX_GROUP_SIZE);
    return CL_SUCCESS;
}

static cl_int settle_sub_group_count(const struct weft_kernel_info *kernel, bool may_choose,
                                     uint64_t local[3])
{
    uint64_t size = weft_sub_group_size(kernel, cpu_get()->vector_bits),
             count = kernel->required_sub_group_count;
    if (may_choose) {
        local[0] = smaller(count * size, WEFT_MAX_GROUP_SIZE);
        local[1] = local[2] = 1;
    }
    uint64_t items = local[0] * local[1] * local[2];
    if (divide_up(items, size) == count)
        return CL_SUCCESS;
    return icd_error(CL_INVALID_WORK_GROUP_SIZE,
                     "a group has %lu work-items, and the kernel requires %lu sub-groups of %lu",
                     items, count, size);
}

cl_int range_resolve(const struct range *range, const struct weft_kernel_info *kernel,
                     uint32_t worker_count, struct weft_launch *shape)
{
    const uint32_t *required = kernel->required_local_size;
    cl_int code = read_global(range, shape);
    if (code == CL_SUCCESS && (range->local_size || required[0]))
        code = read_local(range, required, shape);
    else if (code == CL_SUCCESS)
        choose_local(kernel, worker_count, shape);
    if (code == CL_SUCCESS && kernel->required_sub_group_count)
        code =
            settle_sub_group_count(kernel, !range->local_size && !required[0], shape->local_size);
    for (unsigned i = 0; code == CL_SUCCESS && i < 3; i++) {
        uint64_t global = shape->global_size[i];
        uint64_t local = shape->local_size[i];
        shape->group_count[i] = divide_up(global, local);
        if (shape->group_count[i] * local != global && kernel->needs_uniform_groups)
            return icd_error(CL_INVALID_WORK_GROUP_SIZE,
                             "local size %lu does not divide global size %lu in dimension %u, as "
                             "it must unless the program is built for OpenCL C 2.0 or later",
                             local, global, i);
    }
    return code;
}

#include "compiler/kernel/check_report.h"

#include "compiler/ir/build.h"

#include <stddef.h>
#include <string.h>

void bounds_call_hook(size_t offset, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef hooks = LLVMGetNamedGlobal(ir.module, WEFT_HOOKS_SYMBOL);
    if (!hooks) {
        LLVMTypeRef type = LLVMArrayType2(ir.pointer, sizeof(struct weft_hooks) / sizeof(void *));
        hooks = LLVMAddGlobal(ir.module, type, WEFT_HOOKS_SYMBOL);
        LLVMSetInitializer(hooks, LLVMConstNull(type));
    }
    LLVMTypeRef types[count];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMValueRef hook =
        build_load(ir.pointer, build_advance_constant(hooks, (int64_t)offset), sizeof(void *));
    LLVMBuildCall2(ir.builder, LLVMFunctionType(ir.none, types, count, false), hook, arguments,
                   count, "");
}

// A table of `header_size` bytes, then the sites, then their files' names. Their distances are
// counted from `start`.
static LLVMValueRef build_sites(const void *header, size_t header_size, const struct list *sites,
                                int64_t start)
{
    size_t text = header_size + sites->count * sizeof(struct weft_site), size = text;
    LIST_EACH (const struct bounds_site *, site, *sites)
        size += site->file ? strlen(site->file) + 1 : 0;
    char *table = scratch_allocate(size, 1);
    memcpy(table, header, header_size);
    struct weft_site *entry = (struct weft_site *)(table + header_size);
    LIST_EACH (const struct bounds_site *, site, *sites) {
        *entry = (struct weft_site){.kind = site->kind,
                                    .line = site->line,
                                    .bytes = site->bytes,
                                    .distance = site->distance - start};
        if (site->file) {
            entry->file = (uint32_t)(table + text - (char *)entry);
            text = (size_t)(stpcpy(table + text, site->file) + 1 - table);
        }
        entry++;
    }
    return build_table("weft.sites", table, size);
}

LLVMValueRef bounds_describe_site(const struct bounds_site *site)
{
    struct list sites = {0};
    list_add(&sites, (void *)site);
    LLVMValueRef table = build_sites("", 0, &sites, 0);
    LLVMSetGlobalConstant(table, false);
    return table;
}

void bounds_build_report(const struct kernel *kernel, const struct bounds_check *check,
                         const struct bounds_values *values, const LLVMValueRef *parameters,
                         struct bounds_items items)
{
    struct weft_check header = {{items.lane_stride, items.column_stride, items.row_stride},
                                items.length,
                                items.lanes,
                                items.rows,
                                items.dimension,
                                items.row_dimension,
                                check->shift,
                                check->sites.count};
    enum { FIRST_ID = 5 };
    LLVMValueRef arguments[FIRST_ID + 3] = {
        build_sites(&header, sizeof header, &check->sites, bounds_span_of(check).start),
        values->object, values->index, values->size, values->bytes};
    for (unsigned d = 0; d < 3; d++)
        arguments[FIRST_ID + d] =
            parameters ? build_resize(kernel_global_id(kernel, parameters, d), ir.i64, false)
                       : build_i64((int64_t)WEFT_UNKNOWN_ITEM);
    bounds_call_hook(offsetof(struct weft_hooks, fail), arguments, FIRST_ID + 3);
    LLVMBuildUnreachable(ir.builder);
    build_enter(build_block("failed")); // for the caller to finish, though nothing reaches it
}

// Whether some work-item's resume point is not the first one's.
static LLVMValueRef build_any_differs(LLVMValueRef points, LLVMValueRef count)
{
    LLVMValueRef first = build_load(ir.i32, points, 4), differences = build_variable(ir.i32);
    build_write(differences, build_i32(0));
    struct build_loop loop = build_loop(build_i64(0));
    LLVMValueRef own = build_load(
        ir.i32, build_advance(points, build_binary_constant(LLVMMul, loop.counter, 4)), 4);
    build_write(differences,
                build_binary(LLVMOr, build_read(differences), build_binary(LLVMXor, own, first)));
    build_end_loop(loop, build_i64(1), count);
    return build_compare_constant(LLVMIntNE, build_read(differences), 0);
}

static void note_barrier(const struct kernel *kernel, const struct bounds_site *site,
                         const LLVMValueRef *parameters)
{
    LLVMValueRef arguments[4] = {bounds_describe_site(site)};
    for (unsigned d = 0; d < 3; d++)
        arguments[1 + d] = build_resize(kernel_global_id(kernel, parameters, d), ir.i64, false);
    bounds_call_hook(offsetof(struct weft_hooks, note_barrier), arguments, 4);
}

// Names the barrier if the work-item with this linear id waits at it.
static void report_waiting(const struct kernel *kernel, const struct region *barrier,
                           LLVMValueRef point, const LLVMValueRef *parameters)
{
    struct bounds_site site = {WEFT_VIOLATION_BARRIER, barrier->line, barrier->file, 0, 0};
    struct bounds_check check = {0};
    list_add(&check.sites, &site);
    LLVMValueRef zero = build_i64(0);
    struct build_choice choice =
        build_if(build_compare_constant(LLVMIntEQ, point, barrier->index), BUILD_EVEN);
    if (kernel->variant->checks)
        note_barrier(kernel, &site, parameters);
    else
        bounds_build_report(
            kernel, &check,
            &(struct bounds_values){zero, zero, LLVMConstNull(ir.pointer), zero, zero}, parameters,
            BOUNDS_ONE_ITEM);
    build_end_if(&choice);
}

void bounds_build_barrier_test(const struct kernel *kernel, const struct region *region,
                               const LLVMValueRef *parameters)
{
    bool is_wanted = kernel->variant->bounds == WEFT_BOUNDS_FAIL || kernel->variant->checks;
    if (!is_wanted || kernel->flow == FLOW_TOGETHER || !region->successors.count)
        return;
    LLVMValueRef count = build_i64(1), first_item[PARAMETER_FIRST_ARGUMENT];
    memcpy((void *)first_item, (const void *)parameters, sizeof first_item);
    for (unsigned d = 0; d < 3; d++) {
        first_item[PARAMETER_POSITION + d] = LLVMConstNull(kernel->index_type);
        count = build_binary(LLVMMul, count,
                             build_resize(parameters[PARAMETER_LOCAL_SIZE + d], ir.i64, false));
    }
    LLVMValueRef kept_count = build_resize(parameters[PARAMETER_KEPT_COUNT], ir.i64, false);
    LLVMValueRef points =
        build_advance(parameters[PARAMETER_KEPT],
                      build_binary_constant(LLVMMul, kept_count, (int64_t)kernel->resume_offset));
    struct build_choice choice = build_if(build_any_differs(points, count), BUILD_HARDLY);
    struct build_loop loop = build_loop(build_i64(0));
    LLVMValueRef point = build_load(
        ir.i32, build_advance(points, build_binary_constant(LLVMMul, loop.counter, 4)), 4);
    LIST_EACH (const struct region *, barrier, region->successors)
        report_waiting(kernel, barrier, point, first_item);
    build_end_loop(loop, build_i64(1), count);
    build_end_if(&choice);
}

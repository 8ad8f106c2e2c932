#include "backend/commands/hooks.h"

#include "backend/check/races.h"
#include "backend/check/unset.h"
#include "backend/commands/report.h"
#include "backend/system/sanitizers.h"

#include <string.h>
#include <sys/param.h>

static bool is_null_argument(const struct weft_object *object)
{
    const struct runner_job *job = runner_current_job();
    const struct hooks_context *context = job->context;
    if (!object || object->kind != WEFT_OBJECT_ARGUMENT)
        return false;
    const struct weft_argument_info *argument = &context->code->info->arguments[object->argument];
    const struct weft_buffer_argument *buffer =
        (const void *)((const char *)job->launch->arguments + argument->offset);
    return (argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT) &&
           !buffer->address;
}

static struct runner_violation describe(const struct weft_site *site,
                                        const struct weft_object *object, uint64_t size)
{
    return (struct runner_violation){
        .kind = site->kind,
        .line = site->line,
        .file = site->file ? (const char *)site + site->file : NULL,
        .object = object,
        .object_size = size,
        .is_null = is_null_argument(object),
    };
}

// ---- Failed checks

// One access of those that a check covers.
struct suspect {
    const struct weft_site *site;
    uint64_t column, row, offset, bytes;
    bool wraps; // its offset does not fit in 64 bits
};

// They are numbered by work-item, and then by site.
static struct suspect suspect_at(const struct weft_check *check, uint64_t number, uint64_t index,
                                 uint64_t bytes)
{
    uint64_t item = number / check->site_count;
    struct suspect suspect = {&check->sites[number % check->site_count],
                              .column = item % check->length, .row = item / check->length};
    index += suspect.column % check->lanes * (uint64_t)check->strides[0] +
             suspect.column / check->lanes * (uint64_t)check->strides[1] +
             suspect.row * (uint64_t)check->strides[2];
    uint64_t start = index << check->shift;
    suspect.offset = start + (uint64_t)suspect.site->distance;
    suspect.bytes = suspect.site->bytes ? suspect.site->bytes : bytes;
    suspect.wraps = (int64_t)start >> check->shift != (int64_t)index;
    return suspect;
}

static struct suspect first_outside(const struct weft_check *check, uint64_t index, uint64_t size,
                                    uint64_t bytes)
{
    uint64_t count = (uint64_t)check->length * check->rows * check->site_count;
    for (uint64_t number = 0; number < count; number++) {
        struct suspect suspect = suspect_at(check, number, index, bytes);
        if (suspect.wraps || suspect.bytes > size || suspect.offset > size - suspect.bytes)
            return suspect;
    }
    return suspect_at(check, 0, index, bytes); // a barrier
}

SANITIZERS_UNSEEN static void fail(const struct weft_check *check, const struct weft_object *object,
                                   uint64_t index, uint64_t size, uint64_t bytes, uint64_t x,
                                   uint64_t y, uint64_t z)
{
    runner_enter_driver();
    struct suspect suspect = first_outside(check, index, size, bytes);
    struct runner_violation violation = describe(suspect.site, object, size);
    violation.offset = (int64_t)suspect.offset;
    violation.access_size = suspect.bytes;
    violation.has_work_item = x != WEFT_UNKNOWN_ITEM;
    const uint64_t first[] = {x, y, z};
    for (uint32_t d = 0; violation.has_work_item && d < 3; d++)
        violation.work_item[d] = first[d] + (d == check->dimension ? suspect.column : 0) +
                                 (d == check->row_dimension ? suspect.row : 0);
    runner_fail(&violation);
}

// ---- Tracking

// Between runner_enter_driver() and runner_leave_driver().
static void refuse_failed_bytes(const struct tracker *tracker, const void *address, uint64_t bytes)
{
    struct failure *root = tracker_find(tracker, address, bytes);
    if (root)
        runner_fail_for_input(root);
}

SANITIZERS_UNSEEN static void track(const void *address, uint64_t bytes, uint32_t access)
{
    const struct hooks_context *context = runner_current_job()->context;
    if ((access & WEFT_ACCESS_READ) && tracker_has_failed(context->tracker, address, bytes)) {
        runner_enter_driver();
        refuse_failed_bytes(context->tracker, address, bytes);
        runner_leave_driver();
    }
    if (access & WEFT_ACCESS_WRITE)
        tracker_note_write(context->tracker, address, bytes);
}

// ---- Stray reads

// The bytes first <= i < end of a read.
struct part {
    uint64_t first, end;
};

static struct part part_inside(int64_t offset, uint64_t bytes, uint64_t size)
{
    if (size == UINT64_MAX) // nothing is known to be outside
        return (struct part){0, bytes};
    if (offset >= 0)
        return (struct part){0, (uint64_t)offset < size ? MIN(bytes, size - (uint64_t)offset) : 0};
    uint64_t before = -(uint64_t)offset;
    return before < bytes ? (struct part){before, before + MIN(bytes - before, size)}
                          : (struct part){0};
}

// `result` is the lane's first element, and its others follow `pitch` bytes apart.
static void read_part(char *result, uint64_t pitch, const char *address, struct part part,
                      uint64_t bytes, uint64_t element_size)
{
    for (uint64_t start = 0; start < bytes; start += element_size, result += pitch) {
        uint64_t first = MAX(start, part.first), end = MIN(start + element_size, part.end);
        if (first >= end) {
            memset(result, 0, element_size);
            continue;
        }
        // The result of a copy may overlap its source, so the zeros come last.
        memmove(result + (first - start), address + first, end - first);
        memset(result, 0, first - start);
        memset(result + (end - start), 0, start + element_size - end);
    }
}

// A read that has no byte inside its object.
static void note_stray(const struct runner_job *job, struct weft_site *site,
                       const struct weft_object *object, uint64_t size, int64_t offset,
                       uint64_t bytes)
{
    const struct code *code = ((const struct hooks_context *)job->context)->code;

    _Atomic uint32_t *mark = (_Atomic uint32_t *)&site->is_reported;
    bool has_no_buffer = !size && (is_null_argument(object) || object->kind == WEFT_OBJECT_UNKNOWN);
    if (!has_no_buffer && atomic_load_explicit(mark, memory_order_relaxed))
        return;
    struct runner_violation violation = describe(site, object, size);
    violation.offset = offset;
    violation.access_size = bytes;
    // That is no harmless step past an edge: all that the kernel computes would come from zeros.
    if (has_no_buffer)
        runner_fail(&violation);
    atomic_store_explicit(mark, 1, memory_order_relaxed);
    if (code_claim_stray_line(code, violation.file, violation.line))
        report_stray_read(code, &violation);
}

SANITIZERS_UNSEEN static void read_strays(struct weft_site *site, const struct weft_object *object,
                                          uint64_t size, const char *start, const int64_t *offsets,
                                          void *results, uint64_t bytes, uint64_t element_size,
                                          uint64_t lanes)
{
    runner_enter_driver();
    const struct runner_job *job = runner_current_job();
    const struct tracker *tracker = ((const struct hooks_context *)job->context)->tracker;
    for (uint64_t lane = 0; bytes && lane < lanes; lane++) {
        bool is_on = offsets[lane] != WEFT_IDLE_OFFSET;
        struct part part =
            start && is_on ? part_inside(offsets[lane], bytes, size) : (struct part){0};
        const char *address = part.first < part.end ? start + offsets[lane] : NULL;
        if (tracker && address)
            refuse_failed_bytes(tracker, address + part.first, part.end - part.first);
        read_part((char *)results + lane * element_size, lanes * element_size, address, part, bytes,
                  element_size);
        if (site && is_on && !address)
            note_stray(job, site, object, size, offsets[lane], bytes);
    }
    if (tracker) // the results of a copy may be in a buffer
        tracker_note_write(tracker, results, bytes * lanes);
    runner_leave_driver();
}

// ---- Findings

// Whether the caller is the first to get to a site. Hot code may come here for every work-item.
SANITIZERS_UNSEEN static bool claim(struct weft_site *site)
{
    _Atomic uint32_t *mark = (_Atomic uint32_t *)&site->is_reported;
    return !atomic_load_explicit(mark, memory_order_relaxed) &&
           !atomic_exchange_explicit(mark, 1, memory_order_relaxed);
}

SANITIZERS_UNSEEN static void find_stray(struct weft_site *site, const struct weft_object *object,
                                         uint64_t size, int64_t offset, uint64_t bytes, uint64_t x,
                                         uint64_t y, uint64_t z)
{
    if (!claim(site))
        return;
    runner_enter_driver();
    struct runner_violation violation = describe(site, object, size);
    violation.offset = offset;
    violation.access_size = bytes;
    violation.has_work_item = x != WEFT_UNKNOWN_ITEM;
    memcpy(violation.work_item, (uint64_t[]){x, y, z}, sizeof violation.work_item);
    report_stray_finding(launch_checks_here()->code, &violation);
    runner_leave_driver();
}

SANITIZERS_UNSEEN static void find_barrier(struct weft_site *site, uint64_t x, uint64_t y,
                                           uint64_t z)
{
    if (!claim(site))
        return;
    runner_enter_driver();
    struct runner_violation violation = describe(site, NULL, 0);
    memcpy(violation.work_item, (uint64_t[]){x, y, z}, sizeof violation.work_item);
    report_barrier_finding(launch_checks_here()->code, &violation);
    runner_leave_driver();
}

__attribute__((constructor)) static void initialise(void)
{
    static struct weft_hooks hooks;
    hooks = (struct weft_hooks){fail,         read_strays, track,      find_stray,
                                find_barrier, races_hooks, unset_hooks};
    code_set_hooks(&hooks);
}

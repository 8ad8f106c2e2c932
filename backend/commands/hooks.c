// What checked code calls: compiler/abi/checks.h. All of it runs on the kernel's stack.
#include "backend/commands/report.h"
#include "backend/system/sanitizers.h"

#include <string.h>
#include <sys/param.h>

static const struct code *running_code(const struct runner_job *job)
{
    return job->context;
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

// Programs of the same source share their loaded code, so the mark says whose report it was.
static void report_once(const struct code *code, struct weft_site *site,
                        const struct weft_object *object, uint64_t size, int64_t offset,
                        uint64_t bytes)
{
    _Atomic uint32_t *mark = (_Atomic uint32_t *)&site->is_reported;
    if (atomic_load_explicit(mark, memory_order_relaxed) == code->program_serial)
        return;
    atomic_store_explicit(mark, code->program_serial, memory_order_relaxed);
    struct runner_violation violation = describe(site, object, size);
    violation.offset = offset;
    violation.access_size = bytes;
    if (code_claim_stray_line(code, violation.file, violation.line))
        report_stray_read(code, &violation);
}

SANITIZERS_UNSEEN static void read_strays(struct weft_site *site, const struct weft_object *object,
                                          uint64_t size, const char *const *addresses,
                                          const int64_t *offsets, void *results, uint64_t bytes,
                                          uint64_t element_size, uint32_t mask, uint32_t lanes)
{
    const struct runner_job *job = runner_enter_driver();
    for (; mask && bytes; mask &= mask - 1) {
        unsigned lane = (unsigned)__builtin_ctz(mask);
        struct part part = addresses ? part_inside(offsets[lane], bytes, size) : (struct part){0};
        read_part((char *)results + lane * element_size, lanes * element_size,
                  addresses ? addresses[lane] : NULL, part, bytes, element_size);
        if (site && part.first >= part.end)
            report_once(running_code(job), site, object, size, offsets[lane], bytes);
    }
    runner_leave_driver();
}

__attribute__((constructor)) static void initialise(void)
{
    static const struct weft_hooks hooks = {fail, read_strays, NULL};
    code_set_hooks(&hooks);
}

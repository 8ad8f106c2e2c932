#include "backend/commands/reach.h"

#include "memory/ranges.h"

#include <stdlib.h>
#include <sys/param.h>

// NULL unless the use is of a global or constant pointer.
static const struct weft_buffer_argument *
pointer_of(const struct command_use *use, const struct code *code, const struct weft_launch *launch)
{
    if (!use->argument_number)
        return NULL;
    const struct weft_argument_info *argument = &code->info->arguments[use->argument_number - 1];
    if (argument->kind == WEFT_ARGUMENT_IMAGE)
        return NULL;
    return (const void *)((const char *)launch->arguments + argument->offset);
}

// The bytes of a linear span that are in `range`, which counts from `pointer`.
static struct span clip(const struct span *span, const char *pointer, struct weft_byte_range range)
{
    int64_t start = span->address - pointer;
    int64_t first = MAX(range.first, start), end = MIN(range.end, start + (int64_t)span->size[0]);
    return first < end ? span_linear(pointer + first, (size_t)(end - first))
                       : span_linear(span->address, 0);
}

static const char *end_of(const struct span *span)
{
    return span_row(span, span_row_count(span) - 1) + span->size[0];
}

static bool has_failed_bytes(const struct command_use *use, const struct span *span)
{
    struct failure *root = span->size[0] ? ranges_find(use->allocation, span) : NULL;
    failure_release(root);
    return root;
}

// Widens `hull`, which is linear, to hold `span` if that has failed bytes.
static void add_if_failed(const struct command_use *use, struct span span, struct span *hull)
{
    if (!has_failed_bytes(use, &span))
        return;
    const char *first = hull->size[0] ? MIN(hull->address, span.address) : span.address;
    const char *end = hull->size[0] ? MAX(end_of(hull), end_of(&span)) : end_of(&span);
    *hull = span_linear(first, (size_t)(end - first));
}

// A linear span with all the failed bytes of the use that the launch may reach.
static struct span failed_reach(const struct command_use *use, const struct code *code,
                                const struct weft_launch *launch,
                                const struct weft_footprint *footprints)
{
    struct span hull = {0};
    const struct weft_buffer_argument *pointer = pointer_of(use, code, launch);
    if (pointer && footprints) {
        const struct weft_footprint *footprint = &footprints[use->argument_number - 1];
        add_if_failed(use, clip(&use->span, pointer->address, footprint->read), &hull);
        add_if_failed(use, clip(&use->span, pointer->address, footprint->written), &hull);
    } else if (use->access || code->info->uses_stored_pointers) {
        add_if_failed(use, use->span, &hull);
    }
    return hull;
}

bool reach_track_failed_bytes(const struct command *command, const struct code *code,
                              const struct weft_launch *launch, struct tracker **tracker)
{
    struct weft_footprint *footprints = code_footprints(code, launch);
    bool has_memory = true;
    *tracker = NULL;
    for (uint32_t i = 0; has_memory && i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (!use->argument_number || !ranges_any(use->allocation))
            continue;
        struct span hull = failed_reach(use, code, launch, footprints);
        if (!hull.size[0])
            continue;
        if (!*tracker)
            *tracker = tracker_create(command->use_count);
        has_memory =
            *tracker && tracker_add(*tracker, use->allocation, hull.address, end_of(&hull));
    }
    free(footprints);
    return has_memory;
}

void reach_narrow_outputs(struct command *command, const struct code *code,
                          const struct weft_launch *launch)
{
    struct weft_footprint *footprints = NULL;
    for (uint32_t i = 0; i < command->use_count; i++) {
        struct command_use *use = &command->uses[i];
        const struct weft_buffer_argument *pointer = pointer_of(use, code, launch);
        if (!pointer || pointer->address == use->span.address)
            continue;
        footprints = footprints ? footprints : code_footprints(code, launch);
        if (!footprints)
            return;
        struct weft_byte_range written = footprints[use->argument_number - 1].written;
        int64_t first = written.first < written.end ? MIN(written.first, 0) : 0;
        use->span = clip(&use->span, pointer->address, (struct weft_byte_range){first, INT64_MAX});
    }
    free(footprints);
}

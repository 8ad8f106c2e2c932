// A unit is a stretch of about UNIT_SIZE bytes: a part of a long row, or several short rows.
#include "backend/commands/copy.h"

#include "backend/system/machine.h"
#include "backend/system/streaming_copy.h"

#include <stdlib.h>
#include <string.h>

#define UNIT_SIZE ((size_t)32 << 10)
#define SLICE_SIZE ((size_t)1 << 10) // of its sweep
#define BYTES_PER_NANOSECOND 16
#define ROW_COST 4
#define LEAST_STREAMED ((size_t)1 << 20)
#define FILL_BLOCK_SIZE 4096 // stays in the first-level cache

struct copy {
    struct span target;
    struct span source;
    size_t row_units; // 0 when a unit has several rows
    size_t unit_size; // in bytes if a row has several units, else in rows
    bool streams;     // the target is larger than the caches
    size_t pattern_size;
    unsigned char pattern[];
};

static void fill_bytes(const struct copy *copy, char *target, size_t size)
{
    size_t pattern_size = copy->pattern_size;
    if (pattern_size == 1 && !copy->streams) {
        memset(target, copy->pattern[0], size);
        return;
    }
    memcpy(target, copy->pattern, pattern_size);
    size_t block = pattern_size;
    for (size_t done = pattern_size; done < size;) {
        size_t step = block < size - done ? block : size - done;
        if (copy->streams && done > FILL_BLOCK_SIZE)
            streaming_copy(target + done, target, step);
        else
            memcpy(target + done, target, step);
        done += step;
        if (done <= FILL_BLOCK_SIZE)
            block = done;
    }
}

static void copy_bytes(const struct copy *copy, size_t row, size_t offset, size_t size)
{
    char *target = span_row(&copy->target, row) + offset;
    if (copy->pattern_size) {
        fill_bytes(copy, target, size);
        return;
    }
    // A buffer that uses the host's memory may be read into that very memory.
    const char *source = span_row(&copy->source, row) + offset;
    if (copy->streams && (source + size <= target || target + size <= source))
        streaming_copy(target, source, size);
    else if (source != target)
        memmove(target, source, size);
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static void run(struct command *command, uint64_t first, uint64_t end)
{
    const struct copy *copy = command->payload;
    size_t row_size = copy->target.size[0];
    if (!copy->row_units) {
        size_t end_row = smaller(end * copy->unit_size, span_row_count(&copy->target));
        for (size_t row = first * copy->unit_size; row < end_row; row++)
            copy_bytes(copy, row, 0, row_size);
        return;
    }
    while (first < end) {
        size_t column = first % copy->row_units;
        size_t units = smaller(end - first, copy->row_units - column);
        size_t offset = column * copy->unit_size;
        copy_bytes(copy, first / copy->row_units, offset,
                   smaller(units * copy->unit_size, row_size - offset));
        first += units;
    }
}

static void start(struct command *command)
{
    struct copy *copy = command->payload;
    copy->streams &= !command->keeps_output_cached;
}

static void run_slices(struct command *command, uint64_t first, uint64_t end)
{
    const struct copy *copy = command->payload;
    size_t offset = first * SLICE_SIZE;
    copy_bytes(copy, 0, offset, smaller(end * SLICE_SIZE, copy->target.size[0]) - offset);
}

static const struct command_type copy_type = {
    .name = "copy", .start = start, .run = run, .run_slices = run_slices};

static bool is_packed(const struct span *span)
{
    return (span->size[1] == 1 || span->row_pitch == span->size[0]) &&
           (span->size[2] == 1 || span->slice_pitch == span->size[0] * span->size[1]);
}

static struct span as_one_row(const struct span *span)
{
    return span_linear(span->address, span->size[0] * span_row_count(span));
}

static void cut_into_units(struct command *command)
{
    struct copy *copy = command->payload;
    size_t row_size = copy->target.size[0];
    size_t rows = span_row_count(&copy->target);
    copy->streams = row_size > UNIT_SIZE && rows * row_size >= LEAST_STREAMED &&
                    machine_cache_is_below(rows * row_size + 1);
    command->cost = rows * (row_size / BYTES_PER_NANOSECOND + ROW_COST);
    if (!row_size || !rows) {
        command->units = 0;
    } else if (row_size > UNIT_SIZE) {
        copy->unit_size = UNIT_SIZE - UNIT_SIZE % (copy->pattern_size ?: 1);
        copy->row_units = (row_size - 1) / copy->unit_size + 1;
        command->units = rows * copy->row_units;
    } else {
        copy->unit_size = UNIT_SIZE / row_size;
        copy->row_units = 0;
        command->units = (rows - 1) / copy->unit_size + 1;
    }
}

// Reads and writes stay out of chains, since the host may be waiting to go on with its memory.
static void add_sweep(struct command *command)
{
    const struct copy *copy = command->payload;
    size_t size = copy->target.size[0];
    if (!copy->row_units || span_row_count(&copy->target) > 1 ||
        SLICE_SIZE % (copy->pattern_size ?: 1) || !sweep_suits_bytes(size * command->use_count))
        return;
    for (uint32_t i = 0; i < command->use_count; i++)
        if (!command->uses[i].allocation)
            return;
    struct sweep *sweep = sweep_create((size - 1) / SLICE_SIZE + 1, command->use_count);
    for (uint32_t i = 0; sweep && i < command->use_count; i++) {
        int64_t first = (intptr_t)command->uses[i].span.address, step = SLICE_SIZE;
        sweep_add(sweep,
                  (struct sweep_access){first, first + step, step, first, first + (int64_t)size,
                                        command->uses[i].access & WEFT_ACCESS_WRITE});
    }
    if (sweep && sweep->moving_bytes)
        command->sweep = sweep;
    else
        free(sweep);
}

struct command *copy_create(const char *name, struct command_use target, struct command_use source)
{
    struct command *command = command_create(&copy_type, 2, sizeof(struct copy));
    if (!command)
        return NULL;
    if (is_packed(&target.span) && is_packed(&source.span)) {
        target.span = as_one_row(&target.span);
        source.span = as_one_row(&source.span);
    }
    target.access = WEFT_ACCESS_WRITE;
    source.access = WEFT_ACCESS_READ;
    command_add_use(command, &target);
    command_add_use(command, &source);
    command->name = name;
    *(struct copy *)command->payload = (struct copy){.target = target.span, .source = source.span};
    cut_into_units(command);
    add_sweep(command);
    return command;
}

struct command *copy_create_fill(struct command_use target, const void *pattern,
                                 size_t pattern_size)
{
    struct command *command = command_create(&copy_type, 1, sizeof(struct copy) + pattern_size);
    if (!command)
        return NULL;
    if (is_packed(&target.span))
        target.span = as_one_row(&target.span);
    target.access = WEFT_ACCESS_WRITE;
    command_add_use(command, &target);
    command->name = "fill";
    struct copy *copy = command->payload;
    *copy = (struct copy){.target = target.span, .pattern_size = pattern_size};
    memcpy(copy->pattern, pattern, pattern_size);
    if (!memcmp(copy->pattern, copy->pattern + 1, pattern_size - 1))
        copy->pattern_size = 1;
    cut_into_units(command);
    add_sweep(command);
    return command;
}

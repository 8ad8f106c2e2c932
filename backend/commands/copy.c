// A unit is a stretch of about UNIT_SIZE bytes: a part of a long row, or several short rows.
#include "backend/commands/copy.h"

#include <string.h>

#define UNIT_SIZE ((size_t)32 << 10)
#define BYTES_PER_NANOSECOND 16
#define ROW_COST 4
#define FILL_BLOCK_SIZE 4096 // stays in the first-level cache

struct transfer {
    struct span target;
    struct span source;
    size_t row_units; // 0 when a unit has several rows
    size_t unit_size; // in bytes if a row has several units, else in rows
    size_t pattern_size;
    unsigned char pattern[];
};

static void fill_bytes(const struct transfer *transfer, char *target, size_t size)
{
    size_t pattern_size = transfer->pattern_size;
    if (pattern_size == 1) {
        memset(target, transfer->pattern[0], size);
        return;
    }
    memcpy(target, transfer->pattern, pattern_size);
    size_t block = pattern_size;
    for (size_t done = pattern_size; done < size;) {
        size_t step = block < size - done ? block : size - done;
        memcpy(target + done, target, step);
        done += step;
        if (done <= FILL_BLOCK_SIZE)
            block = done;
    }
}

static void transfer_bytes(const struct transfer *transfer, size_t row, size_t offset, size_t size)
{
    char *target = span_row(&transfer->target, row) + offset;
    if (transfer->pattern_size) {
        fill_bytes(transfer, target, size);
        return;
    }
    // A buffer that uses the host's memory may be read into that very memory.
    const char *source = span_row(&transfer->source, row) + offset;
    if (source != target)
        memmove(target, source, size);
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static void run(struct command *command, uint64_t first, uint64_t end)
{
    const struct transfer *transfer = command->payload;
    size_t row_size = transfer->target.size[0];
    if (!transfer->row_units) {
        size_t end_row = smaller(end * transfer->unit_size, span_row_count(&transfer->target));
        for (size_t row = first * transfer->unit_size; row < end_row; row++)
            transfer_bytes(transfer, row, 0, row_size);
        return;
    }
    while (first < end) {
        size_t column = first % transfer->row_units;
        size_t units = smaller(end - first, transfer->row_units - column);
        size_t offset = column * transfer->unit_size;
        transfer_bytes(transfer, first / transfer->row_units, offset,
                       smaller(units * transfer->unit_size, row_size - offset));
        first += units;
    }
}

static const struct command_type transfer_type = {.name = "copy", .run = run};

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
    struct transfer *transfer = command->payload;
    size_t row_size = transfer->target.size[0];
    size_t rows = span_row_count(&transfer->target);
    command->cost = rows * (row_size / BYTES_PER_NANOSECOND + ROW_COST);
    if (!row_size || !rows) {
        command->units = 0;
    } else if (row_size > UNIT_SIZE) {
        transfer->unit_size = UNIT_SIZE - UNIT_SIZE % (transfer->pattern_size ?: 1);
        transfer->row_units = (row_size - 1) / transfer->unit_size + 1;
        command->units = rows * transfer->row_units;
    } else {
        transfer->unit_size = UNIT_SIZE / row_size;
        transfer->row_units = 0;
        command->units = (rows - 1) / transfer->unit_size + 1;
    }
}

struct command *transfer_copy(const char *name, struct command_use target,
                              struct command_use source)
{
    struct command *command = command_create(&transfer_type, 2, sizeof(struct transfer));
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
    *(struct transfer *)command->payload =
        (struct transfer){.target = target.span, .source = source.span};
    cut_into_units(command);
    return command;
}

struct command *transfer_fill(struct command_use target, const void *pattern, size_t pattern_size)
{
    struct command *command =
        command_create(&transfer_type, 1, sizeof(struct transfer) + pattern_size);
    if (!command)
        return NULL;
    if (is_packed(&target.span))
        target.span = as_one_row(&target.span);
    target.access = WEFT_ACCESS_WRITE;
    command_add_use(command, &target);
    command->name = "fill";
    struct transfer *transfer = command->payload;
    *transfer = (struct transfer){.target = target.span, .pattern_size = pattern_size};
    memcpy(transfer->pattern, pattern, pattern_size);
    if (!memcmp(transfer->pattern, transfer->pattern + 1, pattern_size - 1))
        transfer->pattern_size = 1;
    cut_into_units(command);
    return command;
}

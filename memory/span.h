// The bytes of a box in memory: slices of rows, in rising order and without overlap.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct span {
    char *address;
    size_t size[3]; // bytes in a row, rows in a slice, slices
    size_t row_pitch;
    size_t slice_pitch;
};

static inline struct span span_linear(const void *address, size_t size)
{
    return (struct span){(char *)address, {size, 1, 1}, size, size};
}

static inline size_t span_row_count(const struct span *span)
{
    return span->size[1] * span->size[2];
}

// Rows are numbered through all slices.
static inline char *span_row(const struct span *span, size_t row)
{
    return span->address + row / span->size[1] * span->slice_pitch +
           row % span->size[1] * span->row_pitch;
}

// Whether any byte is in both.
bool span_overlaps(const struct span *left, const struct span *right);

// The same bytes, with evenly spaced rows that touch made into one. An empty span gets no rows.
struct span span_join_rows(const struct span *span);

// The start of the first row that ends above `address`, or NULL.
const char *span_next_row(const struct span *span, const char *address);

#include "memory/span.h"

bool span_overlaps(const struct span *left, const struct span *right)
{
    size_t left_rows = left->size[0] ? span_row_count(left) : 0;
    size_t right_rows = right->size[0] ? span_row_count(right) : 0;
    if (!left_rows || !right_rows ||
        span_row(left, left_rows - 1) + left->size[0] <= right->address ||
        span_row(right, right_rows - 1) + right->size[0] <= left->address)
        return false;
    for (size_t i = 0, j = 0; i < left_rows && j < right_rows;) {
        const char *left_row = span_row(left, i);
        const char *right_row = span_row(right, j);
        if (left_row + left->size[0] <= right_row)
            i++;
        else if (right_row + right->size[0] <= left_row)
            j++;
        else
            return true;
    }
    return false;
}

struct span span_join_rows(const struct span *span)
{
    if (!span->size[0] || !span_row_count(span))
        return (struct span){.address = span->address};
    if (span->size[1] > 1 && span->row_pitch != span->size[0])
        return *span;
    size_t slice = span->size[0] * span->size[1];
    if (span->size[2] == 1 || span->slice_pitch == slice)
        return span_linear(span->address, slice * span->size[2]);
    return (struct span){span->address, {slice, 1, span->size[2]}, slice, span->slice_pitch};
}

const char *span_next_row(const struct span *span, const char *address)
{
    size_t low = 0;
    for (size_t high = span_row_count(span); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (span_row(span, middle) + span->size[0] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < span_row_count(span) ? span_row(span, low) : NULL;
}

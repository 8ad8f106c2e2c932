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

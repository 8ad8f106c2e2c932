// What a stray access means, in plain C. A test marks each access that may stray:
//
//     within(row, 40);                     // the object, and its size in bytes
//     sum += *may_read(row + i, 1);        // a pointer, and how many elements are accessed
//     vstore4(quad, 0, may_write(row + i, 4));
//
// No barrier may stand between the first line and the others. For Weft the marks are empty.
#pragma once

#include "strays.h"

unsigned strays_seen;
static unsigned long object_start, object_size;

static void within(const void *start, unsigned long size)
{
    object_start = (unsigned long)start;
    object_size = size;
}

static int is_inside(const char *at)
{
    return (unsigned long)at - object_start < object_size;
}

// An access that strays goes to `zeros` instead, where a read finds the bytes that are inside.
static const void *redirect(const char *at, unsigned long size, unsigned kind, void *zeros)
{
    if (is_inside(at) && is_inside(at + size - 1))
        return at;
    strays_seen |= kind;
    for (unsigned long i = 0; kind == STRAY_READ && i < size; i++)
        if (is_inside(at + i))
            ((char *)zeros)[i] = at[i];
    return zeros;
}

#define REDIRECT(pointer, count, kind)                                                             \
    ((__typeof__(pointer))redirect((const char *)(pointer), (count) * sizeof *(pointer), kind,     \
                                   &(ulong16){0}))
#define may_read(pointer, count) REDIRECT(pointer, count, STRAY_READ)
#define may_write(pointer, count) REDIRECT(pointer, count, STRAY_WRITE)

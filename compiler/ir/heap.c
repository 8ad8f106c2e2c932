#include "compiler/ir/heap.h"

#include <stdio.h>
#include <stdlib.h>

void heap_exhausted(void)
{
    fputs("weftc: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
}

void *heap_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        heap_exhausted();
    return memory;
}

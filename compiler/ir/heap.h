// Memory for what outlasts scratch memory, such as the results of a build.
#pragma once

#include <stddef.h>

// Zeroed, for free(), and never NULL: weftc ends when memory does, which fails the one build.
void *heap_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

_Noreturn void heap_exhausted(void);

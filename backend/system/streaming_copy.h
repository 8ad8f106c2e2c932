// A copy whose target goes straight to memory, without first being read into the caches.
#pragma once

#include <stddef.h>

// Like memcpy. Other threads see the bytes as they would any other store.
void streaming_copy(char *target, const char *source, size_t size);

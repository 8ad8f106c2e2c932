#pragma once

#include <pthread.h>
#include <stdbool.h>

// Starts a thread with room for clang and LLVM, which recurse as deep as the source nests.
bool thread_start_deep(pthread_t *thread, void *(*body)(void *), void *argument);

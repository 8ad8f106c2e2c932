// The driver's own threads.
#pragma once

#include <stdbool.h>

// Safe to read in a signal handler, where the lazy model could call malloc.
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// Starts a detached thread that takes none of the host's signals, only those of its own faults.
bool thread_start(const char *name, void *(*function)(void *), void *argument);

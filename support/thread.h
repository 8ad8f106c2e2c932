// The driver's own threads.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

// Safe to read in a signal handler, where the lazy model could call malloc.
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

// Starts a detached thread that takes none of the host's signals, only those of its own faults.
bool thread_start(const char *name, void *(*function)(void *), void *argument);

// Like pthread_create(), but the thread begins with every signal blocked.
bool thread_create_blocked(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*function)(void *), void *argument);

// The operating system's number for the calling thread.
pid_t thread_id(void);

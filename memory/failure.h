// A failure is one root cause. All but its list of skipped commands is constant.
#pragma once

#include "support/counted.h"

#include <stdbool.h>

#define FAILURE_SKIPPED_KEPT 16
#define FAILURE_NAME_SIZE 128

// The values are those of CL_FAILURE_*_WEFT.
enum failure_kind {
    FAILURE_FAULT = 1,
    FAILURE_BOUNDS,
    FAILURE_BARRIER,
    FAILURE_TIMEOUT,
    FAILURE_NO_MEMORY,
    FAILURE_CODE_GENERATION,
    FAILURE_ABANDONED,
};

struct failure_site {
    uint32_t line;    // 0 when unknown
    int32_t argument; // -1 when unknown
    int64_t offset;   // from the start of that argument
    bool has_work_item;
    uint64_t work_item[3];
};

#define FAILURE_NO_SITE ((struct failure_site){.argument = -1})

struct failure_skipped {
    uint64_t count; // of all time: command N is at N % FAILURE_SKIPPED_KEPT while it is kept
    char names[FAILURE_SKIPPED_KEPT][FAILURE_NAME_SIZE];
};

struct failure {
    struct counted counted;
    uint64_t id;
    enum failure_kind kind;
    const char *command; // the kernel's name, or what kind of command it was
    const char *message;
    struct failure_site site;
    struct failure_skipped skipped; // guarded by the lock in failure.c
};

// Never fails: without memory, it returns a shared failure that says so.
struct failure *failure_create(enum failure_kind kind, const char *command,
                               struct failure_site site, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void failure_note_skipped(struct failure *failure, const char *command);

// Writes the names that are kept, oldest first and one to a line. Returns the count of all time.
#define FAILURE_SKIPPED_TEXT_SIZE (FAILURE_SKIPPED_KEPT * FAILURE_NAME_SIZE + 1)
uint64_t failure_list_skipped(struct failure *failure, char text[FAILURE_SKIPPED_TEXT_SIZE]);

// Both accept NULL.
static inline struct failure *failure_retain(struct failure *failure)
{
    if (failure)
        counted_retain(&failure->counted);
    return failure;
}

static inline void failure_release(struct failure *failure)
{
    if (failure)
        counted_release(&failure->counted);
}

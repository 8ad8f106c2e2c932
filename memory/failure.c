#include "memory/failure.h"

#include "support/lock.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct lock lock;

// Its own reference is never released.
static struct failure exhausted = {
    .counted = {.references = 1},
    .id = 1,
    .kind = FAILURE_NO_MEMORY,
    .command = "",
    .message = "a command failed, and there was no memory to describe it",
    .site = {.argument = -1},
};

static _Atomic uint64_t last_id = 1;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&lock);
}

static void destroy(struct counted *counted)
{
    struct failure *failure = CONTAINER_OF(counted, struct failure, counted);
    free((char *)failure->message);
    free(failure);
}

struct failure *failure_create(enum failure_kind kind, const char *command,
                               struct failure_site site, const char *format, ...)
{
    size_t name_size = strlen(command) + 1;
    struct failure *failure = malloc(sizeof *failure + name_size);
    if (!failure)
        return failure_retain(&exhausted);
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0) {
        free(failure);
        return failure_retain(&exhausted);
    }
    counted_init(&failure->counted, destroy);
    failure->id = atomic_fetch_add(&last_id, 1) + 1;
    failure->kind = kind;
    failure->command = memcpy(failure + 1, command, name_size);
    failure->message = message;
    failure->site = site;
    failure->skipped.count = 0;
    return failure;
}

void failure_note_skipped(struct failure *failure, const char *command)
{
    struct failure_skipped *skipped = &failure->skipped;
    lock_acquire(&lock);
    snprintf(skipped->names[skipped->count++ % FAILURE_SKIPPED_KEPT], FAILURE_NAME_SIZE, "%s",
             command);
    lock_release(&lock);
}

uint64_t failure_list_skipped(struct failure *failure, char text[FAILURE_SKIPPED_TEXT_SIZE])
{
    const struct failure_skipped *skipped = &failure->skipped;
    *text = '\0';
    lock_acquire(&lock);
    uint64_t count = skipped->count;
    for (uint64_t i = count > FAILURE_SKIPPED_KEPT ? count - FAILURE_SKIPPED_KEPT : 0; i < count;
         i++)
        text = stpcpy(stpcpy(text, skipped->names[i % FAILURE_SKIPPED_KEPT]), "\n");
    lock_release(&lock);
    return count;
}

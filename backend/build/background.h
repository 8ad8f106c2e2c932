// Threads for compiles that no caller waits for. They exist only while there is work.
#pragma once

#include "support/list.h"

#include <stdbool.h>

struct background_job {
    struct list link;
    void (*run)(struct background_job *job); // also frees it
};

// Returns false when no thread could start, and the job is still the caller's.
bool background_submit(struct background_job *job);

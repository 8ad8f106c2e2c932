// What all the watches of a kernel share: the table of their sites, and who is running, and when.
#pragma once

#include "compiler/passes/races/actions.h"

struct watcher {
    struct kernel *kernel;
    unsigned traits;
    struct list sites;
    struct map by_line;   // to a list of sites
    LLVMValueRef phase;   // a variable of the item function
    struct map reporters; // the other functions that have watches
};

// Counts the barriers. `traits` are those of all the actions that will be watched.
struct watcher watcher_start(struct kernel *kernel, unsigned traits);

// Fills in the operands of a watch that is built next, for what `instruction` does, all but its
// value. Without `bytes` they are the site's.
void watcher_describe(struct watcher *watcher, LLVMValueRef instruction, struct weft_race_site site,
                      LLVMValueRef address, LLVMValueRef bytes, LLVMValueRef *operands);

// Tells the other functions' watches their work-item, and exports the tables.
void watcher_finish(struct watcher *watcher);

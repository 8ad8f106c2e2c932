// Stands between this process and the C library, to refuse memory, mappings and threads on cue.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum refusal_kind { REFUSAL_BLOCK, REFUSAL_MAPPING, REFUSAL_THREAD, REFUSAL_KIND_COUNT };

struct refusal_plan {
    long first;   // counts the requests of every thread, from 1; 0 refuses none
    bool lasting; // all later requests are refused too
    bool threads_only;
};

void refusals_begin(struct refusal_plan plan);
// While paused, requests are granted and not counted.
void refusals_pause(bool paused);
// How many requests were refused since refusals_begin().
long refusals_made(enum refusal_kind kind);
bool refusals_any(void);

// From now on, remembers the blocks that the calling thread gets. Left out are the dynamic linker's
// and aligned ones, since their owners keep them for reuse.
void refusals_watch_this_thread(void);
// How many of those have not been freed.
long refusals_live_blocks(void);

// What releases and acquires order. A vector clock would need an entry for each work-item, so what
// one knows is a node in a graph of releases instead, which is searched only for a likely race.
#pragma once

#include "backend/check/races_state.h"

// A release, an acquire or a fence of one work-item.
void races_sync_watch(struct racer *racer, const struct weft_race_site *site, uint64_t item,
                      uintptr_t address);

// The rest are for a thread that has some `knowledge`.

void races_sync_begin_group(struct racer *racer);
// The work-items that meet at a barrier share what they know, whichever spaces it names.
void races_sync_barrier(struct racer *racer);
void races_sync_sub_group_barrier(struct racer *racer, uint64_t item);
// A work-item that goes on with plain accesses has more to release.
void races_sync_note_access(struct racer *racer);

// Whether the work-item of `now` has acquired the earlier access. It is taken to, where the search
// would be too long.
bool races_sync_holds(struct racer *racer, enum weft_race_space space, uint64_t earlier,
                      uint64_t now);

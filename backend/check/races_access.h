// Takes the access of a vector's lanes apart, into visits to blocks of shadow memory.
#pragma once

#include "backend/check/races_state.h"

// `items` stands in for the event's own.
void races_access_watch(struct racer *racer, const struct weft_race_event *event,
                        const struct weft_race_lanes *items);

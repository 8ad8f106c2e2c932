// The host fills a new buffer through a map on one thread, which would put all its pages on one
// NUMA node. So there the map has the workers touch them first, each the part that it will get.
#pragma once

#include "backend/queue/command.h"
#include "backend/system/machine.h"

// A map, with its use. Returns NULL when there is no memory.
struct command *first_touch_create_map(const struct command_use *use, struct worker_range workers);

#include "backend/commands/first_touch.h"

#include "memory/pages.h"
#include "support/divide.h"

#include <sys/param.h>
#include <unistd.h>

#define BYTES_PER_NANOSECOND 4 // at which the system clears new pages

// A unit is as long as a huge page. Another command may be writing the same bytes.
static void run(struct command *command, uint64_t first, uint64_t end)
{
    const struct span *span = &command->uses[0].span;
    size_t limit = MIN(end * PAGES_HUGE_SIZE, span->size[0]), page = (size_t)getpagesize();
    for (size_t offset = first * PAGES_HUGE_SIZE; offset < limit; offset += page)
        atomic_fetch_or_explicit((volatile _Atomic char *)span->address + offset, 0,
                                 memory_order_relaxed);
}

struct command *first_touch_create_map(const struct command_use *use, struct worker_range workers)
{
    static const struct command_type touch_type = {.name = "map", .run = run};
    bool touches = allocation_is_blank(use->allocation) && span_row_count(&use->span) == 1 &&
                   machine_nodes(workers);
    struct command *command =
        touches ? command_create(&touch_type, 1, 0) : command_create_empty("map", 1);
    if (!command)
        return NULL;
    command_add_use(command, use);
    if (touches) {
        command->units = divide_up(use->span.size[0], PAGES_HUGE_SIZE);
        command->cost = use->span.size[0] / BYTES_PER_NANOSECOND;
    }
    return command;
}

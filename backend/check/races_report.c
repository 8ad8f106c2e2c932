#include "backend/check/races_report.h"

#include "backend/check/findings.h"
#include "backend/queue/runner.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { NAME_SIZE = 256, ACTION_SIZE = 64 };

static uint64_t pair_of(const struct races *races, uint64_t one, uint64_t other)
{
    uint64_t sites[] = {(one & races->site_mask) >> races->item_bits,
                        (other & races->site_mask) >> races->item_bits};
    return MIN(sites[0], sites[1]) << 32 | MAX(sites[0], sites[1]);
}

static unsigned place_of(uint64_t pair)
{
    return (unsigned)((pair >> 32) * 31 + pair) % RACES_REPORTED_COUNT;
}

bool races_report_is_made(const struct races *races, uint64_t one, uint64_t other)
{
    uint64_t pair = pair_of(races, one, other);
    return atomic_load_explicit(&races->reported[place_of(pair)], memory_order_relaxed) == pair;
}

static void note_report(struct races *races, uint64_t one, uint64_t other)
{
    uint64_t pair = pair_of(races, one, other);
    atomic_store_explicit(&races->reported[place_of(pair)], pair, memory_order_relaxed);
}

// ---- Who

static void find_global_id(const struct races *races, uint64_t stamp, uint64_t id[3])
{
    const struct weft_launch *launch = races->launch;
    uint64_t outer = races_item_of(races, stamp) >> races->local_bits;
    uint64_t local = races_local_id_of(races, stamp);
    bool has_groups = races->traits & WEFT_RACE_GROUPS;
    for (unsigned d = 0; d < 3; d++) {
        uint64_t count = has_groups ? launch->group_count[d] : launch->global_size[d];
        uint64_t size = has_groups ? launch->local_size[d] : 1, origin = outer % count * size;
        size = MIN(size, launch->global_size[d] - origin);
        id[d] = launch->global_offset[d] + origin + local % size;
        outer /= count;
        local /= size;
    }
}

static struct finding_place describe_place(const struct races *races, uint64_t stamp,
                                           char action[ACTION_SIZE])
{
    const struct weft_race_site *site = races_site_of(races, stamp);
    const char *verb = site->action & WEFT_RACE_WRITE ? "write" : "read";
    bool copies = site->traits & WEFT_RACE_COPIES;
    if (site->action == WEFT_RACE_START_COPY)
        snprintf(action, ACTION_SIZE, "asynchronous copy");
    else if (copies || !site->bytes)
        snprintf(action, ACTION_SIZE, "%s%s", verb, copies ? " of an asynchronous copy" : "");
    else
        snprintf(action, ACTION_SIZE, "%s%s of %u byte%s",
                 site->action & WEFT_RACE_ATOMIC ? "atomic " : "", verb, site->bytes,
                 site->bytes > 1 ? "s" : "");
    struct finding_place place = {
        action, races->code, site->file ? (const char *)races->code->race_sites + site->file : NULL,
        site->line, .has_work_item = true};
    find_global_id(races, stamp, place.work_item);
    return place;
}

// ---- Where

// Clang puts the function's name before that of a static or local variable.
static bool find_variable(const struct weft_race_variables *table, uint64_t offset,
                          const char *kind, char name[NAME_SIZE], int64_t *within)
{
    for (uint64_t i = 0; i < table->count; i++) {
        const struct weft_race_variable *variable = &table->variables[i];
        if (offset - variable->offset >= variable->size)
            continue;
        const char *own = (const char *)table + variable->name, *dot = strchr(own, '.');
        own = dot && (dot[1] < '0' || dot[1] > '9') ? dot + 1 : own;
        snprintf(name, NAME_SIZE, "%s variable %.*s", kind, (int)MIN(strcspn(own, "."), 128), own);
        *within = (int64_t)(offset - variable->offset);
        return true;
    }
    return false;
}

// The offset from where an argument points, if the address is in its object.
static bool is_in_argument(const struct racer *racer, const struct weft_argument_info *argument,
                           uintptr_t address, int64_t *offset)
{
    const void *value = (const char *)racer->races->launch->arguments + argument->offset;
    const struct weft_local_argument *local = value;
    const struct weft_buffer_argument *buffer = value;
    if (argument->kind == WEFT_ARGUMENT_LOCAL) {
        *offset = (int64_t)(address - racer->arena - local->offset);
        return (uint64_t)*offset < local->size;
    }
    if (argument->kind != WEFT_ARGUMENT_GLOBAL && argument->kind != WEFT_ARGUMENT_CONSTANT)
        return false;
    *offset = (int64_t)(address - (uintptr_t)buffer->address);
    return buffer->size == UINT64_MAX
               ? *offset >= 0
               : (uint64_t)*offset + buffer->before < buffer->before + buffer->size;
}

// Of several that lead there, the one that points nearest before the address.
static bool find_argument(const struct racer *racer, uintptr_t address, char name[NAME_SIZE],
                          int64_t *within)
{
    const struct weft_kernel_info *kernel = racer->races->code->info;
    bool is_found = false;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        int64_t offset;
        if (!is_in_argument(racer, &kernel->arguments[i], address, &offset) ||
            (is_found && (uint64_t)offset >= (uint64_t)*within))
            continue;
        uint32_t given = i < kernel->given_count ? i : kernel->arguments[i].holder;
        snprintf(name, NAME_SIZE, "%sargument %u (%.128s)", given == i ? "" : "a pointer in ",
                 given, kernel->arguments[given].name);
        *within = offset;
        is_found = true;
    }
    return is_found;
}

// Returns whether it has a name, and so an offset.
static bool find_object(const struct racer *racer, enum weft_race_space space, uintptr_t address,
                        char name[NAME_SIZE], int64_t *offset)
{
    const struct races *races = racer->races;
    bool is_local = space == WEFT_RACE_LOCAL;
    uintptr_t variables =
        is_local ? racer->arena + races->locals_offset : (uintptr_t)races->launch->variables;
    if (find_variable(is_local ? races->code->race_locals : races->code->race_globals,
                      address - variables, is_local ? "local" : "program-scope", name, offset) ||
        find_argument(racer, address, name, offset))
        return true;
    snprintf(name, NAME_SIZE, "%s memory at %#" PRIxPTR, is_local ? "local" : "global", address);
    return false;
}

// ---- Why

static const char *advise(const struct races *races, enum weft_race_space space, uint64_t earlier,
                          uint64_t now)
{
    unsigned traits = races_site_of(races, earlier)->traits | races_site_of(races, now)->traits;
    uint64_t ids[2][3];
    find_global_id(races, earlier, ids[0]);
    find_global_id(races, now, ids[1]);
    for (unsigned d = 0; d < 3; d++) {
        uint64_t offset = races->launch->global_offset[d], size = races->launch->local_size[d];
        if ((ids[0][d] - offset) / size != (ids[1][d] - offset) / size)
            return "they are in different groups, which no barrier orders";
    }
    if (traits & WEFT_RACE_COPIES)
        return "a copy needs a barrier before it, and wait_group_events() after it";
    return space == WEFT_RACE_LOCAL ? "no barrier with CLK_LOCAL_MEM_FENCE lies between them"
                                    : "no barrier with CLK_GLOBAL_MEM_FENCE lies between them";
}

void races_report(const struct racer *racer, enum weft_race_space space, uintptr_t address,
                  uint64_t earlier, uint64_t now)
{
    struct races *races = racer->races;
    note_report(races, earlier, now);
    runner_enter_driver();
    // In the order of the source, which does not depend on who came first.
    bool swaps = (earlier & races->site_mask) > (now & races->site_mask);
    char name[NAME_SIZE], actions[2][ACTION_SIZE];
    struct finding finding = {FINDING_DATA_RACE, races->code->info->name, name,
                              .note = advise(races, space, earlier, now)};
    finding.has_offset = find_object(racer, space, address, name, &finding.offset);
    finding.places[swaps] = describe_place(races, earlier, actions[0]);
    finding.places[!swaps] = describe_place(races, now, actions[1]);
    findings_report(&finding);
    runner_leave_driver();
}

void races_report_unawaited(struct races *races, uint64_t stamp)
{
    if (races_report_is_made(races, stamp, stamp))
        return;
    note_report(races, stamp, stamp);
    char action[ACTION_SIZE];
    findings_report(&(struct finding){FINDING_DATA_RACE, races->code->info->name,
                                      .note = "its group ends without waiting for it",
                                      .places = {describe_place(races, stamp, action)}});
}

#include "backend/check/unset.h"

#include "backend/check/findings.h"
#include "backend/check/launch_checks.h"
#include "backend/queue/failure_rules.h"
#include "backend/system/sanitizers.h"
#include "memory/set_bytes.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OBJECT_TEXT_SIZE 256

static_assert(SET_BYTES_PER_CELL == WEFT_UNSET_WORD && SET_BYTES_FULL_CELL == WEFT_UNSET_FULL_CELL,
              "kernels and the driver share the cells");

struct unset {
    uint32_t count;
    struct followed {
        struct allocation *allocation;
        uint8_t *cells; // NULL if it was wholly set when the launch started
    } arguments[];
};

// ---- Commands

static void count_outputs_as_set(const struct command *command)
{
    for (uint32_t i = 0; i < command->use_count; i++)
        if (command->uses[i].argument_number && (command->uses[i].access & WEFT_ACCESS_WRITE))
            set_bytes_add_all(command->uses[i].allocation);
}

// What the host or a native kernel may write counts as set, since nobody sees what it does write.
// So do the outputs of a command that has failed, which is reported in its own right.
static void observe(const struct command *command)
{
    const struct command_use *uses = command->uses;
    bool has_failed = atomic_load_explicit(&command->failure, memory_order_acquire);
    if (!has_failed && command->use_count == 2 && !strcmp(command->type->name, "copy")) {
        set_bytes_copy(uses[0].allocation, &uses[0].span, uses[1].allocation, &uses[1].span);
        return;
    }
    bool is_native =
        !strcmp(command->type->name, "native kernel"); // whatever its buffers' flags say
    for (uint32_t i = 0; i < command->use_count; i++)
        if ((is_native || (uses[i].access & WEFT_ACCESS_WRITE)) &&
            (has_failed || !uses[i].argument_number))
            set_bytes_add(uses[i].allocation, &uses[i].span);
}

__attribute__((constructor)) static void initialise(void)
{
    failure_rules_observe(observe);
}

// ---- Launches

static void follow(struct unset *unset, const struct code *code, const struct weft_launch *launch,
                   const struct command_use *use)
{
    const struct weft_argument_info *argument = &code->info->arguments[use->argument_number - 1];
    uint8_t *cells = set_bytes_cells(use->allocation);
    if (!cells)
        return;
    assert(argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT);
    struct weft_buffer_argument buffer;
    memcpy(&buffer, (const char *)launch->arguments + argument->offset, sizeof buffer);
    size_t offset = (size_t)((char *)buffer.address - use->allocation->address);
    assert(offset % WEFT_UNSET_WORD == 0 && offset < use->allocation->size);
    unset->arguments[use->argument_number - 1] =
        (struct followed){use->allocation, cells + offset / WEFT_UNSET_WORD};
}

struct unset *unset_begin(struct command *command, const struct code *code,
                          const struct weft_launch *launch)
{
    uint32_t count = code->info->argument_count;
    // Without bounds checks, a stray access would leave the cells too.
    struct unset *unset = code->bounds == WEFT_BOUNDS_OFF
                              ? NULL
                              : calloc(1, sizeof *unset + count * sizeof(struct followed));
    if (!unset) {
        count_outputs_as_set(command);
        return NULL;
    }
    unset->count = count;
    for (uint32_t i = 0; i < command->use_count; i++)
        if (command->uses[i].argument_number)
            follow(unset, code, launch, &command->uses[i]);
    return unset;
}

void unset_end(struct unset *unset, struct command *command)
{
    (void)command;
    free(unset);
}

// ---- Hooks

SANITIZERS_UNSEEN static void find_cells(uint32_t argument, uint8_t **cells)
{
    const struct unset *unset = launch_checks_here()->unset;
    *cells = unset && argument < unset->count ? unset->arguments[argument].cells : NULL;
}

SANITIZERS_UNSEEN static void give_up(uint32_t argument)
{
    runner_enter_driver();
    set_bytes_abandon(launch_checks_here()->unset->arguments[argument].allocation);
    runner_leave_driver();
}

// A byte with some set bits counts as set.
SANITIZERS_UNSEEN static void note_write(uint8_t *cells, int64_t offset, uint64_t bytes,
                                         uint64_t shadow)
{
    runner_enter_driver();
    set_bytes_mark(cells, offset, bytes, true);
    for (; shadow; shadow >>= 8, offset++)
        if ((uint8_t)shadow == UINT8_MAX)
            set_bytes_mark(cells, offset, 1, false);
    runner_leave_driver();
}

static void name_origin(char *text, const struct code *code, const struct weft_unset_origin *origin,
                        const char *name)
{
    if (origin->kind == WEFT_OBJECT_ARGUMENT)
        (void)snprintf(text, OBJECT_TEXT_SIZE, "argument %u (%s)", origin->argument,
                       code->info->arguments[origin->argument].name);
    else if (origin->kind == WEFT_OBJECT_UNKNOWN)
        (void)snprintf(text, OBJECT_TEXT_SIZE, "an unnamed variable");
    else
        (void)snprintf(text, OBJECT_TEXT_SIZE, *name ? "%s variable %s" : "a %s variable%s",
                       origin->kind == WEFT_OBJECT_LOCAL ? "local" : "private", name);
}

static const char *note_for(const struct code *code, const struct weft_unset_origin *origin)
{
    bool is_argument = origin->kind == WEFT_OBJECT_ARGUMENT;
    if (is_argument && code->info->arguments[origin->argument].kind != WEFT_ARGUMENT_LOCAL)
        return "no command has given those bytes of the buffer a value";
    if (is_argument || origin->kind == WEFT_OBJECT_LOCAL)
        return "no work-item of its group has given those bytes a value";
    return NULL;
}

static void describe_and_report(const struct weft_unset_site *site, const char *table,
                                const struct weft_unset_origin *origin, const uint64_t id[3])
{
    static const char *const uses[] = {[WEFT_UNSET_BRANCH] = "decides a branch",
                                       [WEFT_UNSET_ADDRESS] = "decides an address",
                                       [WEFT_UNSET_STORE] = "stored to global memory"};
    const struct code *code = launch_checks_here()->code;
    const char *file = table + origin->file;
    char object[OBJECT_TEXT_SIZE];
    name_origin(object, code, origin, table + origin->name);
    findings_report(&(struct finding){.kind = FINDING_UNINITIALISED,
                                      .kernel = code->info->name,
                                      .object = object,
                                      .note = note_for(code, origin),
                                      .places = {{uses[site->use],
                                                  code,
                                                  *site->file ? site->file : NULL,
                                                  site->line,
                                                  true,
                                                  {id[0], id[1], id[2]}},
                                                 {.action = origin->line ? "declared" : NULL,
                                                  .code = code,
                                                  .file = *file ? file : NULL,
                                                  .line = origin->line}}});
}

SANITIZERS_UNSEEN static void report(struct weft_unset_site *site,
                                     const struct weft_unset_origins *table, uint32_t origin,
                                     uint64_t x, uint64_t y, uint64_t z)
{
    _Atomic uint64_t *reported = (_Atomic uint64_t *)&site->reported;
    uint64_t bit = UINT64_C(1) << origin % 64;
    if (atomic_load_explicit(reported, memory_order_relaxed) & bit)
        return;
    runner_enter_driver();
    atomic_fetch_or_explicit(reported, bit, memory_order_relaxed);
    describe_and_report(site, (const char *)table,
                        &table->origins[origin < table->count ? origin : 0], (uint64_t[]){x, y, z});
    runner_leave_driver();
}

const struct weft_unset_hooks unset_hooks = {report, find_cells, note_write, give_up};

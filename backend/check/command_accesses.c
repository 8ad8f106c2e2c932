#include "backend/check/command_accesses.h"

#include "backend/check/findings.h"
#include "backend/check/launch_view.h"
#include "backend/check/witness.h"
#include "backend/code/launch_copy.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define TEXT_SIZE 320

// Two strides that meet at all do so within a few leaps of anywhere. Bytes that are probed at
// scattered places tell a launch that covers a range from one that leaves gaps.
enum { STARTS = 4, LEAPS = 12, PROBES = 24 };

// ---- Records

static void destroy(struct counted *counted)
{
    struct command_accesses *accesses = CONTAINER_OF(counted, struct command_accesses, counted);
    if (accesses->code)
        code_release(accesses->code);
    free(accesses->launch);
    free(accesses->footprints);
    free(accesses);
}

static const char *base_of(const struct command_use *use, struct launch_view view)
{
    if (!use->argument_number)
        return use->allocation->address;
    const struct weft_argument_info *argument =
        &view.code->info->arguments[use->argument_number - 1];
    const struct weft_buffer_argument *pointer =
        (const void *)((const char *)view.shape->arguments + argument->offset);
    return argument->kind == WEFT_ARGUMENT_IMAGE ? use->span.address : pointer->address;
}

struct command_accesses *command_accesses_create(const struct command *command, bool is_mapping)
{
    struct launch_view view = launch_view_of(command);
    if (!command->units || !command->use_count || (view.shape && !view.code))
        return NULL;
    struct command_accesses *accesses =
        malloc(sizeof *accesses + command->use_count * sizeof *accesses->list);
    if (!accesses)
        return NULL;
    *accesses = (struct command_accesses){.name = command->name,
                                          .is_vague = command->type->unbounded && !view.code,
                                          .is_mapping = is_mapping};
    counted_init(&accesses->counted, destroy);
    for (const struct command_use *use = command->uses; use < command->uses + command->use_count;
         use++)
        if (use->allocation && use->access && use->span.size[0] && span_row_count(&use->span))
            accesses->list[accesses->count++] =
                (struct command_access){use->owner,         use->allocation, use->span,
                                        base_of(use, view), use->access,     use->argument_number};
    if (view.code) {
        code_retain(accesses->code = view.code);
        accesses->launch = launch_copy_create(view.code->info, view.shape, 0);
    }
    if (accesses->count && (accesses->launch || !view.code))
        return accesses;
    counted_release(&accesses->counted);
    return NULL;
}

static bool may_collide(const struct command_access *left, const struct command_access *right)
{
    const struct allocation *allocation = left->allocation;
    return allocation && allocation == right->allocation &&
           ((left->access | right->access) & WEFT_ACCESS_WRITE) &&
           span_overlaps(&left->span, &right->span);
}

bool command_accesses_may_collide(const struct command_accesses *left,
                                  const struct command_accesses *right)
{
    for (uint32_t i = 0; !(left->is_mapping && right->is_mapping) && i < left->count; i++)
        for (uint32_t j = 0; j < right->count; j++)
            if (may_collide(&left->list[i], &right->list[j]))
                return true;
    return false;
}

// ---- Sides. Their ranges are of addresses.

// The reads or the writes of one command through one of its arguments.
struct side {
    struct command_accesses *command;
    const struct command_access *use;
    uint32_t access;
    bool is_plain;
    struct witness witness; // the last one found. Its bytes are empty if there is none
};

static bool is_empty(struct weft_byte_range range)
{
    return range.first >= range.end;
}

static struct weft_byte_range common(struct weft_byte_range left, struct weft_byte_range right)
{
    return (struct weft_byte_range){MAX(left.first, right.first), MIN(left.end, right.end)};
}

static struct weft_byte_range moved(struct weft_byte_range range, int64_t distance)
{
    return (struct weft_byte_range){range.first + distance, range.end + distance};
}

// NULL unless the side is a pointer argument of a launch that has footprints.
static const struct weft_footprint *footprint_of(const struct side *side)
{
    struct command_accesses *command = side->command;
    uint32_t number = side->use->argument_number;
    if (!number || command->code->info->arguments[number - 1].kind == WEFT_ARGUMENT_IMAGE)
        return NULL;
    if (!command->footprints) {
        struct weft_footprint *own = code_footprints(command->code, command->launch), *none = NULL;
        if (!atomic_compare_exchange_strong(&command->footprints, &none, own))
            free(own);
    }
    return command->footprints ? &command->footprints[number - 1] : NULL;
}

// All that it may touch.
static struct weft_byte_range hull_of(const struct side *side)
{
    const struct span *span = &side->use->span;
    struct weft_byte_range whole = {
        (intptr_t)span->address,
        (intptr_t)(span_row(span, span_row_count(span) - 1) + span->size[0])};
    const struct weft_footprint *footprint = footprint_of(side);
    if (!footprint)
        return whole;
    int64_t base = (intptr_t)side->use->base;
    struct weft_byte_range range =
        side->access == WEFT_ACCESS_READ ? footprint->read : footprint->written;
    return is_empty(range) ? range : moved(common(range, moved(whole, -base)), base);
}

static bool is_exact(const struct side *side)
{
    return !side->command->code && !side->command->is_vague;
}

// Looks for bytes of the range that the side is sure to touch.
static bool find(struct side *side, struct weft_byte_range range, int64_t *budget)
{
    const struct command_access *use = side->use;
    struct witness *witness = &side->witness;
    *witness = (struct witness){.access = side->access};
    if (is_exact(side)) {
        intptr_t row = (intptr_t)span_next_row(&use->span, (const char *)range.first);
        if (row)
            witness->bytes =
                common((struct weft_byte_range){row, row + (int64_t)use->span.size[0]}, range);
    } else if (footprint_of(side)) {
        struct witness_query query = {side->command->code,      side->command->launch,
                                      use->argument_number - 1, side->access,
                                      side->is_plain,           moved(range, -(intptr_t)use->base)};
        if (witness_find(&query, budget, witness))
            witness->bytes = moved(witness->bytes, (intptr_t)use->base);
    }
    return !is_empty(witness->bytes);
}

// Each side in turn looks on from what the other has found, until they meet.
static bool leapfrog(struct side sides[2], struct weft_byte_range range, int64_t *budget)
{
    for (int leap = 0; leap < LEAPS && !is_empty(range); leap++) {
        struct side *own = &sides[leap % 2], *other = &sides[1 - leap % 2];
        if (!find(own, range, budget))
            return false;
        if (find(other, own->witness.bytes, budget))
            return true;
        range.first = own->witness.bytes.end;
    }
    return false;
}

static bool meet(struct side sides[2], struct weft_byte_range range, int64_t *budget)
{
    int64_t size = range.end - range.first;
    for (int start = 0; start <= STARTS; start++) {
        int64_t first = MIN(range.first + size * start / STARTS, range.end - 1);
        if (leapfrog(sides, (struct weft_byte_range){first, range.end}, budget))
            return true;
    }
    return false;
}

static bool covers(struct side *side, struct weft_byte_range range, int64_t *budget)
{
    if (is_exact(side)) {
        struct span joined = span_join_rows(&side->use->span);
        intptr_t row = (intptr_t)span_next_row(&joined, (const char *)range.first);
        return row && row <= range.first && row + (int64_t)joined.size[0] >= range.end;
    }
    side->is_plain = true;
    uint64_t size = (uint64_t)(range.end - range.first);
    for (uint64_t probe = 0; probe < PROBES; probe++) {
        uint64_t scattered = (probe * UINT64_C(0x9e3779b97f4a7c15) >> 17) % size;
        int64_t at = probe == 1 ? range.end - 1 : range.first + (int64_t)scattered;
        if (!find(side, (struct weft_byte_range){at, at + 1}, budget))
            return false;
    }
    return true;
}

// Two atomic operations are no race, so one side at least must be plain.
static bool have_witnesses(struct side sides[2], struct weft_byte_range range, int64_t *budget)
{
    if (!meet(sides, range, budget))
        return false;
    for (int i = 0; i < 2 && sides[0].witness.is_atomic && sides[1].witness.is_atomic; i++) {
        struct side plain[2] = {sides[0], sides[1]};
        plain[i].is_plain = true;
        if (meet(plain, range, budget)) {
            sides[0] = plain[0];
            sides[1] = plain[1];
        }
    }
    return !sides[0].witness.is_atomic || !sides[1].witness.is_atomic;
}

// Where data decides which bytes a launch touches, it still meets a side that touches them all.
static bool is_covered(struct side *inner, struct side *outer, int64_t *budget)
{
    struct weft_byte_range hull = hull_of(inner);
    if (is_exact(inner) || find(inner, hull, budget) || *budget <= 0)
        return false;
    bool is_so = covers(outer, hull, budget);
    outer->witness.bytes = (struct weft_byte_range){0};
    return is_so;
}

// ---- Reports

static struct finding_place place_of(const struct side *side, char action[TEXT_SIZE])
{
    const struct command_accesses *command = side->command;
    const struct witness *witness = &side->witness;
    bool writes = side->access & WEFT_ACCESS_WRITE;
    const char *verb = writes ? "write" : "read";
    if (command->code)
        snprintf(action, TEXT_SIZE, "%s%s in kernel %.200s", witness->is_atomic ? "atomic " : "",
                 verb, command->name);
    else if (command->is_mapping)
        snprintf(action, TEXT_SIZE, "mapped for %s", writes ? "writing" : "reading");
    else
        snprintf(action, TEXT_SIZE, "%s by a %s command", verb, command->name);
    const uint64_t *id = witness->work_item;
    return (struct finding_place){action,
                                  command->code,
                                  NULL,
                                  witness->line,
                                  command->code && !is_empty(witness->bytes),
                                  {id[0], id[1], id[2]}};
}

static void report(const struct side sides[2], const char *note)
{
    const struct side *named = &sides[sides[1].command->code != NULL];
    char object[TEXT_SIZE] = "a memory object", actions[2][TEXT_SIZE];
    uint32_t number = named->use->argument_number;
    if (number)
        snprintf(object, sizeof object, "argument %u (%.100s) of kernel %.100s", number - 1,
                 named->command->code->info->arguments[number - 1].name, named->command->name);
    struct weft_byte_range bytes = common(sides[0].witness.bytes, sides[1].witness.bytes);
    findings_report(
        &(struct finding){FINDING_COMMAND_RACE,
                          named->command->name,
                          object,
                          !is_empty(bytes),
                          bytes.first - (intptr_t)named->use->base,
                          note,
                          {place_of(&sides[0], actions[0]), place_of(&sides[1], actions[1])}});
}

static bool collide(struct side sides[2], int64_t *budget)
{
    struct weft_byte_range range = common(hull_of(&sides[0]), hull_of(&sides[1]));
    return !is_empty(range) &&
           (have_witnesses(sides, range, budget) || is_covered(&sides[0], &sides[1], budget) ||
            is_covered(&sides[1], &sides[0], budget));
}

static void compare_uses(const struct side both[2], const char *note, int64_t *budget)
{
    static const uint32_t pairs[][2] = {{WEFT_ACCESS_WRITE, WEFT_ACCESS_WRITE},
                                        {WEFT_ACCESS_WRITE, WEFT_ACCESS_READ},
                                        {WEFT_ACCESS_READ, WEFT_ACCESS_WRITE}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        struct side sides[2] = {both[0], both[1]};
        sides[0].access = both[0].use->access & pairs[i][0];
        sides[1].access = both[1].use->access & pairs[i][1];
        if (sides[0].access && sides[1].access && collide(sides, budget)) {
            report(sides, note);
            // Two updates, as in `a[i] += x`, are one race and not three.
            if (i == 0)
                return;
        }
    }
}

void command_accesses_compare(struct command_accesses *earlier, struct command_accesses *later,
                              const char *note, int64_t *budget)
{
    for (uint32_t i = 0; i < earlier->count; i++)
        for (uint32_t j = 0; j < later->count; j++)
            if (may_collide(&earlier->list[i], &later->list[j]))
                compare_uses((struct side[]){{earlier, .use = &earlier->list[i]},
                                             {later, .use = &later->list[j]}},
                             note, budget);
}

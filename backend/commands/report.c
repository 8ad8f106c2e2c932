#include "backend/commands/report.h"

#include "backend/check/findings.h"
#include "support/clock.h"
#include "support/log.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NULL_PAGES ((uintptr_t)64 << 10)
#define NEAR ((uint64_t)1 << 36) // the reach of a 32-bit index into an array of 16-byte elements
#define NAME_SIZE 208
#define WHOLE_SIZE 48
#define PHRASE_SIZE 320

struct neighbour {
    int32_t argument; // -1 for none
    uint64_t distance;
    struct weft_buffer_argument buffer;
};

static uint64_t distance_to(struct weft_buffer_argument buffer, uintptr_t address)
{
    uintptr_t first = (uintptr_t)buffer.address;
    if (address < first)
        return first - address;
    if (!buffer.address || buffer.size == UINT64_MAX)
        return address - first;
    return address - first < buffer.size ? 0 : address - first - buffer.size;
}

static struct neighbour nearest_argument(const struct weft_kernel_info *kernel,
                                         const struct weft_launch *launch, uintptr_t address)
{
    struct neighbour nearest = {.argument = -1, .distance = NEAR};
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        if (argument->kind != WEFT_ARGUMENT_GLOBAL && argument->kind != WEFT_ARGUMENT_CONSTANT)
            continue;
        struct weft_buffer_argument buffer;
        memcpy(&buffer, (const char *)launch->arguments + argument->offset, sizeof buffer);
        uint64_t distance = distance_to(buffer, address);
        if (distance < nearest.distance)
            nearest = (struct neighbour){(int32_t)i, distance, buffer};
    }
    return nearest;
}

// To the application, a member pointer is part of the struct that holds it.
static int32_t given_index(const struct weft_kernel_info *kernel, uint32_t index)
{
    bool is_member = index >= kernel->given_count && index < kernel->argument_count;
    return (int32_t)(is_member ? kernel->arguments[index].holder : index);
}

static void name_argument(const struct weft_kernel_info *kernel, uint32_t index,
                          char name[NAME_SIZE])
{
    char member[48] = "";
    if (index >= kernel->given_count)
        snprintf(member, sizeof member, "the pointer at byte %u of ",
                 kernel->arguments[index].holder_offset);
    int32_t given = given_index(kernel, index);
    snprintf(name, NAME_SIZE, "%sargument %d (%.128s)", member, given,
             kernel->arguments[given].name);
}

static void describe_neighbour(const struct weft_kernel_info *kernel, struct neighbour nearest,
                               int64_t offset, char phrase[PHRASE_SIZE])
{
    char kind[48] = "a pointer";
    if (!nearest.buffer.address)
        strcpy(kind, "a null pointer");
    else if (nearest.buffer.size != UINT64_MAX)
        snprintf(kind, sizeof kind, "a %" PRIu64 "-byte buffer", nearest.buffer.size);
    char name[NAME_SIZE];
    name_argument(kernel, (uint32_t)nearest.argument, name);
    snprintf(phrase, PHRASE_SIZE, "\n  at offset %" PRId64 " from %s, %s", offset, name, kind);
}

static struct failure *report_fault(const struct weft_kernel_info *kernel,
                                    const struct weft_launch *launch,
                                    const struct runner_error *error)
{
    struct failure_site site = FAILURE_NO_SITE;
    const char *name = kernel->name;
    if (error->signal == SIGILL || error->signal == SIGTRAP)
        return failure_create(FAILURE_FAULT, name, site,
                              "kernel %s failed: it reached a trap or unreachable code", name);
    if (!error->has_address)
        return failure_create(FAILURE_FAULT, name, site,
                              "kernel %s failed: memory fault on a wild or misaligned address",
                              name);
    char phrase[PHRASE_SIZE] = "";
    struct neighbour nearest = nearest_argument(kernel, launch, error->address);
    if (nearest.argument >= 0) {
        site.argument = given_index(kernel, (uint32_t)nearest.argument);
        site.offset = (int64_t)(error->address - (uintptr_t)nearest.buffer.address);
        describe_neighbour(kernel, nearest, site.offset, phrase);
    } else if (error->address < NULL_PAGES) {
        strcpy(phrase, "\n  through a null pointer");
    }
    return failure_create(FAILURE_FAULT, name, site,
                          "kernel %s failed: memory fault on %s at address 0x%" PRIxPTR "%s", name,
                          error->access, error->address, phrase);
}

static void describe_line(const struct code *code, const struct runner_violation *violation,
                          char phrase[PHRASE_SIZE])
{
    *phrase = '\0';
    if (!violation->line)
        return;
    char *text = code_source_line(code, violation->file, violation->line);
    snprintf(phrase, PHRASE_SIZE, "\n  line %u%s%.120s%s%.160s", violation->line,
             violation->file ? " of " : "", violation->file ? violation->file : "",
             text ? ": " : "", text ? text : "");
    free(text);
}

// For an object that is known.
static void name_object(const struct weft_kernel_info *kernel, const struct weft_object *object,
                        char name[NAME_SIZE])
{
    static const char *const spaces[] = {[WEFT_OBJECT_LOCAL] = "local",
                                         [WEFT_OBJECT_PRIVATE] = "private",
                                         [WEFT_OBJECT_PROGRAM_SCOPE] = "program-scope"};
    if (object->kind == WEFT_OBJECT_ARGUMENT && object->argument < kernel->argument_count)
        name_argument(kernel, object->argument, name);
    else if (object->kind == WEFT_OBJECT_ARGUMENT)
        strcpy(name, "an argument");
    else if (*object->name)
        snprintf(name, NAME_SIZE, "%s array %.128s", spaces[object->kind], object->name);
    else
        snprintf(name, NAME_SIZE, "a %s array", spaces[object->kind]);
}

static void describe_whole(const struct runner_violation *violation, char whole[WHOLE_SIZE])
{
    if (violation->is_null)
        strcpy(whole, "a null pointer");
    else
        snprintf(whole, WHOLE_SIZE, "a %" PRIu64 "-byte %s", violation->object_size,
                 violation->object->kind == WEFT_OBJECT_ARGUMENT ? "buffer" : "array");
}

// What was missed and where, up to the work-item.
static void describe_object(const struct weft_kernel_info *kernel,
                            const struct runner_violation *violation, char phrase[PHRASE_SIZE])
{
    if (violation->object->kind >= WEFT_OBJECT_UNKNOWN) {
        snprintf(phrase, PHRASE_SIZE, "all that the kernel was given\n  at address 0x%" PRIx64,
                 (uint64_t)violation->offset);
        return;
    }
    char object[NAME_SIZE], whole[WHOLE_SIZE];
    name_object(kernel, violation->object, object);
    describe_whole(violation, whole);
    snprintf(phrase, PHRASE_SIZE, "%s\n  at offset %" PRId64 " of %s", object, violation->offset,
             whole);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static struct failure *report_violation(const struct code *code,
                                        const struct runner_violation *violation)
{
    const char *name = code->info->name;
    const uint64_t *id = violation->work_item;
    struct failure_site site = {
        violation->line, -1, 0, violation->has_work_item, {id[0], id[1], id[2]}};
    char item[96] = "a work-item";
    if (violation->has_work_item)
        snprintf(item, sizeof item, "work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", id[0],
                 id[1], id[2]);
    char line[PHRASE_SIZE];
    describe_line(code, violation, line);
    if (violation->kind == WEFT_VIOLATION_BARRIER)
        return failure_create(FAILURE_BARRIER, name, site,
                              "kernel %s failed: only some work-items reached a barrier\n"
                              "  in the group of %s%s",
                              name, item, line);
    if (violation->object->kind == WEFT_OBJECT_ARGUMENT) {
        site.argument = given_index(code->info, violation->object->argument);
        site.offset = violation->offset;
    }
    char object[PHRASE_SIZE];
    describe_object(code->info, violation, object);
    uint64_t bytes = violation->access_size;
    if (violation->kind == WEFT_VIOLATION_FOOTPRINT)
        return failure_create(FAILURE_CODE_GENERATION, name, site,
                              "kernel %s failed: access of %" PRIu64
                              " byte%s outside the footprint claimed for %s, by %s%s\n"
                              "  this is a fault of Weft's: please report it",
                              name, bytes, plural(bytes), object, item, line);
    bool writes = violation->kind == WEFT_VIOLATION_WRITE;
    return failure_create(FAILURE_BOUNDS, name, site,
                          "kernel %s failed: %s of %" PRIu64 " byte%s outside %s, by %s%s%s", name,
                          writes ? "write" : "read", bytes, plural(bytes), object, item, line,
                          writes && code->bounds == WEFT_BOUNDS_GUARD
                              ? "\n  WEFT_BOUNDS=drop skips such writes and lets the program run on"
                              : "");
}

void report_stray_read(const struct code *code, const struct runner_violation *violation)
{
    char object[PHRASE_SIZE], line[PHRASE_SIZE];
    describe_object(code->info, violation, object);
    describe_line(code, violation, line);
    log_failure("kernel %s got zero from a read of %" PRIu64 " byte%s outside %s%s",
                code->info->name, violation->access_size, plural(violation->access_size), object,
                line);
}

void report_stray_finding(const struct code *code, const struct runner_violation *violation)
{
    bool is_known = violation->object->kind < WEFT_OBJECT_UNKNOWN;
    char object[NAME_SIZE], whole[WHOLE_SIZE] = "all that the kernel was given";
    if (is_known) {
        name_object(code->info, violation->object, object);
        describe_whole(violation, whole);
    }
    bool writes = violation->kind == WEFT_VIOLATION_WRITE;
    char action[PHRASE_SIZE];
    snprintf(action, sizeof action, "%s of %" PRIu64 " byte%s %s %s", writes ? "write" : "read",
             violation->access_size, plural(violation->access_size),
             violation->is_null ? "through" : "outside", whole);
    const uint64_t *id = violation->work_item;
    findings_report(&(struct finding){FINDING_STRAY_ACCESS,
                                      code->info->name,
                                      is_known ? object : NULL,
                                      is_known,
                                      violation->offset,
                                      writes ? "the write did not happen"
                                             : "the bytes outside were read as zeros",
                                      {{action,
                                        code,
                                        violation->file,
                                        violation->line,
                                        violation->has_work_item,
                                        {id[0], id[1], id[2]}}}});
}

void report_barrier_finding(const struct code *code, const struct runner_violation *violation)
{
    const uint64_t *id = violation->work_item;
    char note[PHRASE_SIZE];
    snprintf(note, sizeof note, "in the group of work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
             id[0], id[1], id[2]);
    findings_report(&(struct finding){FINDING_DIVERGENT_BARRIER, code->info->name, .note = note,
                                      .places = {{"only some work-items reached a barrier", code,
                                                  violation->file, .line = violation->line}}});
}

struct failure *report_runner_error(const struct code *code, const struct weft_launch *launch,
                                    const struct runner_error *error)
{
    const char *name = code->info->name;
    switch (error->end) {
    case RUNNER_FAULT:
        return report_fault(code->info, launch, error);
    case RUNNER_VIOLATION:
        return report_violation(code, &error->violation);
    case RUNNER_ASSERTION:
        return error->root;
    case RUNNER_STACK_OVERFLOW:
        return failure_create(FAILURE_FAULT, name, FAILURE_NO_SITE,
                              "kernel %s failed: stack overflow", name);
    case RUNNER_TIMEOUT:
        return failure_create(FAILURE_TIMEOUT, name, FAILURE_NO_SITE,
                              "kernel %s failed: it ran for more than the %" PRIu64
                              " ms that WEFT_TIMEOUT allows",
                              name, runner_timeout() / CLOCK_MILLISECOND);
    default:
        return failure_create(FAILURE_NO_MEMORY, name, FAILURE_NO_SITE,
                              "kernel %s failed: no memory for its local and private data", name);
    }
}

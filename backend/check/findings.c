#include "backend/check/findings.h"

#include "backend/check/finding_formats.h"
#include "backend/check/shared_files.h"
#include "backend/check/suppressions.h"
#include "backend/code/code_object.h"
#include "support/lock.h"
#include "support/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_CAPACITY 64

// ---- What this process has seen

// An open hash table, at most half full. Zeros are a free slot.
static struct {
    struct lock lock; // guards the rest
    struct digest *slots;
    size_t capacity, count;
} seen;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&seen.lock);
}

static bool is_free(struct digest slot)
{
    return digest_equal(slot, (struct digest){0});
}

static struct digest *slot_for(struct digest *slots, size_t capacity, struct digest key)
{
    size_t index = key.words[0] % capacity;
    while (!is_free(slots[index]) && !digest_equal(slots[index], key))
        index = (index + 1) % capacity;
    return &slots[index];
}

static bool make_room(void)
{
    if (seen.count < seen.capacity / 2)
        return true;
    size_t capacity = seen.capacity ? 2 * seen.capacity : FIRST_CAPACITY;
    struct digest *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < seen.capacity; i++)
        *slot_for(slots, capacity, seen.slots[i]) = seen.slots[i];
    free(seen.slots);
    seen.slots = slots;
    seen.capacity = capacity;
    return true;
}

// With no memory to remember a key, it counts as new again: a repeat is better than a loss.
static bool is_first_sight(struct digest key)
{
    lock_acquire(&seen.lock);
    bool is_first = !seen.count || is_free(*slot_for(seen.slots, seen.capacity, key));
    if (is_first && make_room()) {
        *slot_for(seen.slots, seen.capacity, key) = key;
        seen.count++;
    }
    lock_release(&seen.lock);
    return is_first;
}

// ---- Keys, which are the same in every process and every run

struct id {
    char text[33];
};

static struct id id_of(struct digest key)
{
    struct id id;
    snprintf(id.text, sizeof id.text, "%016" PRIx64 "%016" PRIx64, key.words[0], key.words[1]);
    return id;
}

static struct digest with_text(struct digest key, const char *text)
{
    return digest_extend(key, text ? text : "", text ? strlen(text) + 1 : 1);
}

static struct digest kernel_key(const struct code *code)
{
    return with_text(code_object_of(code)->kernel->program->origin, code->info->name);
}

// Where the line is unknown, all else that is known stands in for it.
static struct digest place_key(const struct finding *finding, const struct finding_place *place)
{
    struct digest key = {0};
    if (!place->action)
        return key;
    if (!place->line || !place->code) {
        key = with_text(place->code ? kernel_key(place->code) : key, place->action);
        return finding->kind == FINDING_COMMAND_RACE ? key : with_text(key, finding->object);
    }
    key = with_text(code_object_of(place->code)->kernel->program->origin, place->file);
    return digest_extend(key, &place->line, sizeof place->line);
}

static struct digest finding_key(const struct finding *finding)
{
    struct digest first = place_key(finding, &finding->places[0]);
    struct digest second = place_key(finding, &finding->places[1]);
    // A sum, since either side may be met first.
    struct digest key = {{first.words[0] + second.words[0], first.words[1] + second.words[1]}};
    // In `a[i] = b[i]`, a stray read must not hide the stray write.
    if (finding->kind == FINDING_STRAY_ACCESS)
        key = digest_extend(with_text(key, finding->object), finding->places[0].action, 1);
    return with_text(key, finding_kind_tag(finding->kind));
}

// ---- Reports

static bool wants_colour(void)
{
    const char *terminal = settings_text("TERM");
    return isatty(STDERR_FILENO) && !settings_text("NO_COLOR") &&
           !(terminal && !strcmp(terminal, "dumb"));
}

static void print(const struct finding *finding)
{
    struct wire_writer text = {0};
    finding_add_words(&text, finding, wants_colour());
    if (text.failed)
        fprintf(stderr, "weft: %s in %s, and no memory to say more\n",
                finding_kind_words(finding->kind), finding->kernel);
    else
        fputs(text.data, stderr);
    free(text.data);
}

static void record(const struct finding *finding, const char *id)
{
    struct wire_writer text = {0};
    finding_add_json(&text, finding, id);
    if (!text.failed)
        shared_files_add_to_json(id, text.data);
    free(text.data);
}

void findings_report(const struct finding *finding)
{
    assert(finding->kernel && finding->places[0].action);
    int error = errno;
    bool is_suppressed = suppressions_cover(finding);
    // Two kernels may share the lines, and only one of them be suppressed.
    struct digest key = digest_extend(finding_key(finding), &is_suppressed, sizeof is_suppressed);
    if (is_first_sight(key)) {
        struct id id = id_of(key);
        const char *what = is_suppressed ? "suppressed" : finding_kind_tag(finding->kind);
        if (shared_files_add_to_summary(id.text, what) && !is_suppressed) {
            print(finding);
            record(finding, id.text);
        }
    }
    errno = error;
}

void findings_note_launch(const struct code *code)
{
    struct digest key = kernel_key(code);
    if (!is_first_sight(key))
        return;
    suppressions_load();
    shared_files_add_to_summary(id_of(key).text, "kernel");
    shared_files_add_to_json(NULL, NULL);
}

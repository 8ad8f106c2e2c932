#include "backend/queue/failure_rules.h"

#include "backend/queue/stream_state.h"
#include "memory/ranges.h"
#include "support/log.h"
#include "support/settings.h"

static bool has_wholly_failed(const struct command_use *use)
{
    for (size_t i = 0; i < span_row_count(&use->span); i++) {
        const char *next = span_row(&use->span, i), *end = next + use->span.size[0];
        while (next < end) {
            struct span run = ranges_next_run(use->allocation, next, end);
            if (!run.size[0] || run.address != next)
                return false;
            next += run.size[0];
        }
    }
    return true;
}

// Through this argument or another, a launch may write bytes before it reads them.
static bool may_be_written(const struct command *command, const struct command_use *use)
{
    for (uint32_t i = 0; i < command->use_count; i++) {
        const struct command_use *other = &command->uses[i];
        if (other->allocation && (other->access & WEFT_ACCESS_WRITE) &&
            span_overlaps(&use->span, &other->span))
            return true;
    }
    return false;
}

static struct failure *failed_input(struct command *command)
{
    for (uint32_t i = 0; i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (!ranges_any(use->allocation))
            continue;
        command->meets_failures |= use->argument_number != 0;
        if (!(use->access & WEFT_ACCESS_READ) ||
            (use->argument_number && (may_be_written(command, use) || !has_wholly_failed(use))))
            continue;
        struct failure *failure = ranges_find(use->allocation, &use->span);
        if (failure)
            return failure;
    }
    return NULL;
}

static void log_skipped(const struct command *command, struct failure *root)
{
    char names[FAILURE_SKIPPED_TEXT_SIZE];
    failure_list_skipped(root, names);
    for (char *next = names; *next; next++) {
        if (*next == '\n')
            *next = next[1] ? ' ' : '\0';
    }
    log_note("%s did not run, because %s%s%s", command->name, root->message,
             *names ? "\n  skipped since: " : "", names);
}

static void note_skipped(struct command *command, struct failure *root, int outcome)
{
    if (log_enabled())
        log_skipped(command, root);
    failure_note_skipped(root, command->name);
    command->outcome = outcome;
    command->skipped = true;
}

// Takes the reference. The root replaces any failure that the command was made with.
static void skip(struct command *command, struct failure *root, int outcome)
{
    failure_release(atomic_exchange(&command->failure, root));
    note_skipped(command, root, outcome);
}

bool failure_rules_inherit(struct command *command, struct failure *root)
{
    if (!command_fail(command, root))
        return false;
    note_skipped(command, root, COMMAND_FAILED);
    return true;
}

static void refuse_for_wait_list(struct command *command)
{
    struct failure *own = NULL;
    if (command->abandoned)
        own = failure_create(FAILURE_ABANDONED, command->name, FAILURE_NO_SITE,
                             "%s failed: it waits for a user event that was released unset",
                             command->name);
    failure_release(atomic_exchange(&command->failure, own));
    command->outcome = COMMAND_WAIT_LIST_FAILED;
}

bool failure_rules_admit(struct command *command)
{
    if (command->inherited) {
        skip(command, command->inherited, COMMAND_WAIT_LIST_FAILED);
        return false;
    }
    if (command->abandoned || command->cancelled) {
        refuse_for_wait_list(command);
        return false;
    }
    if (command->has_run)
        return false;
    command->failure_stamp = ranges_stamp();
    if (command->type->resize)
        command->type->resize(command);
    struct failure *root = command->units && !command->skipped ? failed_input(command) : NULL;
    if (root)
        skip(command, root, COMMAND_FAILED);
    return !atomic_load_explicit(&command->failure, memory_order_relaxed);
}

static void fail_outputs(struct command *command, struct failure *failure)
{
    if (command->type->failed)
        command->type->failed(command);
    for (uint32_t i = 0; command->units && i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (use->allocation && (use->access & WEFT_ACCESS_WRITE) && use->span.size[0])
            ranges_fail(use->allocation, &use->span, failure);
    }
}

static void heal_outputs(const struct command *command)
{
    for (uint32_t i = 0; command->units && i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (use->access == WEFT_ACCESS_WRITE && !use->argument_number &&
            ranges_any(use->allocation))
            ranges_heal(use->allocation, &use->span, command->failure_stamp);
    }
}

static void (*observe)(const struct command *command);

void failure_rules_observe(void (*observer)(const struct command *command))
{
    observe = observer;
}

void failure_rules_settle(struct command *command)
{
    if (observe && settings_check())
        observe(command);
    struct failure *failure = atomic_load_explicit(&command->failure, memory_order_acquire);
    if (!failure) {
        if (command->outcome == COMMAND_COMPLETE)
            heal_outputs(command);
        return;
    }
    if (command->outcome == COMMAND_COMPLETE)
        command->outcome = COMMAND_FAILED;
    fail_outputs(command, failure);
    if (!command->skipped)
        command->stream->hooks->report(command->stream, failure);
}

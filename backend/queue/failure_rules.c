#include "backend/queue/failure_rules.h"

#include "backend/queue/stream_state.h"
#include "memory/ranges.h"
#include "support/log.h"

static struct failure *failed_input(const struct command *command)
{
    for (uint32_t i = 0; i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (!(use->access & WEFT_ACCESS_READ) || !ranges_any(use->allocation))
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

// Takes the reference. The root replaces any failure that the command was made with.
static void skip(struct command *command, struct failure *root, int outcome)
{
    if (log_enabled())
        log_skipped(command, root);
    failure_note_skipped(root, command->name);
    failure_release(atomic_exchange(&command->failure, root));
    command->outcome = outcome;
    command->skipped = true;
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
    command->failure_stamp = ranges_stamp();
    if (command->type->resize)
        command->type->resize(command);
    struct failure *root = command->units ? failed_input(command) : NULL;
    if (root)
        skip(command, root, COMMAND_FAILED);
    return !atomic_load_explicit(&command->failure, memory_order_relaxed);
}

static void fail_outputs(const struct command *command, struct failure *failure)
{
    for (uint32_t i = 0; command->units && i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (use->allocation && (use->access & WEFT_ACCESS_WRITE))
            ranges_fail(use->allocation, &use->span, failure);
    }
}

static void heal_outputs(const struct command *command)
{
    for (uint32_t i = 0; command->units && i < command->use_count; i++) {
        const struct command_use *use = &command->uses[i];
        if (use->access == WEFT_ACCESS_WRITE && ranges_any(use->allocation))
            ranges_heal(use->allocation, &use->span, command->failure_stamp);
    }
}

void failure_rules_settle(struct command *command)
{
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

// Finds commands that touch the same bytes with nothing to order them.
//
// Only what the application has asked for orders two commands: a queue, a wait list, or the host's
// having learnt that the first has ended before it let the second go. So a race is found whichever
// of the two ran first, and however long before.
#pragma once

#include "backend/queue/stream_state.h"
#include "support/list.h"

enum command_role {
    COMMAND_ROLE_PLAIN,
    COMMAND_ROLE_MAP, // the host has its bytes until an unmap whose use starts where its own does
    COMMAND_ROLE_UNMAP,
    COMMAND_ROLE_CALLS_HOST, // when it runs, the host learns what has come before it
};

// What orders a command that has not ended.
struct command_order {
    struct list link;
    uint64_t submitted; // by a count of what the host has done
    bool follows_all;   // the earlier commands of its stream
    bool is_barrier;
    enum command_role role;
    uint32_t wait_count;
    struct command **wait_list; // retained by the caller
};

// The caller sets all but the first two members. Each call is followed by one of command_races_end,
// with a command that has no stream if that was never submitted.
void command_races_begin(struct command_order *order);
void command_races_end(struct command_order *order, const struct command *command);

// Before the host ends a user event.
void command_races_set_event(const struct command *event);

// Before a command with COMMAND_ROLE_CALLS_HOST runs.
void command_races_call_host(const struct command_order *order, const struct command *command);

// The host has learnt that a command has ended.
void command_races_learn(const struct command *command);

// The same of the commands that a stream had at a time that command_races_now gave.
uint64_t command_races_now(void);
void command_races_learn_stream(const struct stream *stream, uint64_t then);

// Before their addresses are used again. `allocation` is NULL unless it goes with its owner.
void command_races_forget_stream(const struct stream *stream);
void command_races_forget_memory(const void *owner, const struct allocation *allocation);

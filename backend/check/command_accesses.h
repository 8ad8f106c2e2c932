// What a command has done to buffers and images, kept after it has ended, and whether that collides
// with what another has done.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/command.h"

struct command_access {
    // These two only name their objects, and may outlive them.
    const void *owner;
    const struct allocation *_Atomic allocation;
    struct span span;
    const char *base;                 // where the argument points, or else the allocation starts
    uint32_t access, argument_number; // as in struct command_use
};

// Constant, but for `footprints` and the names of allocations that have gone. Release through
// `counted`.
struct command_accesses {
    struct counted counted;
    const char *name;                          // a kernel's is its code's
    const struct code *code;                   // retained; NULL unless it is a launch
    struct weft_launch *launch;                // the same
    struct weft_footprint *_Atomic footprints; // NULL until they are needed
    bool is_vague;   // it is the application's code, which may use any of its bytes
    bool is_mapping; // it stands for what the host does between a map and its unmap
    uint32_t count;
    struct command_access list[];
};

// For a command that has run. NULL if it has touched nothing, or there is no memory.
struct command_accesses *command_accesses_create(const struct command *command, bool is_mapping);

// A quick test, by whole arguments: whether they have bytes in common that one of them writes.
bool command_accesses_may_collide(const struct command_accesses *left,
                                  const struct command_accesses *right);

// Reports a race if both are sure to touch a byte that one writes. `note` says why nothing orders
// them. The search takes its steps from `budget`.
void command_accesses_compare(struct command_accesses *earlier, struct command_accesses *later,
                              const char *note, int64_t *budget);

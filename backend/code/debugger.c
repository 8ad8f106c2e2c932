#include "backend/code/debugger.h"

#include "support/lock.h"

enum action { ACTION_NONE, ACTION_ADD, ACTION_REMOVE };

struct descriptor {
    uint32_t version;
    uint32_t action;
    struct debugger_entry *changed;
    struct debugger_entry *first;
};

// A debugger finds these two by name, so they are exported, to survive stripping. It stops in the
// function, and reads what has changed.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)
__attribute__((visibility("default"))) struct descriptor __jit_debug_descriptor = {.version = 1};

__attribute__((visibility("default"), noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,misc-use-internal-linkage)

static struct lock lock; // guards the descriptor

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&lock);
}

static void announce(enum action action, struct debugger_entry *entry)
{
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.changed = entry;
    __jit_debug_register_code();
}

void debugger_add(struct debugger_entry *entry)
{
    lock_acquire(&lock);
    entry->previous = NULL;
    entry->next = __jit_debug_descriptor.first;
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    announce(ACTION_ADD, entry);
    lock_release(&lock);
}

void debugger_remove(struct debugger_entry *entry)
{
    lock_acquire(&lock);
    if (entry->next)
        entry->next->previous = entry->previous;
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    announce(ACTION_REMOVE, entry);
    lock_release(&lock);
}

// Shows loaded code to debuggers, through the interface that gdb and lldb have for JIT compilers.
#pragma once

#include <stdint.h>

// The interface fixes this layout.
struct debugger_entry {
    struct debugger_entry *next, *previous; // guarded by the lock in debugger.c
    const void *file;                       // ELF, with the addresses at which the code lies
    uint64_t file_size;
};

void debugger_add(struct debugger_entry *entry);
void debugger_remove(struct debugger_entry *entry);

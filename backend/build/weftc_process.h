// One `weftc --serve` process, which is not the host's child. The host may close its socket.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// All zero when it is not running.
struct weftc_process {
    pid_t id;
    bool is_adopted; // it has become the host's child after all, and the host may reap it
    int socket;
    dev_t device; // with the inode, tells our socket from a later user of its descriptor
    ino_t inode;
};

// Returns 0 or an errno value.
int weftc_process_start(struct weftc_process *process, const char *path);

bool weftc_process_is_open(const struct weftc_process *process);

// Hangs up, and gives it a moment to end.
void weftc_process_stop(struct weftc_process *process);

// For the child of a fork: closes its copy of the socket, and leaves the parent's process alone.
void weftc_process_forget(struct weftc_process *process);

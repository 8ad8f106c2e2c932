// One `weftc --serve` process. The host may reap it, ignore SIGCHLD or close its socket.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// All zero when it is not running.
struct server {
    pid_t process;
    int socket;
    dev_t device; // with the inode, tells our socket from a later user of its descriptor
    ino_t inode;
};

// Returns 0 or an errno value.
int server_start(struct server *server, const char *path);

bool server_is_open(const struct server *server);

// Hangs up, and collects the process. Returns how it ended, in words.
const char *server_stop(struct server *server);

// For the child of a fork: closes its copy of the socket, and leaves the parent's process alone.
void server_forget(struct server *server);

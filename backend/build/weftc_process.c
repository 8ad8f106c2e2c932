#include "backend/build/weftc_process.h"

#include "support/clock.h"
#include "support/cpu.h"
#include "support/log.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_VARIABLES 16
#define EXIT_WAIT_MILLISECONDS 200

// The rest of the host's environment stays behind, its preloads and library paths above all.
static void choose_environment(char **chosen, char *isa)
{
    static const char *const kept[] = {
        "ASAN_OPTIONS=", "LSAN_OPTIONS=", "TSAN_OPTIONS=", "UBSAN_OPTIONS=", "QEMU_LD_PREFIX="};
    size_t count = 0;
    chosen[count++] = isa;
    for (char **variable = environ; variable && *variable && count < MOST_VARIABLES; variable++)
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (!strncmp(*variable, kept[i], strlen(kept[i])))
                chosen[count++] = *variable;
    chosen[count] = NULL;
}

static int arrange_files(posix_spawn_file_actions_t *actions, int socket)
{
    int error = posix_spawn_file_actions_adddup2(actions, socket, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error && !log_enabled())
        error = posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, STDERR_FILENO + 1);
}

static int spawn(pid_t *id, const char *path, int socket)
{
    char isa[32];
    snprintf(isa, sizeof isa, "WEFT_ISA=%s", cpu_get()->isa);
    char *environment[MOST_VARIABLES + 1];
    choose_environment(environment, isa);

    // In a group of its own, it does not get the terminal's Ctrl-C, which many hosts survive.
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    char *arguments[] = {(char *)path, "--serve", NULL};
    int error = arrange_files(&actions, socket);
    if (!error)
        error = posix_spawn(id, path, &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int weftc_process_start(struct weftc_process *process, const char *path)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    // A host that has closed its standard streams must not print into the socket.
    int socket = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct stat status = {0};
    pid_t id = 0;
    int error = socket < 0 || fstat(socket, &status) ? errno : spawn(&id, path, ends[1]);
    close(ends[0]);
    close(ends[1]);
    if (!error) {
        *process = (struct weftc_process){id, socket, status.st_dev, status.st_ino};
        log_note("started %s as process %d", path, id);
    } else if (socket >= 0) {
        close(socket);
    }
    return error;
}

bool weftc_process_is_open(const struct weftc_process *process)
{
    struct stat status;
    return process->id && !fstat(process->socket, &status) && status.st_dev == process->device &&
           status.st_ino == process->inode;
}

void weftc_process_forget(struct weftc_process *process)
{
    if (weftc_process_is_open(process))
        close(process->socket);
    *process = (struct weftc_process){0};
}

const char *weftc_process_stop(struct weftc_process *process)
{
    pid_t id = process->id;
    weftc_process_forget(process);
    // It is never signalled, nor waited for without end: once the host reaps it, the id is free.
    int status = 0;
    pid_t found = id ? 0 : -1;
    for (int i = 0; !found && i < EXIT_WAIT_MILLISECONDS; i++) {
        found = waitpid(id, &status, WNOHANG);
        if (!found)
            clock_sleep(CLOCK_MILLISECOND);
    }
    const char *signal = found > 0 && WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status)) : NULL;
    if (signal)
        return signal;
    return found > 0 && WEXITSTATUS(status) == 127 ? "a library that it needs is missing"
                                                   : "it exited or was killed";
}

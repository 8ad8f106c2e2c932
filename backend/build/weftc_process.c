#include "backend/build/weftc_process.h"

#include "compiler/abi/protocol.h"
#include "support/clock.h"
#include "support/cpu.h"
#include "support/log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_VARIABLES 16
#define EXIT_WAIT_MILLISECONDS 200
#define GO_BETWEEN_STACK_SIZE (64 << 10)

// clone(), by the name that ThreadSanitizer does not intercept: it takes every clone for a fork.
int clone_unseen(int (*function)(void *), void *stack, int flags, void *argument,
                 ...) __asm__("__clone");

// The rest of the host's environment stays behind, its preloads and library paths above all.
static void choose_environment(char **chosen, char *isa, char *host)
{
    static const char *const kept[] = {
        "ASAN_OPTIONS=", "LSAN_OPTIONS=", "TSAN_OPTIONS=", "UBSAN_OPTIONS=", "QEMU_LD_PREFIX="};
    size_t count = 0;
    chosen[count++] = isa;
    chosen[count++] = host;
    for (char **variable = environ; variable && *variable && count < MOST_VARIABLES; variable++)
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (!strncmp(*variable, kept[i], strlen(kept[i])))
                chosen[count++] = *variable;
    chosen[count] = NULL;
}

// weftc itself closes whatever else it inherits.
static int arrange_files(posix_spawn_file_actions_t *actions, int socket)
{
    int error = posix_spawn_file_actions_adddup2(actions, socket, STDIN_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (!error && !log_enabled())
        error = posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    return error;
}

struct launch {
    char *arguments[3];
    char *environment[MOST_VARIABLES + 1];
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    int socket; // weftc's end
};

struct outcome {
    int error;
    pid_t id;
};

// It answers through the socket, since qemu and Valgrind give it a copy of the host's memory.
static int go_between(void *argument)
{
    const struct launch *launch = argument;
    struct outcome outcome = {0};
    outcome.error = posix_spawn(&outcome.id, launch->arguments[0], &launch->actions,
                                &launch->attributes, launch->arguments, launch->environment);
    return send(launch->socket, &outcome, sizeof outcome, MSG_NOSIGNAL) < 0;
}

// A host may wait for all of its children, or count them, so weftc must not be one. A go-between
// starts it and leaves it an orphan. The go-between borrows our memory, as after vfork(), and has
// no exit signal, which hides it from SIGCHLD and from wait(). Returns 0 or an errno value.
static int run_go_between(struct launch *launch)
{
    char *stack = malloc(GO_BETWEEN_STACK_SIZE);
    if (!stack)
        return ENOMEM;
    // It must run none of the host's signal handlers or cancellation handlers.
    sigset_t all, mask;
    int cancellation;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    char *top = stack + GO_BETWEEN_STACK_SIZE;
    pid_t id = clone_unseen(go_between, top, CLONE_VM | CLONE_VFORK, launch);
    if (id < 0 && errno == EINVAL) // qemu insists on the signal
        id = clone_unseen(go_between, top, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    int error = id < 0 ? errno : 0;
    if (!error)
        TEMP_FAILURE_RETRY(waitpid(id, NULL, __WALL));
    pthread_setcancelstate(cancellation, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    free(stack);
    return error;
}

static struct outcome spawn(const char *path, const int ends[2])
{
    struct launch launch = {.arguments = {(char *)path, "--serve"}, .socket = ends[1]};
    char isa[32], host[32];
    snprintf(isa, sizeof isa, "WEFT_ISA=%s", cpu_get()->isa);
    snprintf(host, sizeof host, WEFT_HOST_VARIABLE "=%d", getpid());
    choose_environment(launch.environment, isa, host);

    // In a group of its own, it does not get the terminal's Ctrl-C, which many hosts survive.
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&launch.attributes);
    posix_spawnattr_setsigmask(&launch.attributes, &none);
    posix_spawnattr_setflags(&launch.attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

    posix_spawn_file_actions_init(&launch.actions);
    struct outcome outcome = {.error = arrange_files(&launch.actions, ends[1])};
    if (!outcome.error)
        outcome.error = run_go_between(&launch);
    if (!outcome.error && recv(ends[0], &outcome, sizeof outcome, MSG_DONTWAIT) != sizeof outcome)
        outcome.error = ECHILD;
    posix_spawn_file_actions_destroy(&launch.actions);
    posix_spawnattr_destroy(&launch.attributes);
    return outcome;
}

// A subreaper or the first process of a PID namespace gets every orphan below it.
static bool is_adopted(pid_t id)
{
    siginfo_t unused;
    return !waitid(P_PID, (id_t)id, &unused, WEXITED | WNOHANG | WNOWAIT);
}

int weftc_process_start(struct weftc_process *process, const char *path)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    // A host that has closed its standard streams must not print into the socket.
    int socket = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct stat status = {0};
    struct outcome outcome =
        socket < 0 || fstat(socket, &status) ? (struct outcome){.error = errno} : spawn(path, ends);
    close(ends[0]);
    close(ends[1]);
    if (!outcome.error) {
        *process = (struct weftc_process){outcome.id, is_adopted(outcome.id), socket, status.st_dev,
                                          status.st_ino};
        log_note("started %s as process %d", path, outcome.id);
    } else if (socket >= 0) {
        close(socket);
    }
    return outcome.error;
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

// It is never signalled, nor waited for without end: once it is reaped, its id is free for another.
void weftc_process_stop(struct weftc_process *process)
{
    if (weftc_process_is_open(process) && !shutdown(process->socket, SHUT_WR))
        poll(&(struct pollfd){process->socket, POLLRDHUP, 0}, 1, EXIT_WAIT_MILLISECONDS);
    pid_t child = process->is_adopted ? process->id : 0;
    weftc_process_forget(process);
    for (int i = 0; child && i < EXIT_WAIT_MILLISECONDS && !waitpid(child, NULL, WNOHANG); i++)
        clock_sleep(CLOCK_MILLISECOND);
}

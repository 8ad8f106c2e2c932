#include "cli/program.h"

#include "cli/paths.h"

#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// As in a shell.
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

void program_set(const char *name, const char *value)
{
    if (setenv(name, value, 1))
        err(EXIT_FAILURE, "cannot set %s", name);
}

void program_offer_only_weft(void)
{
    // A library and not a folder, to which pyopencl's loader would add the drivers of other wheels.
    // Khronos's loader takes it for a folder, and finds nothing there.
    struct path driver = path_beside_program(DRIVER_FILE);
    program_set("OCL_ICD_VENDORS", driver.text);

    struct path entry = path_beside_program("libweft-khronos.so");
    if (strchr(entry.text, ':'))
        errx(EXIT_FAILURE, "loaders cannot take a path with a colon in it: %s", entry.text);
    program_set("OCL_ICD_FILENAMES", entry.text);
    // This would make ocl-icd accept that entry as well.
    unsetenv("OCL_ICD_ASSUME_ICD_EXTENSION");

    // DPC++ comes with a list that allows only Intel's drivers.
    program_set("SYCL_DEVICE_ALLOWLIST", "BackendName:opencl");
}

void program_become(char **words)
{
    execvp(words[0], words);
    int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    warn("cannot run %s", words[0]);
    _exit(status); // a child must leave the scratch folder alone
}

// The terminal sends its signals to the child as well, and a second one may mean more to it.
static int await_child(pid_t child, const sigset_t *signals)
{
    for (int status;;) {
        pid_t ended = waitpid(child, &status, WNOHANG);
        if (ended < 0)
            err(EXIT_FAILURE, "cannot wait for the program");
        if (ended)
            return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status);
        siginfo_t received;
        if (sigwaitinfo(signals, &received) > 0 && received.si_signo != SIGCHLD &&
            received.si_code != SI_KERNEL)
            kill(child, received.si_signo);
    }
}

int program_run(char **words, int output)
{
    static const int awaited[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); // one that is ignored leaves no status
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = fork();
    if (child < 0)
        err(EXIT_FAILURE, "cannot run %s", words[0]);
    if (!child) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (output >= 0)
            dup2(output, STDOUT_FILENO);
        program_become(words);
    }
    int status = await_child(child, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

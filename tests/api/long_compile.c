// A compile that takes long says so on a terminal. The compiler is stopped, to make it take long.
#include "tests/harness/harness.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int terminal;
static pid_t compiler;
static char said[256];

static void *resume_once_told(void *unused)
{
    if (poll(&(struct pollfd){terminal, POLLIN, 0}, 1, 60000) == 1)
        CHECK(read(terminal, said, sizeof said - 1) > 0);
    kill(compiler, SIGCONT);
    return unused;
}

TEST(the_kernel_is_named_after_ten_seconds)
{
    cl_kernel kernel =
        harness_kernel("kernel void slow(global int *out) { *out = 1; }", "slow", "");
    cl_mem out = harness_buffer(sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, out);
    terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || unlockpt(terminal) || harness_list_compilers(&compiler, 1) != 1)
        harness_abandon("there is no terminal, or no compiler");
    int saved = dup(STDERR_FILENO), screen = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    pthread_t reader;
    CHECK(!kill(compiler, SIGSTOP));
    CHECK(!pthread_create(&reader, NULL, resume_once_told, NULL));
    dup2(screen, STDERR_FILENO);
    harness_run(kernel, 1, 0);
    dup2(saved, STDERR_FILENO);
    pthread_join(reader, NULL);
    CHECK_CONTAINS(said, "weft: still compiling slow after 10 seconds");
    close(screen);
    close(saved);
    close(terminal);
    CHECK_CL(clReleaseMemObject(out));
    CHECK_CL(clReleaseKernel(kernel));
}

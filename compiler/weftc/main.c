// weftc: Weft's compiler, as a command and as the driver's helper process.
#include "compiler/weftc/command.h"
#include "compiler/weftc/server.h"
#include "compiler/weftc/thread.h"
#include "support/cache_folder.h"

#include <malloc.h>
#include <stdlib.h>

static void *run_command(void *flags)
{
    return command_run(flags) ? flags : NULL;
}

static int compile(struct flags *flags)
{
    pthread_t thread;
    void *result = NULL;
    if (thread_start_deep(&thread, run_command, flags))
        pthread_join(thread, &result);
    else
        fputs("weftc: cannot start a thread\n", stderr);
    return result ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int show_cache(bool clear)
{
    const char *problem;
    const char *folder = cache_folder(&problem);
    if (!folder) {
        fprintf(stderr, "weftc: there is no cache: %s\n", problem);
        return EXIT_FAILURE;
    }
    struct cache_usage usage = cache_folder_trim(folder, clear ? 0 : UINT64_MAX);
    printf("%s: %zu entries, %.1f MiB of %lu MiB\n", folder, usage.entries,
           (double)usage.bytes / (1 << 20), cache_folder_limit() >> 20);
    return clear && usage.entries ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(struct flags *flags)
{
    switch (flags->action) {
    case ACTION_SERVE:
        return server_run();
    case ACTION_SHOW_CACHE:
    case ACTION_CLEAR_CACHE:
        return show_cache(flags->action == ACTION_CLEAR_CACHE);
    default:
        return compile(flags);
    }
}

int main(int count, char **words)
{
    // One heap that keeps what it has: faulting the same pages in again is much of a small compile.
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_TOP_PAD, 8 << 20);
    struct flags flags;
    flags_parse(count, words, &flags);
    int status = run(&flags);
    free(flags.options.data);
    return status;
}

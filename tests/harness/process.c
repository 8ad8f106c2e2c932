#include "tests/harness/harness.h"

#include "compiler/abi/protocol.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Reads to the end, and closes the file.
static char *read_all(FILE *file)
{
    char *text;
    size_t size;
    FILE *copy = open_memstream(&text, &size);
    char block[4096];
    while (!feof(file) && !ferror(file))
        fwrite(block, 1, fread(block, 1, sizeof block, file), copy);
    fclose(copy);
    fclose(file);
    return text;
}

char *harness_read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        harness_abandon("cannot read %s: %s", path, strerror(errno));
    return read_all(file);
}

void harness_write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file))
        harness_abandon("cannot write %s: %s", path, strerror(errno));
}

static size_t list_length(const char *const *list)
{
    size_t length = 0;
    while (list && list[length])
        length++;
    return length;
}

static bool is_overridden(const char *entry, const char *const *settings)
{
    size_t length = strcspn(entry, "=");
    for (; settings && *settings; settings++)
        if (strcspn(*settings, "=") == length && !strncmp(*settings, entry, length))
            return true;
    return false;
}

static const char **environment_with(const char *const *settings)
{
    size_t room = list_length((const char *const *)environ) + list_length(settings) + 1;
    const char **entries = calloc(room, sizeof *entries);
    size_t count = 0;
    for (char **entry = environ; *entry; entry++)
        if (!is_overridden(*entry, settings))
            entries[count++] = *entry;
    for (; settings && *settings; settings++)
        if (strchr(*settings, '='))
            entries[count++] = *settings;
    return entries;
}

static struct harness_outcome run(const char *const *command, const char *const *settings)
{
    // A file and not a pipe, which a compiler process that outlives the child would hold open.
    int output = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    const char **environment = environment_with(settings);
    pid_t child;
    int error = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command,
                             (char *const *)environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    int status;
    if (error || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        harness_abandon("cannot run %s: %s", command[0], strerror(error ? error : errno));
    lseek(output, 0, SEEK_SET);
    return (struct harness_outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .output = read_all(fdopen(output, "r")),
    };
}

const char *harness_emulator(void)
{
    return getenv("HARNESS_EMULATOR");
}

static unsigned machine_of(const char *program)
{
    Elf64_Ehdr header = {0};
    FILE *file = fopen(program, "re");
    if (!file)
        return EM_NONE;
    bool is_whole = fread(&header, sizeof header, 1, file) == 1;
    fclose(file);
    return is_whole ? header.e_machine : EM_NONE;
}

struct harness_outcome harness_command(const char *const *command, const char *const *settings)
{
    if (!harness_emulator() || machine_of(command[0]) != EM_AARCH64)
        return run(command, settings);
    size_t length = list_length(command);
    const char **emulated = calloc(length + 2, sizeof *emulated);
    emulated[0] = harness_emulator();
    memcpy(emulated + 1, command, length * sizeof *command);
    struct harness_outcome outcome = run(emulated, settings);
    free(emulated);
    return outcome;
}

struct harness_outcome harness_spawn(const char *test, const char *const *settings)
{
    char *program = realpath("/proc/self/exe", NULL);
    struct harness_outcome outcome =
        harness_command((const char *[]){program, test, NULL}, settings);
    free(program);
    return outcome;
}

void harness_check_child(const char *test, const char *const *settings)
{
    struct harness_outcome outcome = harness_spawn(test, settings);
    CHECK_THAT(outcome.status == 0, "%s (%s) ended with status %d:\n%s", test,
               settings && *settings ? *settings : "no settings", outcome.status, outcome.output);
    free(outcome.output);
}

int harness_count_output(const char *test, const char *const *settings, const char *part)
{
    struct harness_outcome outcome = harness_spawn(test, settings);
    CHECK_THAT(outcome.status == 0, "%s ended with %d: %s", test, outcome.status, outcome.output);
    int count = 0;
    for (const char *text = outcome.output; (text = strstr(text, part)); text++)
        count++;
    free(outcome.output);
    return count;
}

// A process that has ended has no environment.
int harness_list_compilers(pid_t *processes, int limit)
{
    char mark[32], text[256];
    size_t length = (size_t)snprintf(mark, sizeof mark, WEFT_HOST_VARIABLE "=%d", getpid()) + 1;
    glob_t found = {0};
    glob("/proc/[0-9]*/environ", GLOB_NOSORT, NULL, &found);
    int count = 0;
    for (size_t i = 0; i < found.gl_pathc && count < limit; i++) {
        int file = open(found.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        if (file < 0)
            continue;
        ssize_t size = read(file, text, sizeof text);
        close(file);
        if (size > 0 && memmem(text, (size_t)size, mark, length))
            processes[count++] = (pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
    }
    globfree(&found);
    return count;
}

// Sanitizers let no thread join the first, so this waits for it to be a zombie.
static void *outlive_first_thread(void *rest)
{
    for (bool has_ended = false; !has_ended; usleep(1000)) {
        char *status = harness_read_file("/proc/self/stat");
        has_ended = strstr(status, ") Z ");
        free(status);
    }
    ((void (*)(void))rest)();
    _exit(CU_get_number_of_failures() != 0);
}

void harness_end_first_thread(void (*rest)(void))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, outlive_first_thread, (void *)rest))
        harness_abandon("cannot start a thread");
    pthread_exit(NULL);
}

#include "tests/soak/footprint.h"

#include "tests/harness/harness.h"

#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static FILE *open_report(pid_t process, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    return fopen(path, "re");
}

// Empty if the process has gone.
static void read_line(pid_t process, const char *name, char *line, int size)
{
    FILE *file = open_report(process, name);
    if (!file || !fgets(line, size, file))
        *line = '\0';
    if (file)
        fclose(file);
}

static long count_mappings(pid_t process)
{
    FILE *file = open_report(process, "maps");
    if (!file)
        return 0;
    long count = 0;
    for (int letter; (letter = fgetc(file)) != EOF;)
        count += letter == '\n';
    fclose(file);
    return count;
}

static long count_descriptors(pid_t process)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", process);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    long count = (long)found.gl_pathc;
    globfree(&found);
    return count;
}

static struct footprint footprint_of(pid_t process)
{
    char line[128];
    read_line(process, "statm", line, sizeof line);
    long pages = strtol(strchrnul(line, ' '), NULL, 10);
    return (struct footprint){{[FOOTPRINT_DESCRIPTORS] = count_descriptors(process),
                               [FOOTPRINT_MAPPINGS] = count_mappings(process),
                               [FOOTPRINT_RESIDENT_KIB] = pages * (getpagesize() / 1024)}};
}

struct footprint footprint_of_host(void)
{
    malloc_trim(0);
    struct footprint footprint = footprint_of(getpid());
    struct mallinfo2 heap = mallinfo2();
    footprint.of[FOOTPRINT_HEAP_KIB] = (long)((heap.uordblks + heap.hblkhd) / 1024);
    return footprint;
}

struct footprint footprint_of_compilers(void)
{
    pid_t processes[64];
    int count = harness_list_compilers(processes, sizeof processes / sizeof *processes);
    struct footprint most = {0};
    for (int i = 0; i < count; i++) {
        struct footprint one = footprint_of(processes[i]);
        for (int measure = 0; measure < FOOTPRINT_MEASURES; measure++)
            most.of[measure] = MAX(most.of[measure], one.of[measure]);
    }
    return most;
}

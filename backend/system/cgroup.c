#include "backend/system/cgroup.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROOT "/sys/fs/cgroup"

// Reads up to two positive numbers. "max", -1 and a missing file give 0.
static void read_numbers(const char *folder, const char *name, uint64_t numbers[2])
{
    numbers[0] = numbers[1] = 0;
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return;
    char line[64];
    if (fgets(line, sizeof line, file) && *line != '-') {
        char *rest;
        numbers[0] = strtoull(line, &rest, 10);
        numbers[1] = strtoull(rest, NULL, 10);
    }
    fclose(file);
}

static uint64_t cpu_limit_of(const char *folder, bool unified)
{
    uint64_t quota[2];
    read_numbers(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (quota[0] && !unified) {
        uint64_t period[2];
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] && quota[1] ? (quota[0] + quota[1] - 1) / quota[1] : UINT64_MAX;
}

static uint64_t memory_limit_of(const char *folder, bool unified)
{
    uint64_t limit[2];
    read_numbers(folder, unified ? "memory.max" : "memory.limit_in_bytes", limit);
    return limit[0] ? limit[0] : UINT64_MAX;
}

typedef uint64_t limit_function(const char *folder, bool unified);

static uint64_t tightest_above(const char *controller, const char *group, limit_function *limit_of)
{
    char *folder;
    if (asprintf(&folder, ROOT "%s%s%s", *controller ? "/" : "", controller,
                 strcmp(group, "/") ? group : "") < 0)
        return UINT64_MAX;
    char *top = folder + strlen(ROOT) + (*controller ? 1 + strlen(controller) : 0);
    uint64_t tightest = UINT64_MAX;
    for (char *end = top + strlen(top); end; end = strrchr(top, '/')) {
        *end = '\0';
        uint64_t limit = limit_of(folder, !*controller);
        if (limit < tightest)
            tightest = limit;
    }
    free(folder);
    return tightest;
}

static bool lists(char *controllers, const char *controller)
{
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (!strcmp(name, controller))
            return true;
    }
    return false;
}

// Each line is "id:controllers:group", and the unified hierarchy lists no controllers.
static uint64_t tightest_limit(const char *controller, limit_function *limit_of)
{
    FILE *file = fopen("/proc/thread-self/cgroup", "re");
    if (!file)
        return UINT64_MAX;
    uint64_t tightest = UINT64_MAX;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        bool unified = controllers && !*controllers;
        if (!group || !(unified || lists(controllers, controller)))
            continue;
        uint64_t limit = tightest_above(unified ? "" : controller, group, limit_of);
        if (limit < tightest)
            tightest = limit;
    }
    free(line);
    fclose(file);
    return tightest;
}

uint64_t cgroup_cpu_limit(void)
{
    return tightest_limit("cpu", cpu_limit_of);
}

uint64_t cgroup_memory_limit(void)
{
    return tightest_limit("memory", memory_limit_of);
}

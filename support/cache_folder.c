#include "support/cache_folder.h"

#include "support/settings.h"
#include "support/wire.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_MEBIBYTES 1024

static pthread_once_t once = PTHREAD_ONCE_INIT;
static char folder_path[PATH_MAX];
static const char *folder_problem;
static uint64_t limit;

static bool name_base(char base[PATH_MAX])
{
    const char *chosen = settings_text("WEFT_CACHE_DIR");
    const char *caches = settings_text("XDG_CACHE_HOME");
    const char *home = settings_text("HOME");
    int length = -1;
    if (chosen)
        length = snprintf(base, PATH_MAX, "%s", chosen);
    else if (caches && caches[0] == '/')
        length = snprintf(base, PATH_MAX, "%s/weft", caches);
    else if (home && !access(home, F_OK))
        length = snprintf(base, PATH_MAX, "%s/.cache/weft", home);
    return length > 0 && length < PATH_MAX;
}

static void make_folders(char *path)
{
    if (!access(path, F_OK))
        return;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

// Whether no stranger can swap what is in this folder for something else.
static bool is_settled(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) &&
           (!(status->st_mode & S_IWOTH) || (status->st_mode & S_ISVTX));
}

static const char *open_folder(void)
{
    char base[PATH_MAX];
    char resolved[PATH_MAX];
    struct stat status;
    if (!limit)
        return "WEFT_CACHE_SIZE is 0";
    if (!name_base(base))
        return "none of WEFT_CACHE_DIR, XDG_CACHE_HOME and HOME names a folder";
    make_folders(base);
    if (!realpath(base, resolved) || stat(resolved, &status))
        return "its folder cannot be made";
    if (!is_settled(&status))
        return "another user may change its folder";
    // A folder of our own, so that trimming never meets the user's files.
    if (snprintf(folder_path, PATH_MAX, "%s/entries-%u", resolved, geteuid()) >= PATH_MAX - 64)
        return "the path of its folder is too long";
    if (lstat(folder_path, &status) &&
        ((mkdir(folder_path, S_IRWXU) && errno != EEXIST) || lstat(folder_path, &status)))
        return "its folder cannot be made";
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & (S_IWGRP | S_IWOTH)))
        return "another user may change its folder";
    return NULL;
}

static void find_folder(void)
{
    limit = (uint64_t)settings_integer("WEFT_CACHE_SIZE", 0, 1 << 24, DEFAULT_MEBIBYTES) << 20;
    folder_problem = open_folder();
}

const char *cache_folder(const char **problem)
{
    pthread_once(&once, find_folder);
    *problem = folder_problem;
    return folder_problem ? NULL : folder_path;
}

uint64_t cache_folder_limit(void)
{
    pthread_once(&once, find_folder);
    return limit;
}

struct entry {
    struct timespec used;
    uint64_t bytes;
    char name[64];
};

static int compare_age(const void *left, const void *right)
{
    struct timespec first = ((const struct entry *)left)->used;
    struct timespec second = ((const struct entry *)right)->used;
    if (first.tv_sec != second.tv_sec)
        return first.tv_sec < second.tv_sec ? -1 : 1;
    return (first.tv_nsec > second.tv_nsec) - (first.tv_nsec < second.tv_nsec);
}

static struct cache_usage list_entries(DIR *folder, struct wire_writer *entries)
{
    struct cache_usage usage = {0};
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        struct entry entry = {0};
        if (strlen(found->d_name) >= sizeof entry.name || !strcmp(found->d_name, CACHE_LOCK_FILE) ||
            fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) ||
            !S_ISREG(status.st_mode))
            continue;
        entry.used = status.st_mtim;
        entry.bytes = (uint64_t)status.st_size;
        memcpy(entry.name, found->d_name, strlen(found->d_name));
        wire_put_raw(entries, &entry, sizeof entry);
        usage.entries++;
        usage.bytes += entry.bytes;
    }
    return usage;
}

struct cache_usage cache_folder_trim(const char *folder, uint64_t bytes)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return (struct cache_usage){0};
    struct wire_writer list = {0};
    struct cache_usage usage = list_entries(listing, &list);
    struct entry *entries = (struct entry *)list.data;
    size_t count = list.size / sizeof *entries;
    if (count)
        qsort(entries, count, sizeof *entries, compare_age);
    for (size_t i = 0; i < count && (usage.bytes > bytes || !bytes); i++) {
        if (!unlinkat(dirfd(listing), entries[i].name, 0)) {
            usage.entries--;
            usage.bytes -= entries[i].bytes;
        }
    }
    free(list.data);
    closedir(listing);
    return usage;
}

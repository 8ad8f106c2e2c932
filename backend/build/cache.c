#include "backend/build/cache.h"

#include "support/cache_folder.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// An entry's time of change stands for its last use, and is renewed this often.
#define RENEW_SECONDS 3600
// The holder of a claim may be stopped in a debugger.
#define CLAIM_PATIENCE (30 * CLOCK_SECOND)

// The lock file holds the size of all entries. A lock on its first byte guards that number, and
// locks far past its end are claims.
#define USAGE_LOCK 0

static atomic_bool has_stopped_writing;

static const char *folder(void)
{
    static atomic_flag noted = ATOMIC_FLAG_INIT;
    const char *problem;
    const char *path = cache_folder(&problem);
    if (!path && !atomic_flag_test_and_set(&noted))
        log_note("there is no disk cache: %s", problem);
    return path;
}

bool cache_path(struct digest key, const char *suffix, char path[PATH_MAX])
{
    return folder() && snprintf(path, PATH_MAX, "%s/%016lx%016lx%s", folder(), key.words[0],
                                key.words[1], suffix) < PATH_MAX;
}

static bool strip_checksum(struct digest key, struct wire_writer *contents)
{
    struct digest checksum;
    if (contents->size < sizeof checksum)
        return false;
    contents->size -= sizeof checksum;
    memcpy(&checksum, contents->data + contents->size, sizeof checksum);
    return digest_equal(checksum, digest_extend(key, contents->data, contents->size));
}

bool cache_read(struct digest key, const char *suffix, struct wire_writer *contents)
{
    char path[PATH_MAX];
    int descriptor = cache_path(key, suffix, path)
                         ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                         : -1;
    contents->size = 0;
    if (descriptor < 0)
        return false;
    struct stat status;
    bool sound = !fstat(descriptor, &status) && S_ISREG(status.st_mode) &&
                 status.st_uid == geteuid() && (uint64_t)status.st_size <= cache_folder_limit() &&
                 file_read_descriptor(descriptor, contents) && strip_checksum(key, contents);
    if (sound && time(NULL) - status.st_mtime > RENEW_SECONDS)
        futimens(descriptor, NULL);
    close(descriptor);
    if (!sound) {
        log_note("ignoring the damaged cache entry %s", path);
        free(contents->data);
        *contents = (struct wire_writer){0};
    }
    return sound;
}

static bool set_lock(int descriptor, short type, off_t start, off_t length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return !fcntl(descriptor, F_OFD_SETLK, &range);
}

// Returns a descriptor of the lock file, or -1. Where the lock cannot be had, it goes on without.
static int lock_byte(off_t byte, uint64_t patience)
{
    char path[PATH_MAX];
    if (!folder() || snprintf(path, sizeof path, "%s/" CACHE_LOCK_FILE, folder()) >= PATH_MAX)
        return -1;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    uint64_t start = clock_now();
    while (descriptor >= 0 && !set_lock(descriptor, F_WRLCK, byte, 1) &&
           (errno == EAGAIN || errno == EACCES) && clock_now() - start < patience)
        clock_sleep(200 * CLOCK_MICROSECOND + (clock_now() - start) / 64);
    return descriptor;
}

int cache_claim(struct digest key)
{
    return lock_byte((off_t)(key.words[0] >> 2) | 1, CLAIM_PATIENCE);
}

void cache_unclaim(int claim)
{
    if (claim < 0)
        return;
    // Closing alone would leave it held by the child of a fork.
    set_lock(claim, F_UNLCK, 0, 0);
    close(claim);
}

static void count_bytes(uint64_t added)
{
    int descriptor = lock_byte(USAGE_LOCK, CLOCK_SECOND);
    if (descriptor < 0)
        return;
    uint64_t limit = cache_folder_limit();
    uint64_t usage;
    // The count only ever runs high, until a look at the folder puts it right.
    if (pread(descriptor, &usage, sizeof usage, 0) != sizeof usage || usage > limit - added)
        usage = cache_folder_trim(folder(), limit / 4 * 3).bytes;
    else
        usage += added;
    file_write_descriptor(descriptor, (struct bytes){(const char *)&usage, sizeof usage});
    cache_unclaim(descriptor);
}

void cache_stop_writing(void)
{
    has_stopped_writing = true;
}

bool cache_is_writable(void)
{
    return folder() && !has_stopped_writing;
}

static bool write_file(struct digest key, const char *suffix, struct bytes contents,
                       struct bytes trailer)
{
    char path[PATH_MAX];
    char temporary[PATH_MAX];
    uint64_t size = contents.size + trailer.size;
    if (has_stopped_writing || !cache_path(key, suffix, path) ||
        !cache_path(key, ".XXXXXX", temporary) || size > cache_folder_limit() / 2)
        return false;
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    bool written = descriptor >= 0 && file_write_descriptor(descriptor, contents) &&
                   file_write_descriptor(descriptor, trailer);
    if (descriptor >= 0)
        written = !close(descriptor) && written && !rename(temporary, path);
    if (written) {
        count_bytes(size);
        return true;
    }
    log_note("cannot write the cache entry %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        unlink(temporary);
    return false;
}

bool cache_write(struct digest key, const char *suffix, struct bytes contents)
{
    struct digest checksum = digest_extend(key, contents.data, contents.size);
    return write_file(key, suffix, contents,
                      (struct bytes){(const char *)&checksum, sizeof checksum});
}

void cache_write_plain(struct digest key, const char *suffix, struct bytes contents)
{
    char path[PATH_MAX];
    if (cache_path(key, suffix, path) && access(path, R_OK))
        write_file(key, suffix, contents, (struct bytes){0});
}

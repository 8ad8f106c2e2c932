// The list of mappings is slow to read, so it is read only when their total is large, and has
// changed. Nothing here allocates.
#include "backend/system/address_space.h"

#include "compiler/abi/variant.h"
#include "support/lock.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum finding { FINDING_NONE, FINDING_SMALL, FINDING_LARGE, FINDING_MASK };

// The enum finding of the latest answer, and above it the `signature` that it holds for, or 0.
static _Atomic uint64_t latest;

// Counts the times that the application may have handed new memory to kernels.
static _Atomic uint64_t handovers;
// The enum finding of an answer, and above it the `handovers` that came before it.
static _Atomic uint64_t current;

// The file of totals stays open, since opening it takes several times as long as reading it. The
// files are a thread's, because those of /proc/self are blank once the first thread has ended.
static struct {
    struct lock lock; // guards the rest
    int file;
    pid_t process; // that it describes; 0 while there is no file
    dev_t device;
    ino_t inode;
} kept;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&kept.lock);
}

// A host that has closed its standard streams expects to get their numbers back.
static int open_totals(void)
{
    int file = open("/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

// The host may have closed the descriptor and reused its number, or forked.
static bool keep_totals_open(bool anew)
{
    struct stat status;
    bool is_ours = kept.process && !fstat(kept.file, &status) && status.st_dev == kept.device &&
                   status.st_ino == kept.inode;
    if (is_ours && !anew && kept.process == getpid())
        return true;
    if (is_ours)
        close(kept.file);
    kept.process = 0;
    kept.file = open_totals();
    if (kept.file < 0)
        return false;
    if (fstat(kept.file, &status)) {
        close(kept.file);
        return false;
    }
    kept.process = getpid();
    kept.device = status.st_dev;
    kept.inode = status.st_ino;
    return true;
}

struct totals {
    uint64_t bytes;     // UINT64_MAX when unknown
    uint64_t signature; // changes with the mapped pages and with the writable ones; 0 when unknown
};

// False also when the thread that opened the file has ended, which leaves an error or zeros.
static bool read_kept(char *text, size_t room, bool anew)
{
    ssize_t size = keep_totals_open(anew) ? pread(kept.file, text, room - 1, 0) : -1;
    if (size <= 0)
        return false;
    text[size] = '\0';
    return text[0] != '0';
}

static struct totals read_totals(void)
{
    enum { MAPPED = 0, WRITABLE = 5 };
    char text[160];
    lock_acquire(&kept.lock);
    bool is_known = read_kept(text, sizeof text, false) || read_kept(text, sizeof text, true);
    lock_release(&kept.lock);
    if (!is_known)
        return (struct totals){UINT64_MAX, 0};
    uint64_t pages[WRITABLE + 1];
    char *rest = text;
    for (int i = 0; i <= WRITABLE; i++)
        pages[i] = strtoull(rest, &rest, 10);
    return (struct totals){pages[MAPPED] * (uint64_t)getpagesize(),
                           (pages[MAPPED] + (pages[WRITABLE] << 31)) * (FINDING_MASK + 1)};
}

// Accessible mappings that touch, which one object may span.
struct stretch {
    uint64_t first;
    uint64_t end;
};

// A line starts like "7f0000000000-7f0000021000 rw-p". Returns whether the stretch is now large.
static bool extend(struct stretch *stretch, const char *line)
{
    char *rest;
    uint64_t first = strtoull(line, &rest, 16);
    uint64_t end = strtoull(rest + (*rest == '-'), &rest, 16);
    if (!strncmp(rest, " --", 3))
        return false;
    *stretch = (struct stretch){first == stretch->end ? stretch->first : first, end};
    return stretch->end - stretch->first >= WEFT_SMALL_BYTES;
}

static enum finding scan_mappings(int file)
{
    struct stretch stretch = {0};
    char text[2048], line[48];
    size_t length = 0;
    ssize_t size;
    while ((size = read(file, text, sizeof text)) > 0) {
        for (ssize_t i = 0; i < size; i++) {
            if (text[i] == '\n') {
                line[length] = '\0';
                length = 0;
                if (extend(&stretch, line))
                    return FINDING_LARGE;
            } else if (length < sizeof line - 1) {
                line[length++] = text[i];
            }
        }
    }
    return size < 0 ? FINDING_NONE : FINDING_SMALL;
}

// A value for `latest`.
static uint64_t examine_mappings(uint64_t signature)
{
    int file = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FINDING_LARGE;
    enum finding finding = scan_mappings(file);
    close(file);
    if (finding == FINDING_NONE)
        return FINDING_LARGE;
    // Another thread may have mapped or unmapped something meanwhile.
    return read_totals().signature == signature ? signature | finding : finding;
}

static enum finding ask_system(void)
{
    struct totals totals = read_totals();
    uint64_t known = atomic_load_explicit(&latest, memory_order_relaxed);
    if (totals.bytes < WEFT_SMALL_BYTES)
        known = FINDING_SMALL;
    else if (!totals.signature || (known & ~(uint64_t)FINDING_MASK) != totals.signature)
        known = examine_mappings(totals.signature);
    atomic_store_explicit(&latest, known, memory_order_relaxed);
    return (enum finding)(known & FINDING_MASK);
}

void address_space_note_handover(void)
{
    handovers++;
}

bool address_space_has_large_object(void)
{
    uint64_t stamp = handovers * (FINDING_MASK + 1);
    uint64_t answer = current;
    if (answer != (stamp | FINDING_SMALL) && answer != (stamp | FINDING_LARGE))
        current = answer = stamp | ask_system();
    return (answer & FINDING_MASK) == FINDING_LARGE;
}

bool address_space_had_large_object(void)
{
    uint64_t finding = atomic_load_explicit(&latest, memory_order_relaxed) & FINDING_MASK;
    return finding == FINDING_NONE ? address_space_has_large_object() : finding == FINDING_LARGE;
}

// The file is a JSON array that is complete after every event: each write puts the new event and a
// closing bracket over the old bracket. So a crash or an _exit loses nothing.
#include "support/trace.h"

#include "support/clock.h"
#include "support/lock.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_SIZE 160
#define ENDING "\n]\n"

enum state { STATE_UNKNOWN, STATE_OFF, STATE_ON };

static _Atomic enum state state;

static struct {
    struct lock lock; // guards `end`
    int descriptor;
    struct stat identity;
    off_t end; // where the closing bracket is
} file;

static void stop_in_child(void)
{
    if (state == STATE_ON)
        state = STATE_OFF;
}

// "%p" stands for the process id, so that the ranks of a job write a file each.
static int open_path(const char *pattern)
{
    const char *mark = strstr(pattern, "%p");
    char *path = NULL;
    if (mark && asprintf(&path, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2) < 0)
        return -1;
    int descriptor = open(mark ? path : pattern, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    free(path);
    return descriptor;
}

static void open_file(void)
{
    const char *pattern = settings_text("WEFT_TRACE");
    file.descriptor = pattern ? open_path(pattern) : -1;
    bool usable = file.descriptor >= 0 && fstat(file.descriptor, &file.identity) == 0 &&
                  pwrite(file.descriptor, "[" ENDING, strlen("[" ENDING), 0) > 0;
    if (pattern && !usable)
        log_failure("ignoring WEFT_TRACE=%s: %m", pattern);
    if (!usable && file.descriptor >= 0)
        close(file.descriptor);
    file.end = 1;
    pthread_atfork(NULL, NULL, stop_in_child);
    state = usable ? STATE_ON : STATE_OFF;
}

bool trace_enabled(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (state == STATE_UNKNOWN)
        pthread_once(&once, open_file);
    return state == STATE_ON;
}

// The host may have closed the descriptor and opened a file of its own in its place.
static bool still_ours(void)
{
    struct stat found;
    return fstat(file.descriptor, &found) == 0 && found.st_dev == file.identity.st_dev &&
           found.st_ino == file.identity.st_ino;
}

static void emit(const char *event)
{
    char text[2 * NAME_SIZE + 512];
    lock_acquire(&file.lock);
    int size = snprintf(text, sizeof text, "%s\n%s" ENDING, file.end > 1 ? "," : "", event);
    if (still_ours() && pwrite(file.descriptor, text, (size_t)size, file.end) == size)
        file.end += size - (int)strlen(ENDING);
    else
        state = STATE_OFF;
    lock_release(&file.lock);
}

// Keeps what needs no escape in JSON, and no character that is cut in half.
static const char *plain(const char *name, char text[NAME_SIZE])
{
    size_t length = strnlen(name, NAME_SIZE - 1);
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    for (size_t i = 0; i < length; i++) {
        text[i] = name[i];
        if ((unsigned char)name[i] < ' ' || name[i] == '"' || name[i] == '\\')
            text[i] = '_';
    }
    text[length] = '\0';
    return text;
}

static void name_thread(void)
{
    static THREAD_LOCAL bool named;
    if (named)
        return;
    named = true;
    char name[16] = "";
    char text[NAME_SIZE];
    char event[NAME_SIZE + 128];
    pthread_getname_np(pthread_self(), name, sizeof name);
    snprintf(
        event, sizeof event,
        "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}}",
        getpid(), thread_id(), plain(name, text));
    emit(event);
}

void trace_span(const char *category, const char *name, uint64_t began)
{
    if (!trace_enabled())
        return;
    uint64_t duration = clock_now() - began;
    name_thread();
    char text[NAME_SIZE];
    char event[NAME_SIZE + 256];
    snprintf(
        event, sizeof event,
        "{\"ph\":\"X\",\"cat\":\"%.32s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":" TRACE_TIME
        ",\"dur\":" TRACE_TIME "}",
        category, plain(name, text), getpid(), thread_id(), TRACE_TIME_PARTS(began),
        TRACE_TIME_PARTS(duration));
    emit(event);
}

static void emit_edge(const struct trace_interval *interval, char phase, uint64_t time)
{
    char text[NAME_SIZE];
    char event[NAME_SIZE + 384];
    snprintf(event, sizeof event,
             "{\"ph\":\"%c\",\"cat\":\"%.32s\",\"name\":\"%s\",\"id\":\"%s\",\"pid\":%d,\"tid\":%d,"
             "\"ts\":" TRACE_TIME ",\"args\":{%s}}",
             phase, interval->category, plain(interval->name, text), interval->id, getpid(),
             getpid(), TRACE_TIME_PARTS(time), interval->arguments);
    emit(event);
}

void trace_async(const struct trace_interval *interval)
{
    emit_edge(interval, 'b', interval->began);
    emit_edge(interval, 'e', interval->ended);
}

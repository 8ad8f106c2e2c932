#include "backend/check/shared_files.h"

#include "backend/check/text.h"
#include "support/file.h"
#include "support/log.h"
#include "support/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define ARRAY_END "\n]\n"

struct shared_file {
    const char *setting;
    char path[PATH_MAX]; // absolute, since the host may change its folder; empty when unset
    atomic_flag has_complained;
};

static struct shared_file summary = {.setting = "WEFT_CHECK_SUMMARY"};
static struct shared_file json = {.setting = "WEFT_CHECK_JSON"};

// One turn at a file.
struct visit {
    struct shared_file *file;
    int descriptor;
    struct wire_writer contents;
};

static void locate(struct shared_file *file)
{
    const char *path = settings_text(file->setting);
    if (!path)
        return;
    size_t used = *path != '/' && getcwd(file->path, PATH_MAX) ? strlen(file->path) : 0;
    if (snprintf(file->path + used, PATH_MAX - used, "%s%s", used ? "/" : "", path) <
        (int)(PATH_MAX - used))
        return;
    log_failure("ignoring %s: the path is too long", file->setting);
    *file->path = '\0';
}

static void locate_both(void)
{
    locate(&summary);
    locate(&json);
}

static void complain(struct shared_file *file, const char *reason)
{
    if (!atomic_flag_test_and_set(&file->has_complained))
        log_failure("cannot add to %s=%s: %s", file->setting, file->path, reason);
}

static void leave(struct visit *visit)
{
    // A child that was forked meanwhile shares the lock, so closing would not be enough.
    flock(visit->descriptor, LOCK_UN);
    close(visit->descriptor);
    free(visit->contents.data);
}

static bool enter(struct visit *visit, struct shared_file *file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, locate_both);
    if (!*file->path)
        return false;
    *visit = (struct visit){file, open(file->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), {0}};
    struct stat status;
    if (visit->descriptor < 0 || fstat(visit->descriptor, &status)) {
        complain(file, strerror(errno));
    } else if (!S_ISREG(status.st_mode)) {
        complain(file, "it is not a regular file");
    } else {
        // Where the file system has no locks, one process at least is served.
        TEMP_FAILURE_RETRY(flock(visit->descriptor, LOCK_EX));
        if (file_read_descriptor(visit->descriptor, &visit->contents))
            return true;
        complain(file, strerror(errno));
    }
    if (visit->descriptor >= 0)
        leave(visit);
    return false;
}

// Frees `text`, which takes the place of the last `replaced` bytes.
static void write_at_end(struct visit *visit, size_t replaced, struct wire_writer *text)
{
    errno = ENOMEM;
    if (text->failed || lseek(visit->descriptor, -(off_t)replaced, SEEK_END) < 0 ||
        !file_write_descriptor(visit->descriptor, wire_written(text)))
        complain(visit->file, strerror(errno));
    free(text->data);
}

bool shared_files_add_to_summary(const char *id, const char *what)
{
    struct visit visit;
    if (!enter(&visit, &summary))
        return true;
    bool is_new = !strstr(visit.contents.data, id);
    if (is_new) {
        struct wire_writer line = {0};
        text_add(&line, "%s %s\n", id, what);
        write_at_end(&visit, 0, &line);
    }
    leave(&visit);
    return is_new;
}

static bool is_array(struct bytes contents)
{
    return contents.size > strlen(ARRAY_END) && *contents.data == '[' &&
           !strcmp(contents.data + contents.size - strlen(ARRAY_END), ARRAY_END);
}

void shared_files_add_to_json(const char *id, const char *object)
{
    struct visit visit;
    if (!enter(&visit, &json))
        return;
    size_t size = visit.contents.size;
    if (size && !is_array(wire_written(&visit.contents))) {
        complain(&json, "it holds something other than Weft's findings");
    } else if (!size || (object && !strstr(visit.contents.data, id))) {
        struct wire_writer text = {0};
        text_add(&text, "%s", !size ? "[" : size > strlen("[" ARRAY_END) ? "," : "");
        text_add(&text, "%s%s" ARRAY_END, object ? "\n" : "", object ? object : "");
        write_at_end(&visit, size ? strlen(ARRAY_END) : 0, &text);
    }
    leave(&visit);
}

#include "backend/check/profiler.h"

#include "backend/check/launch_view.h"
#include "backend/check/text.h"
#include "backend/code/code_object.h"
#include "compiler/abi/optimisations.h"
#include "support/file.h"
#include "support/log.h"
#include "support/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEY "%016" PRIx64

static char folder[PATH_MAX / 2]; // empty when the profiler is off

static void read_setting(void)
{
    const char *path = settings_text("WEFT_PROFILE");
    if (path && strlen(path) < sizeof folder)
        strcpy(folder, path);
}

bool profiler_is_on(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return *folder;
}

// Returns -1 for a file that another has made, if `flags` has O_EXCL.
static int open_file(const char *name, int flags)
{
    static atomic_flag has_complained = ATOMIC_FLAG_INIT;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor < 0 && errno != EEXIST && !atomic_flag_test_and_set(&has_complained))
        log_failure("cannot write to WEFT_PROFILE=%s: %m", folder);
    return descriptor;
}

static void write_and_close(int descriptor, struct bytes contents)
{
    if (descriptor < 0)
        return;
    file_write_descriptor(descriptor, contents);
    close(descriptor);
}

// ---- A variant as weftc's flags

// `names` has one for each bit.
static void add_bits(struct wire_writer *text, const char *flag, uint64_t bits,
                     const char *const *names, size_t count)
{
    const char *before = flag;
    for (size_t i = 0; i < count; i++) {
        if (!(bits >> i & 1))
            continue;
        text_add(text, "%s%s", before, names[i]);
        before = ",";
    }
    text_add(text, "%s", bits ? "\n" : "");
}

static void add_known(struct wire_writer *text, const struct weft_kernel_info *kernel,
                      const struct weft_known_value *known)
{
    for (uint32_t i = 0; i < kernel->given_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        uint32_t within = known->offset - argument->offset;
        if (within >= argument->size)
            continue;
        if (argument->is_integer || argument->kind == WEFT_ARGUMENT_SAMPLER)
            text_add(text, "--known=%s=%" PRIu64 "\n", argument->name, known->bits);
        else if (known->size == sizeof(uint32_t))
            text_add(text, "--known=%s+%u=%" PRIu64 "\n", argument->name, within, known->bits);
    }
}

// weftc takes a range whose size it is not told to be large.
static bool is_narrow(const struct weft_variant *variant, const struct weft_kernel_info *kernel)
{
    for (uint32_t d = 0; d < 3; d++)
        if (variant->extent_hint[d] &&
            variant->extent_hint[d] != weft_extent_hint(d < kernel->dimensions ? UINT64_MAX : 1))
            return true;
    return false;
}

static void add_flags(struct wire_writer *text, const struct code_object *object,
                      const struct weft_launch *launch)
{
    static const char *const modes[] = {"off", "drop", "fail", "guard"};
    static const char *const assumptions[] = {"small",   "zero-offset",    "disjoint",
                                              "aligned", "uniform-groups", "at-start"};
    static const char *const optimisations[] = {WEFT_OPTIMISATIONS(WEFT_OPTIMISATION_NAME)};
    const struct weft_variant *variant = &object->variant;
    const uint32_t *local = variant->local_size;
    const uint64_t *global = launch->global_size;
    text_add(text, "--bounds=%s\n--plan=%s\n%s%s", modes[variant->bounds],
             weft_plan_name(variant->plan), variant->checks ? "--check\n" : "",
             variant->assumptions ? "" : "--assume=none\n");
    add_bits(text, "--assume=", variant->assumptions, assumptions,
             sizeof assumptions / sizeof *assumptions);
    add_bits(text, "--skip=", variant->skipped, optimisations, WEFT_OPT_COUNT);
    if (variant->width)
        text_add(text, "--width=%u\n", variant->width);
    if (variant->cache_kibibytes)
        text_add(text, "--cpu-cache=%u\n", variant->cache_kibibytes);
    if (local[0])
        text_add(text, "--local-size=%u,%u,%u\n", local[0], local[1], local[2]);
    if (variant->global_size[0] || is_narrow(variant, object->code.info))
        text_add(text, "--global-size=%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", global[0], global[1],
                 global[2]);
    for (uint32_t i = 0; i < variant->known_count; i++)
        add_known(text, object->code.info, &variant->known[i]);
}

static void describe(const struct code_object *object, const struct weft_launch *launch,
                     int descriptor)
{
    struct bytes binary = object->kernel->program->binary;
    char name[32];
    snprintf(name, sizeof name, KEY ".bin", digest_of(binary).words[0]);
    write_and_close(open_file(name, O_EXCL), binary);
    struct wire_writer text = {0};
    text_add_plain(&text, object->code.info->name);
    text_add(&text, "\n%s\n", name);
    add_flags(&text, object, launch);
    write_and_close(descriptor, text.failed ? (struct bytes){0} : wire_written(&text));
    free(text.data);
}

void profiler_note_launch(const struct command *command)
{
    int error = errno;
    struct launch_view view = launch_view_of(command);
    const struct code_object *object = code_object_of(view.code);
    uint64_t key = code_object_key(object->kernel, &object->variant).words[0];
    char text[64];
    snprintf(text, sizeof text, KEY ".variant", key);
    int descriptor = open_file(text, O_EXCL);
    if (descriptor >= 0)
        describe(object, view.shape, descriptor);
    int size = snprintf(text, sizeof text, KEY " %" PRIu64 "\n", key,
                        command->times[COMMAND_TIME_ENDED] - command->times[COMMAND_TIME_STARTED]);
    write_and_close(open_file("launches", O_APPEND), (struct bytes){text, (size_t)size});
    errno = error;
}

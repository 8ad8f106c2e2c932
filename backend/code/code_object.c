#include "backend/code/code_object.h"

#include "backend/build/cache.h"
#include "backend/build/weftc_client.h"
#include "compiler/abi/optimisations.h"
#include "support/clock.h"
#include "support/file.h"
#include "support/log.h"
#include "support/trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CODE_SUFFIX ".so"

struct object {
    struct digest key;
    struct wire_writer storage;
    struct bytes image;
    bool on_disk;
};

struct digest loaded_key(const struct code_kernel *kernel, const struct weft_variant *variant)
{
    struct digest key = compiler_identity();
    key = digest_extend(key, &kernel->shard->digest, sizeof kernel->shard->digest);
    key = digest_extend(key, kernel->info.name, strlen(kernel->info.name));
    return digest_extend(key, variant, sizeof *variant);
}

static void set_error(char **error, const char *what, const char *why)
{
    int length = (int)strlen(why);
    while (length && why[length - 1] == '\n')
        length--;
    if (asprintf(error, "%s%.*s", what, length, why) < 0)
        *error = NULL;
}

static bool read_cached(struct object *object)
{
    object->on_disk = cache_read(object->key, CODE_SUFFIX, &object->storage);
    object->image = wire_written(&object->storage);
    return object->on_disk;
}

static bool compile(const struct code_kernel *kernel, const struct weft_variant *variant,
                    bool background, struct object *object, char **error)
{
    struct bytes bitcode = kernel->shard->bitcode;
    uint64_t bitcode_size = bitcode.size;
    struct wire_writer rest = {0};
    wire_extend(&rest, 1); // ends the bitcode, which is sent from where it lies
    wire_put_text(&rest, kernel->info.name);
    wire_put_raw(&rest, variant, sizeof *variant);
    struct bytes parts[] = {
        {(const char *)&bitcode_size, sizeof bitcode_size}, bitcode, wire_written(&rest)};
    uint64_t start = clock_now();
    bool answered =
        !rest.failed && compiler_ask(WEFT_REQUEST_KERNEL, background, parts, 3, &object->storage);
    free(rest.data);
    trace_span("build", kernel->info.name, start);
    if (!answered)
        return false;
    struct wire_reader reader = {.rest = wire_written(&object->storage)};
    uint64_t status = wire_get_number(&reader);
    const char *log = wire_get_text(&reader);
    object->image = wire_get_bytes(&reader);
    if (status != WEFT_STATUS_DONE || reader.failed) {
        set_error(error, "", *log ? log : "the compiler gave no code");
        return false;
    }
    log_note("compiled kernel %s in %lu ms", kernel->info.name,
             (clock_now() - start) / CLOCK_MILLISECOND);
    object->on_disk = cache_write(object->key, CODE_SUFFIX, object->image);
    return true;
}

static bool obtain(const struct code_kernel *kernel, const struct weft_variant *variant,
                   enum loaded_effort effort, struct object *object, char **error)
{
    *error = NULL;
    *object = (struct object){.key = loaded_key(kernel, variant)};
    if (read_cached(object) || effort == LOADED_IF_CACHED)
        return object->on_disk;
    int claim = cache_claim(object->key);
    bool obtained = read_cached(object) ||
                    compile(kernel, variant, effort == LOADED_COMPILE_IN_BACKGROUND, object, error);
    cache_unclaim(claim);
    return obtained;
}

bool loaded_is_worth_preparing(const struct code_kernel *kernel, const struct weft_variant *variant)
{
    char path[PATH_MAX];
    return cache_path(loaded_key(kernel, variant), CODE_SUFFIX, path) && access(path, F_OK);
}

void loaded_prepare(const struct code_kernel *kernel, const struct weft_variant *variant)
{
    struct object object;
    char *error;
    obtain(kernel, variant, LOADED_COMPILE, &object, &error);
    free(error); // the launch will meet it again
    free(object.storage.data);
}

// dlopen() takes a path that it has seen for the library that it loaded then. So each path spells a
// serial number, in steps that lead nowhere. It has the process id since debuggers open it too.
static void name_descriptor(int descriptor, char path[PATH_MAX])
{
    static _Atomic uint64_t serial;
    char *end = path + snprintf(path, PATH_MAX, "/proc/%d/fd/", getpid());
    for (uint64_t bits = ++serial; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "/");
    snprintf(end, 16, "%d", descriptor);
}

static bool open_library(struct loaded *loaded, const struct object *object, char **error)
{
    char path[PATH_MAX];
    if (object->on_disk && cache_path(object->key, CODE_SUFFIX, path))
        loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (loaded->library)
        return true;
    // There is no cache, or it is mounted noexec, or the entry has just been trimmed.
    int descriptor = file_in_memory("weft-kernel", object->image);
    if (descriptor < 0) {
        set_error(error, "cannot load its code: ", strerrordesc_np(errno));
        return false;
    }
    name_descriptor(descriptor, path);
    loaded->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!loaded->library)
        set_error(error, "cannot load its code: ", dlerror());
    if (loaded->kernel->product->debug)
        loaded->debug_descriptor = descriptor;
    else
        close(descriptor);
    return loaded->library;
}

static void log_optimisations(const struct loaded *loaded)
{
    const uint32_t *applied = log_enabled() ? dlsym(loaded->library, WEFT_APPLIED_SYMBOL) : NULL;
    if (!applied || !*applied)
        return;
    char names[WEFT_OPT_COUNT * 32], *end = names;
    for (unsigned i = 0; i < WEFT_OPT_COUNT; i++)
        if (*applied >> i & 1)
            end = stpcpy(stpcpy(end, " "), weft_optimisation_name(i));
    log_note("kernel %s is optimised by:%s", loaded->kernel->info.name, names);
}

static bool find_entries(struct loaded *loaded, char **error)
{
    const struct product *product = loaded->kernel->product;
    loaded->code = (struct code){
        .run = (weft_run_function *)dlsym(loaded->library, WEFT_RUN_SYMBOL),
        .arena_bytes = (weft_arena_bytes_function *)dlsym(loaded->library, WEFT_ARENA_BYTES_SYMBOL),
        .tile = dlsym(loaded->library, WEFT_TILE_SYMBOL),
        .info = &loaded->kernel->info,
        .bounds = product->bounds,
        .flushes_denormals = product->flushes_denormals,
        .variables = product->variables,
        .variables_size = product->variables_size,
    };
    const uint32_t *rival_width = dlsym(loaded->library, WEFT_RIVAL_WIDTH_SYMBOL);
    if (loaded->code.run && loaded->code.arena_bytes && loaded->code.tile && rival_width) {
        loaded->rival_width = *rival_width;
        log_optimisations(loaded);
        return true;
    }
    set_error(error, "its code lacks an entry point", "");
    return false;
}

struct loaded *loaded_create(struct code_kernel *kernel, const struct weft_variant *variant,
                             enum loaded_effort effort, char **error)
{
    struct object object;
    struct loaded *loaded = NULL;
    if (obtain(kernel, variant, effort, &object, error))
        loaded = malloc(sizeof *loaded);
    if (loaded) {
        *loaded = (struct loaded){.kernel = kernel,
                                  .debug_descriptor = -1,
                                  .size = object.image.size,
                                  .variant = *variant,
                                  .profile.closed = true};
        if (!open_library(loaded, &object, error) || !find_entries(loaded, error)) {
            loaded_free_all(loaded);
            loaded = NULL;
        }
    }
    free(object.storage.data);
    return loaded;
}

struct loaded *loaded_publish(struct loaded *_Atomic *list, struct loaded *loaded)
{
    for (;;) {
        struct loaded *found = NULL;
        if (atomic_compare_exchange_strong(list, &found, loaded))
            return loaded;
        if (!memcmp(&found->variant, &loaded->variant, sizeof loaded->variant)) {
            loaded_free_all(loaded);
            return found;
        }
        list = &found->next;
    }
}

void loaded_free_all(struct loaded *list)
{
    while (list) {
        struct loaded *next = list->next;
        loaded_free_all(list->trial.rival);
        if (list->library)
            dlclose(list->library);
        if (list->debug_descriptor >= 0)
            close(list->debug_descriptor);
        free(list);
        list = next;
    }
}

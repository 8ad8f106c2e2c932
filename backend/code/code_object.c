#include "backend/code/code_object.h"

#include "backend/build/cache.h"
#include "backend/build/weftc_client.h"
#include "backend/code/loader.h"
#include "compiler/abi/optimisations.h"
#include "support/clock.h"
#include "support/log.h"
#include "support/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CODE_SUFFIX ".so"

static const struct weft_hooks *driver_hooks;

void code_set_hooks(const struct weft_hooks *hooks)
{
    driver_hooks = hooks;
}

struct object_file {
    const struct weft_launch *launch; // that asks for it, or NULL
    struct digest key;
    struct wire_writer storage;
    struct bytes image;
    bool on_disk;
};

struct digest code_object_key(const struct built_kernel *kernel, const struct weft_variant *variant)
{
    struct digest key = weftc_client_identity();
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

static bool read_cached(struct object_file *file)
{
    file->on_disk = cache_read(file->key, CODE_SUFFIX, &file->storage);
    file->image = wire_written(&file->storage);
    return file->on_disk;
}

static void put_launch(struct wire_writer *request, const struct built_kernel *kernel,
                       const struct weft_launch *launch)
{
    struct bytes sizes = {"", 0}, arguments = {"", 0};
    if (launch && launch->global_size[0]) {
        sizes = (struct bytes){(const char *)launch, sizeof *launch};
        arguments = (struct bytes){launch->arguments, kernel->info.argument_block_size};
    }
    wire_put_bytes(request, sizes);
    wire_put_bytes(request, arguments);
}

static bool compile(const struct built_kernel *kernel, const struct weft_variant *variant,
                    bool background, struct object_file *file, char **error)
{
    struct bytes bitcode = kernel->shard->bitcode;
    uint64_t bitcode_size = bitcode.size;
    struct wire_writer rest = {0};
    wire_extend(&rest, 1); // ends the bitcode, which is sent from where it lies
    wire_put_text(&rest, kernel->info.name);
    wire_put_raw(&rest, variant, sizeof *variant);
    put_launch(&rest, kernel, file->launch);
    struct bytes parts[] = {
        {(const char *)&bitcode_size, sizeof bitcode_size}, bitcode, wire_written(&rest)};
    uint64_t start = clock_now();
    bool answered =
        !rest.failed && weftc_client_ask(WEFT_REQUEST_KERNEL, background ? NULL : kernel->info.name,
                                         parts, 3, &file->storage);
    free(rest.data);
    trace_span("build", kernel->info.name, start);
    if (!answered)
        return false;
    struct wire_reader reader = {.rest = wire_written(&file->storage)};
    uint64_t status = wire_get_number(&reader);
    const char *log = wire_get_text(&reader);
    file->image = wire_get_bytes(&reader);
    if (status != WEFT_STATUS_DONE || reader.failed) {
        set_error(error, "", *log ? log : "the compiler gave no code");
        return false;
    }
    log_note("compiled kernel %s in %lu ms", kernel->info.name,
             (clock_now() - start) / CLOCK_MILLISECOND);
    file->on_disk = cache_write(file->key, CODE_SUFFIX, file->image);
    return true;
}

static bool obtain(const struct built_kernel *kernel, const struct weft_variant *variant,
                   enum code_object_effort effort, struct object_file *file, char **error)
{
    *error = NULL;
    file->key = code_object_key(kernel, variant);
    if (read_cached(file) || effort == CODE_OBJECT_IF_CACHED)
        return file->on_disk;
    int claim = cache_claim(file->key);
    bool obtained =
        read_cached(file) ||
        compile(kernel, variant, effort == CODE_OBJECT_COMPILE_IN_BACKGROUND, file, error);
    cache_unclaim(claim);
    return obtained;
}

bool code_object_is_worth_preparing(const struct built_kernel *kernel,
                                    const struct weft_variant *variant)
{
    char path[PATH_MAX];
    return cache_is_writable() && cache_path(code_object_key(kernel, variant), CODE_SUFFIX, path) &&
           access(path, F_OK);
}

void code_object_prepare(const struct built_kernel *kernel, const struct weft_variant *variant)
{
    struct object_file file = {0};
    char *error;
    obtain(kernel, variant, CODE_OBJECT_COMPILE, &file, &error);
    free(error); // the launch will meet it again
    free(file.storage.data);
}

static bool open_library(struct code_object *object, const struct object_file *file, char **error)
{
    char path[PATH_MAX];
    bool has_path = file->on_disk && cache_path(file->key, CODE_SUFFIX, path);
    object->library = loader_open(file->image, has_path ? path : NULL, driver_hooks, error);
    return object->library;
}

static void log_optimisations(const struct code_object *object)
{
    const uint64_t *applied =
        log_enabled() ? loader_find(object->library, WEFT_APPLIED_SYMBOL) : NULL;
    if (!applied || !*applied)
        return;
    char names[WEFT_OPT_COUNT * 32], *end = names;
    for (unsigned i = 0; i < WEFT_OPT_COUNT; i++)
        if (*applied >> i & 1)
            end = stpcpy(stpcpy(end, " "), weft_optimisation_name(i));
    log_note("kernel %s is optimised by:%s", object->kernel->info.name, names);
}

static bool find_entries(struct code_object *object, char **error)
{
    const struct built_program *program = object->kernel->program;
    object->code = (struct code){
        .run = (weft_run_function *)loader_find(object->library, WEFT_RUN_SYMBOL),
        .arena_bytes =
            (weft_arena_bytes_function *)loader_find(object->library, WEFT_ARENA_BYTES_SYMBOL),
        .tile = loader_find(object->library, WEFT_TILE_SYMBOL),
        .needs = loader_find(object->library, WEFT_NEEDS_SYMBOL),
        .info = &object->kernel->info,
        .bounds = program->bounds,
        .flushes_denormals = program->flushes_denormals,
    };
    const uint32_t *rivals = loader_find(object->library, WEFT_RIVALS_SYMBOL);
    if (object->code.run && object->code.arena_bytes && object->code.tile && object->code.needs &&
        rivals) {
        object->trial.rivals = *rivals;
        log_optimisations(object);
        return true;
    }
    set_error(error, "its code lacks an entry point", "");
    return false;
}

static bool connect_checks(struct code_object *object)
{
    const struct weft_footprint_program *footprint =
        loader_find(object->library, WEFT_FOOTPRINT_SYMBOL);
    if (object->variant.checks) {
        object->code.race_sites = loader_find(object->library, WEFT_RACE_SITES_SYMBOL);
        object->code.race_locals = loader_find(object->library, WEFT_RACE_LOCALS_SYMBOL);
        object->code.race_globals = loader_find(object->library, WEFT_RACE_GLOBALS_SYMBOL);
    }
    object->code.tests_footprints = footprint && (object->variant.verify & WEFT_VERIFY_FOOTPRINTS);
    return fit_init(&object->fit, footprint, object->kernel->info.name);
}

struct code_object *code_object_create(struct built_kernel *kernel,
                                       const struct weft_variant *variant,
                                       const struct weft_launch *launch,
                                       enum code_object_effort effort, char **error)
{
    struct object_file file = {.launch = launch};
    struct code_object *object = NULL;
    if (obtain(kernel, variant, effort, &file, error))
        object = malloc(sizeof *object);
    if (object) {
        *object = (struct code_object){
            .kernel = kernel, .size = file.image.size, .variant = *variant, .profile.closed = true};
        if (!open_library(object, &file, error) || !find_entries(object, error) ||
            !connect_checks(object)) {
            code_object_free_all(object);
            object = NULL;
        }
    }
    free(file.storage.data);
    return object;
}

struct code_object *code_object_find(struct code_object *list, const struct weft_variant *variant)
{
    while (list && memcmp(&list->variant, variant, sizeof *variant) != 0)
        list = list->next;
    return list;
}

struct code_object *code_object_publish(struct code_object *_Atomic *list,
                                        struct code_object *object)
{
    for (;;) {
        struct code_object *found = NULL;
        if (atomic_compare_exchange_strong(list, &found, object))
            return object;
        if (!memcmp(&found->variant, &object->variant, sizeof object->variant)) {
            code_object_free_all(object);
            return found;
        }
        list = &found->next;
    }
}

void code_object_free_all(struct code_object *list)
{
    while (list) {
        struct code_object *next = list->next;
        for (unsigned plan = WEFT_PLAN_ESTIMATED + 1; plan < WEFT_PLAN_COUNT; plan++)
            code_object_free_all(list->trial.plans[plan]);
        fit_destroy(&list->fit);
        loader_close(list->library);
        free(list);
        list = next;
    }
}

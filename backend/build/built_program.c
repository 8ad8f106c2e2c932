#include "backend/build/built_program.h"

#include "compiler/abi/extensions.h"
#include "compiler/abi/image.h"
#include "compiler/abi/optimisations.h"
#include "compiler/abi/protocol.h"
#include "support/log.h"
#include "support/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static enum weft_bounds_mode default_bounds;
static uint32_t default_width, skipped;
static bool verify;

// Products whose last reference went on a thread that may not unload code.
static struct product *_Atomic dead;

static void (*unload)(struct code_kernel *kernel);

void product_set_unload_hook(void (*hook)(struct code_kernel *kernel))
{
    unload = hook;
}

static void read_settings(void)
{
    static const char *const modes[] = {"off", "drop", "fail", NULL};
    static const char *const widths[] = {"1", "2", "4", "8", "16", "32", "64", NULL};
    default_bounds = settings_choice("WEFT_BOUNDS", modes, WEFT_BOUNDS_OFF);
    int power = settings_choice("WEFT_WIDTH", widths, -1);
    default_width = power < 0 ? 0 : 1U << power;
    verify = settings_integer("WEFT_VERIFY", 0, 1, 0);
    const char *list = settings_text("WEFT_SKIP");
    if (list && weft_optimisations_parse(list, &skipped)) {
        log_failure("ignoring WEFT_SKIP=%s: expected names from `weftc --list-optimisations`",
                    list);
        skipped = 0;
    }
}

static void get_modes(struct wire_reader *reader, struct product *product)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    uint64_t bounds = wire_get_bounded(reader, WEFT_BOUNDS_FAIL + 1);
    uint64_t width = wire_get_bounded(reader, WEFT_MAX_WIDTH);
    product->bounds = bounds ? (enum weft_bounds_mode)(bounds - 1) : default_bounds;
    product->width = width ? (uint32_t)width : default_width;
    product->skipped = skipped;
    product->verify = verify;
    product->debug = wire_get_number(reader);
    product->argument_info = wire_get_number(reader);
    product->flushes_denormals = wire_get_number(reader);
}

// Like calloc(), but fails the reader when it fails.
static void *allocate(struct wire_reader *reader, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    reader->failed |= !memory;
    return memory;
}

static void get_variables(struct wire_reader *reader, struct product *product)
{
    uint64_t size = wire_get_bounded(reader, WEFT_MAX_VARIABLE_BLOCK_BYTES);
    product->global_variable_bytes = wire_get_number(reader);
    struct bytes image = wire_get_bytes(reader);
    size_t pointer_count = wire_get_count(reader);
    reader->failed |= image.size > size || (pointer_count && size < sizeof(void *));
    if (reader->failed || !size)
        return;
    char *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) {
        reader->failed = true;
        return;
    }
    product->variables = memcpy(block, image.data, image.size);
    product->variables_size = size;
    for (size_t i = 0; i < pointer_count; i++) {
        uint64_t offset = wire_get_bounded(reader, size - sizeof(void *));
        uintptr_t target = (uintptr_t)block + wire_get_number(reader);
        memcpy(block + offset, &target, sizeof target);
    }
}

static bool has_its_size(const struct weft_argument_info *argument)
{
    static const uint32_t sizes[] = {
        [WEFT_ARGUMENT_GLOBAL] = sizeof(struct weft_buffer_argument),
        [WEFT_ARGUMENT_CONSTANT] = sizeof(struct weft_buffer_argument),
        [WEFT_ARGUMENT_LOCAL] = sizeof(struct weft_local_argument),
        [WEFT_ARGUMENT_IMAGE] = sizeof(struct weft_image_argument),
        [WEFT_ARGUMENT_SAMPLER] = sizeof(uint32_t),
    };
    if (argument->kind == WEFT_ARGUMENT_VALUE)
        return !argument->is_integer || argument->size <= sizeof(uint64_t);
    return argument->size == sizes[argument->kind] && argument->offset % sizeof(uint64_t) == 0 &&
           !argument->is_integer;
}

static void get_argument(struct wire_reader *reader, uint32_t block_size,
                         struct weft_argument_info *argument)
{
    argument->name = wire_get_text(reader);
    argument->type_name = wire_get_text(reader);
    argument->base_type_name = wire_get_text(reader);
    argument->kind = (uint32_t)wire_get_bounded(reader, WEFT_ARGUMENT_SAMPLER);
    argument->offset = (uint32_t)wire_get_bounded(reader, block_size);
    argument->size = (uint32_t)wire_get_bounded(reader, block_size - argument->offset);
    argument->access = (uint32_t)wire_get_bounded(reader, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
    argument->qualifiers = (uint32_t)wire_get_number(reader);
    argument->is_integer = wire_get_number(reader);
    reader->failed |= !has_its_size(argument);
}

static void get_kernel(struct wire_reader *reader, struct weft_kernel_info *info)
{
    info->name = wire_get_text(reader);
    info->attributes = wire_get_text(reader);
    info->argument_block_size = (uint32_t)wire_get_bounded(reader, WEFT_MAX_ARGUMENT_BYTES);
    for (int i = 0; i < 3; i++)
        info->required_local_size[i] = (uint32_t)wire_get_number(reader);
    info->required_sub_group_size = (uint32_t)wire_get_number(reader);
    info->dimensions = (uint32_t)wire_get_bounded(reader, 3);
    info->local_bytes = wire_get_number(reader);
    info->private_bytes = wire_get_number(reader);
    uint64_t flags = wire_get_number(reader);
    info->uses_groups = flags & WEFT_KERNEL_USES_GROUPS;
    info->uses_sub_groups = flags & WEFT_KERNEL_USES_SUB_GROUPS;
    info->uses_printf = flags & WEFT_KERNEL_USES_PRINTF;
    info->uses_variables = flags & WEFT_KERNEL_USES_VARIABLES;
    info->uses_stored_pointers = flags & WEFT_KERNEL_USES_STORED_POINTERS;
    info->needs_uniform_groups = flags & WEFT_KERNEL_NEEDS_UNIFORM_GROUPS;
    info->argument_count = (uint32_t)wire_get_count(reader);
    struct weft_argument_info *arguments =
        allocate(reader, info->argument_count, sizeof *arguments);
    info->arguments = arguments;
    for (uint32_t i = 0; arguments && i < info->argument_count; i++)
        get_argument(reader, info->argument_block_size, &arguments[i]);
}

static size_t get_shards(struct wire_reader *reader, struct product *product)
{
    size_t count = wire_get_count(reader);
    product->shards = allocate(reader, count, sizeof *product->shards);
    for (size_t i = 0; product->shards && i < count && !reader->failed; i++) {
        struct bytes bitcode = wire_get_bytes(reader);
        if (!bitcode.size)
            bitcode = product->contents.bitcode;
        product->shards[i] = (struct shard){bitcode, digest_of(bitcode)};
    }
    return count;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(struct code_kernel *const *)left)->info.name,
                  (*(struct code_kernel *const *)right)->info.name);
}

static void get_kernels(struct wire_reader *reader, struct product *product)
{
    size_t shard_count = get_shards(reader, product);
    size_t count = wire_get_count(reader);
    product->kernels = allocate(reader, count, sizeof *product->kernels);
    product->by_name = allocate(reader, count, sizeof(struct code_kernel *));
    reader->failed |= count && !shard_count;
    if (!product->shards || !product->kernels || !product->by_name)
        return;
    for (size_t i = 0; i < count && !reader->failed; i++) {
        struct code_kernel *kernel = product->by_name[i] = &product->kernels[i];
        product->kernel_count++;
        kernel->product = product;
        kernel->shard = &product->shards[wire_get_bounded(reader, shard_count - 1)];
        get_kernel(reader, &kernel->info);
    }
    qsort(product->by_name, product->kernel_count, sizeof(struct code_kernel *), compare_names);
}

static struct bytes skip_dependencies(struct wire_reader *reader)
{
    const char *start = reader->rest.data;
    struct digest digest;
    for (size_t count = wire_get_count(reader); count; count--) {
        wire_get_text(reader);
        wire_get_raw(reader, &digest, sizeof digest);
    }
    return (struct bytes){start, (size_t)(reader->rest.data - start)};
}

bool product_is_current(const struct product *product)
{
    struct wire_reader reader = {.rest = product->dependencies};
    for (size_t count = wire_get_count(&reader); count; count--) {
        const char *path = wire_get_text(&reader);
        struct digest digest;
        wire_get_raw(&reader, &digest, sizeof digest);
        if (!digest_equal(digest, digest_of_path(path))) {
            log_note("building again, since %s has changed", path);
            return false;
        }
    }
    return true;
}

static void destroy(struct product *product)
{
    for (size_t i = 0; i < product->kernel_count; i++) {
        unload(&product->kernels[i]);
        free((void *)product->kernels[i].info.arguments);
    }
    if (product->variables)
        munmap(product->variables, product->variables_size);
    free(product->by_name);
    free(product->kernels);
    free(product->shards);
    free(product->source);
    free(product->record.data);
    free(product);
}

static void destroy_dead(void)
{
    for (struct product *product = atomic_exchange(&dead, NULL), *next; product; product = next) {
        next = product->next_dead;
        destroy(product);
    }
}

struct product *product_create(struct wire_writer *record)
{
    destroy_dead();
    struct product *product = calloc(1, sizeof *product);
    if (!product)
        return NULL;
    atomic_init(&product->references, 1);
    product->record = *record;
    *record = (struct wire_writer){0};
    struct wire_reader reader = {.rest = wire_written(&product->record)};
    wire_get_bounded(&reader, WEFT_STATUS_DONE);
    product->log = wire_get_text(&reader);
    product->dependencies = skip_dependencies(&reader);
    product->description = reader.rest;
    product->binary = wire_get_bytes(&reader);
    get_modes(&reader, product);
    reader.failed |= binary_read(product->binary, &product->contents) != NULL;
    if (!reader.failed && product->contents.type == BINARY_EXECUTABLE) {
        get_variables(&reader, product);
        get_kernels(&reader, product);
    }
    if (!reader.failed)
        return product;
    destroy(product);
    return NULL;
}

struct code_kernel *product_find_kernel(const struct product *product, const char *name)
{
    struct code_kernel wanted = {.info.name = name};
    struct code_kernel *key = &wanted;
    struct code_kernel **found = bsearch(&key, product->by_name, product->kernel_count,
                                         sizeof(struct code_kernel *), compare_names);
    return found ? *found : NULL;
}

void product_release(struct product *product)
{
    if (product && atomic_fetch_sub(&product->references, 1) == 1)
        destroy(product);
    destroy_dead();
}

void product_release_deferred(struct product *product)
{
    if (atomic_fetch_sub(&product->references, 1) != 1)
        return;
    product->next_dead = atomic_load(&dead);
    while (!atomic_compare_exchange_weak(&dead, &product->next_dead, product))
        continue;
}

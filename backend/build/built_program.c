#include "backend/build/built_program.h"

#include "compiler/abi/extensions.h"
#include "compiler/abi/image.h"
#include "compiler/abi/optimisations.h"
#include "compiler/abi/protocol.h"
#include "support/log.h"
#include "support/settings.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static enum weft_bounds_mode default_bounds;
static uint32_t default_width, plan, verify;
static uint64_t skipped;

static void (*unload)(struct built_kernel *kernel);

void built_program_set_unload_hook(void (*hook)(struct built_kernel *kernel))
{
    unload = hook;
}

static void read_settings(void)
{
    static const char *const modes[] = {"off", "drop", "fail", "guard", NULL};
    static const char *const widths[] = {"1", "2", "4", "8", "16", "32", "64", NULL};
    default_bounds = settings_choice("WEFT_BOUNDS", modes, WEFT_BOUNDS_GUARD);
    int power = settings_choice("WEFT_WIDTH", widths, -1);
    plan = (uint32_t)settings_choice("WEFT_PLAN", (const char *const[]){WEFT_PLAN_NAMES, NULL},
                                     WEFT_PLAN_ESTIMATED);
    default_width = power < 0 ? 0 : 1U << power;
    static const char *const levels[] = {"0", "contracts", "1", NULL};
    static const uint32_t verified[] = {0, WEFT_VERIFY_CONTRACTS,
                                        WEFT_VERIFY_CONTRACTS | WEFT_VERIFY_FOOTPRINTS};
    verify = verified[settings_choice("WEFT_VERIFY", levels, 0)];
    const char *list = settings_text("WEFT_SKIP");
    if (list && weft_optimisations_parse(list, &skipped)) {
        log_failure("ignoring WEFT_SKIP=%s: expected names from `weftc --list-optimisations`",
                    list);
        skipped = 0;
    }
    // These would change which work-items there are, and which share a barrier.
    if (settings_check())
        skipped |= UINT64_C(1) << WEFT_OPT_COARSEN_GROUPS | UINT64_C(1) << WEFT_OPT_GRID_STRIDE;
}

static void get_modes(struct wire_reader *reader, struct built_program *program)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    uint64_t bounds = wire_get_bounded(reader, WEFT_BOUNDS_GUARD + 1);
    uint64_t width = wire_get_bounded(reader, WEFT_MAX_WIDTH);
    program->bounds = bounds ? (enum weft_bounds_mode)(bounds - 1) : default_bounds;
    if (settings_check()) // every stray access is a finding, and the program runs on
        program->bounds = WEFT_BOUNDS_DROP;
    program->width = width ? (uint32_t)width : default_width;
    program->plan = plan;
    program->skipped = skipped;
    program->verify = verify;
    program->debug = wire_get_number(reader);
    program->argument_info = wire_get_number(reader);
    program->flushes_denormals = wire_get_number(reader);
}

// Like calloc(), but fails the reader when it fails.
static void *allocate(struct wire_reader *reader, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    reader->failed |= !memory;
    return memory;
}

static const char *get_shown(struct wire_reader *reader, uint64_t block_size,
                             struct shown_variable *variable)
{
    const char *name = wire_get_text(reader);
    variable->offset = wire_get_bounded(reader, block_size);
    variable->size = wire_get_bounded(reader, block_size - variable->offset);
    variable->access = (uint32_t)wire_get_bounded(reader, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
    return name;
}

bool built_program_find_variable(const struct built_program *program, const char *name,
                                 struct shown_variable *variable)
{
    struct wire_reader reader = {.rest = program->shown_variables};
    for (size_t count = wire_get_count(&reader); count; count--)
        if (!strcmp(get_shown(&reader, program->variables_size, variable), name))
            return variable->size;
    return false;
}

static void get_variables(struct wire_reader *reader, struct built_program *program)
{
    uint64_t size = wire_get_bounded(reader, WEFT_MAX_VARIABLE_BLOCK_BYTES);
    program->variables_size = size;
    program->global_variable_bytes = wire_get_number(reader);
    program->variables_image = wire_get_bytes(reader);
    program->relocations = reader->rest;
    size_t pointer_count = wire_get_count(reader);
    reader->failed |=
        program->variables_image.size > size || (pointer_count && size < sizeof(void *));
    for (size_t i = 0; i < pointer_count && !reader->failed; i++) {
        wire_get_bounded(reader, size - sizeof(void *));
        wire_get_number(reader);
    }
    program->shown_variables = reader->rest;
    for (size_t count = wire_get_count(reader); count && !reader->failed; count--)
        get_shown(reader, size, &(struct shown_variable){0});
}

static struct variable_block *create_block(const struct built_program *program, const void *device)
{
    struct variable_block *block = calloc(1, sizeof *block);
    char *address = block ? mmap(NULL, program->variables_size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                          : MAP_FAILED;
    if (address == MAP_FAILED) {
        free(block);
        return NULL;
    }
    block->device = device;
    block->address = memcpy(address, program->variables_image.data, program->variables_image.size);
    struct wire_reader reader = {.rest = program->relocations};
    for (size_t count = wire_get_count(&reader); count; count--) {
        uint64_t offset = wire_get_number(&reader);
        uintptr_t target = (uintptr_t)address + wire_get_number(&reader);
        memcpy(address + offset, &target, sizeof target);
    }
    return block;
}

static void destroy_block(const struct built_program *program, struct variable_block *block)
{
    munmap(block->address, program->variables_size);
    free(block);
}

void *built_program_variables(struct built_program *program, const void *device)
{
    assert(program->variables_size);
    struct variable_block *_Atomic *link = &program->variable_blocks;
    for (;;) {
        struct variable_block *block = atomic_load(link);
        if (block && block->device == device)
            return block->address;
        if (block) {
            link = &block->next;
            continue;
        }
        struct variable_block *created = create_block(program, device);
        if (!created)
            return NULL;
        if (!atomic_compare_exchange_strong(link, &block, created))
            destroy_block(program, created);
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

static void get_holders(struct wire_reader *reader, struct weft_kernel_info *info,
                        struct weft_argument_info *arguments)
{
    info->given_count =
        info->argument_count - (uint32_t)wire_get_bounded(reader, info->argument_count);
    for (uint32_t i = info->given_count; i < info->argument_count && !reader->failed; i++) {
        struct weft_argument_info *member = &arguments[i];
        member->holder = (uint32_t)wire_get_bounded(reader, i);
        const struct weft_argument_info *holder = &arguments[member->holder];
        member->holder_offset = (uint32_t)wire_get_bounded(reader, holder->size);
        reader->failed |=
            member->holder >= info->given_count ||
            holder->size - member->holder_offset < sizeof(void *) ||
            (member->kind != WEFT_ARGUMENT_GLOBAL && member->kind != WEFT_ARGUMENT_CONSTANT);
    }
}

static void get_kernel(struct wire_reader *reader, struct weft_kernel_info *info)
{
    info->name = wire_get_text(reader);
    info->attributes = wire_get_text(reader);
    info->argument_block_size = (uint32_t)wire_get_bounded(reader, WEFT_MAX_ARGUMENT_BYTES);
    for (int i = 0; i < 3; i++)
        info->required_local_size[i] = (uint32_t)wire_get_number(reader);
    info->required_sub_group_size = (uint32_t)wire_get_number(reader);
    info->required_sub_group_count = (uint32_t)wire_get_number(reader);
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
    get_holders(reader, info, arguments);
}

static size_t get_shards(struct wire_reader *reader, struct built_program *program)
{
    size_t count = wire_get_count(reader);
    program->shards = allocate(reader, count, sizeof *program->shards);
    for (size_t i = 0; program->shards && i < count && !reader->failed; i++) {
        struct bytes bitcode = wire_get_bytes(reader);
        if (!bitcode.size)
            bitcode = program->contents.bitcode;
        program->shards[i] = (struct shard){bitcode, digest_of(bitcode)};
    }
    return count;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(struct built_kernel *const *)left)->info.name,
                  (*(struct built_kernel *const *)right)->info.name);
}

static void get_kernels(struct wire_reader *reader, struct built_program *program)
{
    size_t shard_count = get_shards(reader, program);
    size_t count = wire_get_count(reader);
    program->kernels = allocate(reader, count, sizeof *program->kernels);
    program->by_name = allocate(reader, count, sizeof(struct built_kernel *));
    reader->failed |= count && !shard_count;
    if (!program->shards || !program->kernels || !program->by_name)
        return;
    for (size_t i = 0; i < count && !reader->failed; i++) {
        struct built_kernel *kernel = program->by_name[i] = &program->kernels[i];
        program->kernel_count++;
        kernel->program = program;
        kernel->shard = &program->shards[wire_get_bounded(reader, shard_count - 1)];
        get_kernel(reader, &kernel->info);
    }
    if (count && !reader->failed &&
        !strcmp(program->kernels[count - 1].info.name, WEFT_CONSTRUCTOR_KERNEL)) {
        program->constructor = &program->kernels[--program->kernel_count];
        reader->failed |= program->constructor->info.argument_block_size != 0;
    }
    qsort(program->by_name, program->kernel_count, sizeof(struct built_kernel *), compare_names);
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

bool built_program_is_current(const struct built_program *program)
{
    struct wire_reader reader = {.rest = program->dependencies};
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

static void destroy(struct built_program *program)
{
    for (size_t i = 0; i < program->kernel_count + (program->constructor != NULL); i++) {
        unload(&program->kernels[i]);
        free((void *)program->kernels[i].info.arguments);
    }
    for (struct stray_line *line = program->stray_lines, *next; line; line = next) {
        next = line->next;
        free(line);
    }
    for (struct variable_block *block = program->variable_blocks, *next; block; block = next) {
        next = block->next;
        destroy_block(program, block);
    }
    free(program->by_name);
    free(program->kernels);
    free(program->shards);
    free(program->source);
    free(program->record.data);
    free(program);
}

struct built_program *built_program_create(struct wire_writer *record)
{
    struct built_program *program = calloc(1, sizeof *program);
    if (!program)
        return NULL;
    atomic_init(&program->references, 1);
    program->record = *record;
    *record = (struct wire_writer){0};
    struct wire_reader reader = {.rest = wire_written(&program->record)};
    wire_get_bounded(&reader, WEFT_STATUS_DONE);
    program->log = wire_get_text(&reader);
    program->dependencies = skip_dependencies(&reader);
    program->description = reader.rest;
    program->binary = wire_get_bytes(&reader);
    get_modes(&reader, program);
    reader.failed |= binary_read(program->binary, &program->contents) != NULL;
    if (!reader.failed && program->contents.type == BINARY_EXECUTABLE) {
        get_variables(&reader, program);
        get_kernels(&reader, program);
    }
    if (!reader.failed)
        return program;
    destroy(program);
    return NULL;
}

struct built_kernel *built_program_find_kernel(const struct built_program *program,
                                               const char *name)
{
    struct built_kernel wanted = {.info.name = name};
    struct built_kernel *key = &wanted;
    struct built_kernel **found = bsearch(&key, program->by_name, program->kernel_count,
                                          sizeof(struct built_kernel *), compare_names);
    return found ? *found : NULL;
}

void built_program_release(struct built_program *program)
{
    if (program && atomic_fetch_sub(&program->references, 1) == 1)
        destroy(program);
}

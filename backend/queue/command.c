// A command, its uses and its payload share one block, and blocks are recycled.
#include "backend/queue/command.h"

#include "support/lock.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_STEP 512
#define BLOCK_CLASSES 8
#define BYTES_KEPT (2 << 20) // in each class

struct spare_block {
    struct spare_block *next;
};

static struct {
    struct lock lock;
    struct spare_block *blocks[BLOCK_CLASSES];
    uint32_t counts[BLOCK_CLASSES];
} spare;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&spare.lock);
}

static void *take_block(size_t size)
{
    size_t class = size / BLOCK_STEP - 1;
    struct spare_block *block = NULL;
    if (class < BLOCK_CLASSES) {
        lock_acquire(&spare.lock);
        block = spare.blocks[class];
        if (block) {
            spare.blocks[class] = block->next;
            spare.counts[class]--;
        }
        lock_release(&spare.lock);
    }
    return block ? block : aligned_alloc(COMMAND_PAYLOAD_ALIGNMENT, size);
}

static bool keep_block(struct spare_block *block, size_t size)
{
    size_t class = size / BLOCK_STEP - 1;
    if (class >= BLOCK_CLASSES)
        return false;
    lock_acquire(&spare.lock);
    bool has_room = spare.counts[class] * size < BYTES_KEPT;
    if (has_room) {
        block->next = spare.blocks[class];
        spare.blocks[class] = block;
        spare.counts[class]++;
    }
    lock_release(&spare.lock);
    return has_room;
}

void command_let_go(struct command *command)
{
    if (!command->holds_objects)
        return;
    command->holds_objects = false;
    if (command->type->dispose)
        command->type->dispose(command);
    counted_release(command->sweep ? &command->sweep->counted : NULL);
    for (uint32_t i = 0; i < command->use_count; i++)
        counted_release(command->uses[i].owner);
}

static void destroy(struct counted *counted)
{
    struct command *command = CONTAINER_OF(counted, struct command, counted);
    assert(!command->stream || command_status(command) <= COMMAND_COMPLETE);
    assert(list_empty(&command->in_ready) && !command->waiters);
    command_let_go(command);
    failure_release(atomic_load_explicit(&command->failure, memory_order_relaxed));
    if (command->edges != command->inline_edges)
        free(command->edges);
    if (!keep_block((struct spare_block *)command, command->block_size))
        free(command);
}

static size_t round_up(size_t size, size_t step)
{
    return (size + step - 1) & ~(step - 1);
}

struct command *command_create(const struct command_type *type, uint32_t use_limit,
                               size_t payload_size)
{
    static const struct command blank = {
        .units = 1, .status = COMMAND_QUEUED, .holds_objects = true};
    if (payload_size > INT32_MAX || use_limit > INT32_MAX / 4 / sizeof(struct command_use))
        return NULL;
    size_t payload_offset = round_up(
        sizeof(struct command) + use_limit * sizeof(struct command_use), COMMAND_PAYLOAD_ALIGNMENT);
    size_t size = round_up(payload_offset + payload_size, BLOCK_STEP);
    struct command *command = take_block(size);
    if (!command)
        return NULL;
    memcpy(command, &blank, sizeof blank);
    counted_init(&command->counted, destroy);
    command->type = type;
    command->name = type->name;
    command->uses = (struct command_use *)(command + 1);
    command->payload = (char *)command + payload_offset;
    command->block_size = (uint32_t)size;
    command->edges = command->inline_edges;
    list_init(&command->in_ready);
    return command;
}

struct command *command_create_empty(const char *name, uint32_t use_limit)
{
    static const struct command_type empty = {.name = "marker"};
    struct command *command = command_create(&empty, use_limit, 0);
    if (command)
        command->name = name;
    return command;
}

struct command *command_clone(const struct command *original)
{
    assert(command_status(original) == COMMAND_QUEUED && !original->stream);
    assert(original->holds_objects);
    struct command *command = take_block(original->block_size);
    if (!command)
        return NULL;
    memcpy(command, original, original->block_size);
    counted_init(&command->counted, destroy);
    command->uses = (struct command_use *)(command + 1);
    command->payload = (char *)command + ((char *)original->payload - (const char *)original);
    command->edges = command->inline_edges;
    list_init(&command->in_ready);
    failure_retain(command->failure);
    counted_retain(command->sweep ? &command->sweep->counted : NULL);
    for (uint32_t i = 0; i < command->use_count; i++)
        counted_retain(command->uses[i].owner);
    if (command->type->cloned)
        command->type->cloned(command);
    return command;
}

void command_add_use(struct command *command, const struct command_use *use)
{
    assert(command->holds_objects && !command->stream);
    assert((char *)&command->uses[command->use_count + 1] <= (char *)command->payload);
    assert(!use->allocation || allocation_contains(use->allocation, &use->span));
    counted_retain(use->owner);
    command->uses[command->use_count++] = *use;
}

void command_keep(struct command *command, struct counted *owner)
{
    command_add_use(command, &(struct command_use){.owner = owner});
}

bool command_fail(struct command *command, struct failure *failure)
{
    assert(failure && command_status(command) > COMMAND_COMPLETE);
    struct failure *none = NULL;
    if (atomic_compare_exchange_strong(&command->failure, &none, failure))
        return true;
    failure_release(failure);
    return false;
}

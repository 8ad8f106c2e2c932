#include "icd/svm.h"

#include "support/lock.h"

#include <search.h>
#include <stdlib.h>

static struct {
    struct lock lock;
    void *tree; // of records that do not overlap; each has one reference from here
    atomic_size_t count;
} records;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&records.lock);
}

// Records that overlap are equal, so a one-byte key finds the record around it.
static int compare(const void *left_record, const void *right_record)
{
    const struct svm_record *left = left_record;
    const struct svm_record *right = right_record;
    uintptr_t left_first = (uintptr_t)left->address;
    uintptr_t right_first = (uintptr_t)right->address;
    if (left_first < right_first)
        return right_first - left_first >= left->size ? -1 : 0;
    return left_first - right_first >= right->size ? 1 : 0;
}

static void destroy(struct counted *counted)
{
    struct svm_record *record = CONTAINER_OF(counted, struct svm_record, counted);
    counted_release(&record->allocation->counted);
    icd_drop(record->device);
    icd_drop(record->context);
    free(record);
}

// Returns false when there is no memory. *added is NULL if another record has these bytes.
static bool add(const struct svm_record *description, struct svm_record **added)
{
    struct svm_record *record = malloc(sizeof *record);
    if (!record)
        return false;
    *record = *description;
    counted_init(&record->counted, destroy);
    counted_retain(&record->allocation->counted);
    icd_hold(record->context);
    icd_hold(record->device);

    lock_acquire(&records.lock);
    struct svm_record **node = (struct svm_record **)tsearch(record, &records.tree, compare);
    *added = node && *node == record ? record : NULL;
    records.count += *added != NULL;
    lock_release(&records.lock);
    if (!*added)
        svm_release(record);
    return node != NULL;
}

static struct svm_record *find_locked(cl_context context, const void *pointer)
{
    struct svm_record key = {.address = (char *)pointer, .size = 1};
    struct svm_record **node = (struct svm_record **)tfind(&key, &records.tree, compare);
    return node && (*node)->context == context ? *node : NULL;
}

static bool forget(cl_context context, const void *pointer, bool is_buffer)
{
    lock_acquire(&records.lock);
    struct svm_record *record = find_locked(context, pointer);
    bool found = record && record->address == pointer && (record->kind == SVM_BUFFER) == is_buffer;
    if (found) {
        tdelete(record, &records.tree, compare);
        records.count--;
    }
    lock_release(&records.lock);
    if (found)
        svm_release(record);
    return found;
}

void *svm_allocate(const struct svm_record *description, size_t alignment)
{
    size_t slack = alignment > ALLOCATION_ALIGNMENT ? alignment - ALLOCATION_ALIGNMENT : 0;
    struct svm_record record = *description;
    record.allocation = allocation_create(record.size + slack, record.context->allocation_mode,
                                          record.context->allocation_owner);
    if (!record.allocation)
        return NULL;
    record.address = record.allocation->address;
    if (slack)
        record.address += -(uintptr_t)record.address & (alignment - 1);
    struct svm_record *added = NULL;
    add(&record, &added);
    counted_release(&record.allocation->counted);
    return added ? record.address : NULL;
}

bool svm_free(cl_context context, const void *pointer)
{
    return forget(context, pointer, false);
}

cl_int svm_remember_buffer(cl_mem buffer)
{
    struct svm_record record = {.address = buffer->address,
                                .size = buffer->size,
                                .allocation = buffer->allocation,
                                .context = buffer->context,
                                .kind = SVM_BUFFER};
    return add(&record, &buffer->address_record) ? CL_SUCCESS : icd_no_memory();
}

void svm_forget_buffer(cl_mem buffer)
{
    forget(buffer->context, buffer->address, true);
}

struct svm_record *svm_find(cl_context context, const void *pointer)
{
    if (!records.count)
        return NULL;
    lock_acquire(&records.lock);
    struct svm_record *record = find_locked(context, pointer);
    if (record)
        counted_retain(&record->counted);
    lock_release(&records.lock);
    return record;
}

struct command_use svm_use(cl_context context, const void *pointer, size_t size)
{
    struct svm_record *record = svm_find(context, pointer);
    if (!record)
        return mem_host_use(span_linear(pointer, size));
    if (!svm_record_covers(record, pointer, size))
        size = (size_t)(record->address + record->size - (const char *)pointer);
    return (struct command_use){&record->counted, record->allocation,
                                .span = span_linear(pointer, size)};
}

uint64_t svm_bytes_from(cl_context context, const void *pointer)
{
    struct command_use use = svm_use(context, pointer, SIZE_MAX);
    counted_release(use.owner);
    return use.span.size[0];
}

// What follows the application's own memory may be anything, so there the end counts as unknown.
static struct svm_record *find_for_argument(cl_context context, const void *pointer)
{
    struct svm_record *record = svm_find(context, pointer);
    if (record || !pointer)
        return record;
    record = svm_find(context, (const char *)pointer - 1);
    if (!record || record->allocation->slab)
        return record;
    svm_release(record);
    return NULL;
}

// Buffers over the application's memory may touch, so that the start of one is another's end.
static uint64_t bytes_before(const struct svm_record *record, const char *pointer)
{
    if (pointer != record->address || record->allocation->slab)
        return (uint64_t)(pointer - record->address);
    struct svm_record *previous = svm_find(record->context, pointer - 1);
    uint64_t size = previous ? previous->size : 0;
    svm_release(previous);
    return size;
}

struct weft_buffer_argument svm_argument(cl_context context, const void *pointer)
{
    struct weft_buffer_argument argument = {(void *)pointer, pointer ? UINT64_MAX : 0, 0};
    struct svm_record *record = find_for_argument(context, pointer);
    if (record) {
        argument.size = (uint64_t)(record->address + record->size - (const char *)pointer);
        argument.before = bytes_before(record, pointer);
    }
    svm_release(record);
    return argument;
}

struct command_use svm_argument_use(cl_context context, const void *pointer)
{
    struct svm_record *record = find_for_argument(context, pointer);
    if (!record)
        return (struct command_use){0};
    return (struct command_use){&record->counted, record->allocation,
                                .span = span_linear(record->address, record->size)};
}

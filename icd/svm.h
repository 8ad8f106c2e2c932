// Memory that the application names by a pointer: shared virtual memory, unified shared memory and
// buffers with a device address. Any other pointer is the system's, and kernels may use that too.
#pragma once

#include "compiler/abi/launch.h"
#include "icd/mem.h"

enum svm_kind { SVM_SHARED_VIRTUAL, SVM_HOST, SVM_DEVICE, SVM_SHARED, SVM_BUFFER };

struct svm_record {
    struct counted counted;
    char *address;
    size_t size;
    struct allocation *allocation; // retained
    cl_context context;            // held
    cl_device_id device;           // held; NULL unless it was made for one
    enum svm_kind kind;
    cl_bitfield flags;
};

// Returns the new memory's address, or NULL when there is none. Of `description`, it reads the
// size, context, device, kind and flags.
void *svm_allocate(const struct svm_record *description, size_t alignment);

// Forgets the record that starts at `pointer`. Commands that use its memory keep that alive.
bool svm_free(cl_context context, const void *pointer);

// The record of the context that holds `pointer`, retained, or NULL.
struct svm_record *svm_find(cl_context context, const void *pointer);

static inline void svm_release(struct svm_record *record)
{
    if (record)
        counted_release(&record->counted);
}

static inline bool svm_record_covers(const struct svm_record *record, const void *pointer,
                                     size_t size)
{
    return size <= (size_t)(record->address + record->size - (const char *)pointer);
}

// The bytes from `pointer` to the end of its record, or UINT64_MAX if it has none.
uint64_t svm_bytes_from(cl_context context, const void *pointer);

// A pointer as a kernel's argument. It may be to the end of its record, as C allows.
struct weft_buffer_argument svm_argument(cl_context context, const void *pointer);

// The bytes that such an argument stands for: all of its record, since an index may be negative.
// The owner is retained, or NULL.
struct command_use svm_argument_use(cl_context context, const void *pointer);

// A use of `size` bytes, cut short at the end of the record. Its owner is retained, or NULL.
struct command_use svm_use(cl_context context, const void *pointer, size_t size);

// The same for a command's pointer, which must have that many. On success, the caller releases the
// owner.
cl_int svm_locate(const struct enqueue *enqueue, const void *pointer, size_t size,
                  struct command_use *use);

cl_int svm_remember_buffer(cl_mem buffer);
void svm_forget_buffer(cl_mem buffer);

// What the commands of shared virtual and unified shared memory have in common.
cl_int svm_enqueue_copy(const struct enqueue *enqueue, void *target, const void *source,
                        size_t size);
cl_int svm_enqueue_fill(const struct enqueue *enqueue, void *target, const void *pattern,
                        size_t pattern_size, size_t size);

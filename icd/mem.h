// What buffers, sub-buffers and images have in common.
#pragma once

#include "icd/info.h"
#include "icd/queue.h"

struct svm_record;

struct _cl_mem {
    struct icd_object object;
    struct counted weak; // keeps this struct, not the object; all other references count as one
    cl_context context;
    cl_mem_object_type type;
    cl_mem_flags flags; // with those that it inherits
    cl_mem parent;      // of a sub-buffer, or of an image made from another object
    size_t origin;      // of a sub-buffer in its parent
    struct allocation *allocation;
    char *address; // its first byte, within the allocation
    size_t size;
    void *host_pointer; // under CL_MEM_USE_HOST_PTR
    bool uses_svm;
    bool has_device_address;
    struct svm_record *address_record; // finds it by its device address
    cl_mem_properties properties[5];
    size_t properties_size; // in bytes
    icd_destructor_list destructors;
    void *mappings;        // a search tree, guarded by the lock in map.c
    cl_uint mapping_count; // the same
};

// Checks flags against each other.
cl_int mem_check_combination(cl_mem_flags flags);

// Checks the flags of a new object against each other and against `host_pointer`.
cl_int mem_check_flags(cl_mem_flags flags, const void *host_pointer);

// Checks the flags of a new child against its parent's, and adds those that it inherits.
cl_int mem_inherit_flags(cl_mem parent, cl_mem_flags *flags);

// A zeroed object of `struct_size` bytes that starts with a struct _cl_mem, with no storage yet.
// Returns NULL when there is no memory. icd_release() undoes it.
cl_mem mem_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags,
                  size_t struct_size);

// Gives it storage: `host_pointer` itself under CL_MEM_USE_HOST_PTR, else from the pools. The
// caller does the copy for CL_MEM_COPY_HOST_PTR.
cl_int mem_allocate(cl_mem mem, size_t size, void *host_pointer);

// Gives it a part of its parent's storage.
void mem_share(cl_mem mem, cl_mem parent, size_t origin, size_t size);

// A weak reference lets the object be destroyed, but keeps its handle from being freed and reused,
// so that counted_try_retain() can tell. Both accept NULL.
static inline void mem_hold_weakly(cl_mem mem)
{
    counted_retain(mem ? &mem->weak : NULL);
}

static inline void mem_drop_weakly(cl_mem mem)
{
    counted_release(mem ? &mem->weak : NULL);
}

// Check that `mem` is a memory object, or a buffer, of the context.
cl_int mem_check_object(cl_mem mem, cl_context context);
cl_int mem_check_buffer(cl_mem mem, cl_context context);

// Checks that offset + size lies within `mem`.
cl_int mem_check_range(cl_mem mem, size_t offset, size_t size);

// Checks enum weft_access bits against the CL_MEM_HOST_* flags.
cl_int mem_check_host_access(cl_mem mem, unsigned access);

// Checks the flags, enqueues a map of `span` and records it for clEnqueueUnmapMemObject. The mapped
// pointer is span.address.
cl_int mem_enqueue_map(const struct enqueue *enqueue, cl_mem mem, struct span span,
                       cl_map_flags flags);

// Checks a fill of `size` bytes at the offset or address `start`.
cl_int mem_check_pattern(const void *pattern, size_t pattern_size, size_t start, size_t size);

cl_int mem_check_migration(cl_mem_migration_flags flags);

// Checks map flags, and gives the enum weft_access bits that they stand for.
cl_int mem_map_access(cl_map_flags flags, unsigned *access);

cl_uint mem_mapping_count(cl_mem mem);
void mem_forget_mappings(cl_mem mem);

// Uses for backend/commands/copy.h, which sets their access.
static inline struct command_use mem_use(cl_mem mem, struct span span)
{
    return (struct command_use){&mem->object.counted, mem->allocation, .span = span};
}

static inline struct command_use mem_host_use(struct span span)
{
    return (struct command_use){.span = span};
}

// All of it as a kernel's argument: `access` is what the compiler found. Where the compiler had to
// assume both, the object's flags decide.
static inline struct command_use mem_kernel_use(cl_mem mem, unsigned access)
{
    struct command_use use = mem_use(mem, span_linear(mem->address, mem->size));
    use.access = access;
    if (access == (WEFT_ACCESS_READ | WEFT_ACCESS_WRITE) && (mem->flags & CL_MEM_READ_ONLY))
        use.access = WEFT_ACCESS_READ;
    if (access == (WEFT_ACCESS_READ | WEFT_ACCESS_WRITE) && (mem->flags & CL_MEM_WRITE_ONLY))
        use.access = WEFT_ACCESS_WRITE;
    return use;
}

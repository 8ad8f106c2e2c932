// A map copies nothing: it hands out the object's own bytes, and orders and checks that access.
#include "backend/check/command_races.h"
#include "backend/commands/first_touch.h"
#include "icd/mem.h"
#include "support/lock.h"
#include "support/settings.h"

#include <search.h>
#include <stdlib.h>

// The maps of one object that gave the same pointer.
struct mapping {
    const void *pointer;
    size_t count;
    size_t claimed; // how many of them a call is unmapping, which may yet fail
};

static struct lock lock;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&lock);
}

static int compare(const void *left_mapping, const void *right_mapping)
{
    uintptr_t left = (uintptr_t)((const struct mapping *)left_mapping)->pointer;
    uintptr_t right = (uintptr_t)((const struct mapping *)right_mapping)->pointer;
    return (left > right) - (left < right);
}

// Returns false when there is no memory.
static bool add_mapping(cl_mem mem, const void *pointer)
{
    struct mapping *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return false;
    *fresh = (struct mapping){.pointer = pointer};
    lock_acquire(&lock);
    struct mapping **node = (struct mapping **)tsearch(fresh, &mem->mappings, compare);
    if (node) {
        (*node)->count++;
        mem->mapping_count++;
    }
    bool kept = node && *node == fresh;
    lock_release(&lock);
    if (!kept)
        free(fresh);
    return node != NULL;
}

// Returns NULL if `pointer` is not mapped.
static struct mapping *claim_mapping(cl_mem mem, const void *pointer)
{
    struct mapping key = {.pointer = pointer};
    lock_acquire(&lock);
    struct mapping **node = (struct mapping **)tfind(&key, &mem->mappings, compare);
    struct mapping *mapping = node && (*node)->claimed < (*node)->count ? *node : NULL;
    if (mapping)
        mapping->claimed++;
    lock_release(&lock);
    return mapping;
}

static void end_claim(cl_mem mem, struct mapping *mapping, bool unmapped)
{
    lock_acquire(&lock);
    mapping->claimed--;
    mapping->count -= unmapped;
    mem->mapping_count -= unmapped;
    bool was_last = mapping->count == 0;
    if (was_last)
        tdelete(mapping, &mem->mappings, compare);
    lock_release(&lock);
    if (was_last)
        free(mapping);
}

cl_uint mem_mapping_count(cl_mem mem)
{
    lock_acquire(&lock);
    cl_uint count = mem->mapping_count;
    lock_release(&lock);
    return count;
}

void mem_forget_mappings(cl_mem mem)
{
    tdestroy(mem->mappings, free);
    if (settings_check())
        command_races_forget_memory(icd_counted(mem), mem->parent ? NULL : mem->allocation);
}

cl_int mem_map_access(cl_map_flags flags, unsigned *access)
{
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        *access = WEFT_ACCESS_WRITE;
    else if (!(flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE)))
        *access = WEFT_ACCESS_READ | (flags & CL_MAP_WRITE ? WEFT_ACCESS_WRITE : 0);
    else
        return icd_error(CL_INVALID_VALUE, "map_flags 0x%lx is not valid", flags);
    return CL_SUCCESS;
}

cl_int mem_enqueue_map(const struct enqueue *enqueue, cl_mem mem, struct span span,
                       cl_map_flags flags)
{
    struct command_use use = mem_use(mem, span);
    cl_int code = mem_map_access(flags, &use.access);
    if (code == CL_SUCCESS)
        code = mem_check_host_access(mem, (flags & CL_MAP_READ ? WEFT_ACCESS_READ : 0) |
                                              (use.access & WEFT_ACCESS_WRITE));
    if (code != CL_SUCCESS)
        return code;
    struct command *command = first_touch_create_map(&use, enqueue->queue->stream.workers);
    if (!command || !add_mapping(mem, span.address)) {
        command_release(command);
        return icd_no_memory();
    }
    code = enqueue_submit(enqueue, command);
    struct mapping *refused = code != CL_SUCCESS ? claim_mapping(mem, span.address) : NULL;
    if (refused)
        end_claim(mem, refused, true);
    return code;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MAP_BUFFER, num_events_in_wait_list, wait_list, event, blocking};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = mem_check_buffer(buffer, queue->context);
    if (code == CL_SUCCESS)
        code =
            size ? mem_check_range(buffer, offset, size) : icd_error(CL_INVALID_VALUE, "size is 0");
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    struct span span = span_linear(buffer->address + offset, size);
    return icd_return(errcode_ret, mem_enqueue_map(&enqueue, buffer, span, flags), span.address);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem mem, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *wait_list,
                               cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_UNMAP_MEM_OBJECT, num_events_in_wait_list, wait_list, event, false};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = mem_check_object(mem, queue->context);
    if (code != CL_SUCCESS)
        return code;
    struct mapping *mapping = claim_mapping(mem, mapped_ptr);
    if (!mapping)
        return icd_error(CL_INVALID_VALUE, "%p is not a mapping of this object", mapped_ptr);
    struct command *command = command_create_empty("unmap", 1);
    struct command_use use = mem_use(mem, span_linear(mapped_ptr, 0));
    if (command)
        command_add_use(command, &use);
    // The command may unblock a callback that releases the object.
    icd_hold(mem);
    code = enqueue_submit(&enqueue, command);
    end_claim(mem, mapping, code == CL_SUCCESS);
    icd_drop(mem);
    return code;
}

// A map copies nothing: it hands out the object's own bytes, and orders and checks that access.
#include "icd/mem.h"
#include "support/lock.h"

#include <stdlib.h>

struct mem_mapping {
    struct mem_mapping *next;
    void *pointer;
};

static struct lock lock;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&lock);
}

static void add_mapping(cl_mem mem, struct mem_mapping *mapping)
{
    lock_acquire(&lock);
    mapping->next = mem->mappings;
    mem->mappings = mapping;
    mem->mapping_count++;
    lock_release(&lock);
}

static struct mem_mapping *take_mapping(cl_mem mem, const void *pointer)
{
    lock_acquire(&lock);
    struct mem_mapping **link = &mem->mappings;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    struct mem_mapping *mapping = *link;
    if (mapping) {
        *link = mapping->next;
        mem->mapping_count--;
    }
    lock_release(&lock);
    return mapping;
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
    while (mem->mappings) {
        struct mem_mapping *next = mem->mappings->next;
        free(mem->mappings);
        mem->mappings = next;
    }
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
    struct mem_mapping *mapping = malloc(sizeof *mapping);
    struct command *command = mapping ? command_create_empty("map", 1) : NULL;
    if (!command) {
        free(mapping);
        return icd_no_memory();
    }
    command_add_use(command, &use);
    mapping->pointer = span.address;
    add_mapping(mem, mapping);
    code = enqueue_submit(enqueue, command);
    if (code != CL_SUCCESS)
        free(take_mapping(mem, span.address));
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
    struct mem_mapping *mapping = take_mapping(mem, mapped_ptr);
    if (!mapping)
        return icd_error(CL_INVALID_VALUE, "%p is not a mapping of this object", mapped_ptr);
    struct command *command = command_create_empty("unmap", 1);
    if (command)
        command_keep(command, icd_counted(mem));
    code = enqueue_submit(&enqueue, command);
    if (code == CL_SUCCESS)
        free(mapping);
    else
        add_mapping(mem, mapping);
    return code;
}

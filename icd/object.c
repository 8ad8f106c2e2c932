#include "icd/object.h"

#include "icd/dispatch.h"

#include <stdlib.h>

static const struct {
    cl_int code;
    const char *name;
} types[] = {
    {CL_INVALID_PLATFORM, "platform"},
    {CL_INVALID_DEVICE, "device"},
    {CL_INVALID_CONTEXT, "context"},
    {CL_INVALID_COMMAND_QUEUE, "command queue"},
    {CL_INVALID_MEM_OBJECT, "memory object"},
    {CL_INVALID_SAMPLER, "sampler"},
    {CL_INVALID_PROGRAM, "program"},
    {CL_INVALID_KERNEL, "kernel"},
    {CL_INVALID_EVENT, "event"},
    {CL_INVALID_COMMAND_BUFFER_KHR, "command buffer"},
    {CL_INVALID_MUTABLE_COMMAND_KHR, "mutable command"},
    {CL_INVALID_VALUE, "failure"},
    {CL_INVALID_VALUE, "view"},
};

static void destroy_object(struct counted *counted)
{
    struct icd_object *object = CONTAINER_OF(counted, struct icd_object, counted);
    object->type = 0;
    object->destroy(object);
}

void icd_object_init(struct icd_object *object, enum icd_type type, void (*destroy)(void *handle))
{
    object->dispatch = dispatch_table();
    object->dispatch_data = dispatch_loader_data();
    counted_init(&object->counted, destroy_object);
    atomic_init(&object->application_references, 1);
    object->type = type;
    object->destroy = destroy;
}

cl_int icd_invalid(const void *handle, enum icd_type type)
{
    return icd_error(types[type - ICD_PLATFORM].code, "%p is not a %s", handle,
                     types[type - ICD_PLATFORM].name);
}

cl_int icd_retain(void *handle, enum icd_type type)
{
    if (!icd_is(handle, type))
        return icd_invalid(handle, type);
    struct icd_object *object = handle;
    if (atomic_fetch_add_explicit(&object->application_references, 1, memory_order_relaxed) == 0)
        icd_hold(object);
    return CL_SUCCESS;
}

cl_int icd_release(void *handle, enum icd_type type)
{
    if (!icd_is(handle, type))
        return icd_invalid(handle, type);
    struct icd_object *object = handle;
    uint32_t count = atomic_load_explicit(&object->application_references, memory_order_relaxed);
    do {
        if (count == 0)
            return icd_error(types[type - ICD_PLATFORM].code,
                             "the %s %p was released more often than it was retained",
                             types[type - ICD_PLATFORM].name, handle);
    } while (!atomic_compare_exchange_weak(&object->application_references, &count, count - 1));
    if (count == 1)
        icd_drop(object);
    return CL_SUCCESS;
}

cl_uint icd_reference_count(const void *handle)
{
    const struct icd_object *object = handle;
    return atomic_load_explicit(&object->application_references, memory_order_relaxed);
}

struct icd_destructor {
    struct icd_destructor *next;
    icd_destructor_function *function;
    void *user_data;
};

cl_int icd_destructors_add(icd_destructor_list *list, icd_destructor_function *function,
                           void *user_data)
{
    if (!function)
        return icd_error(CL_INVALID_VALUE, "pfn_notify is NULL");
    struct icd_destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return icd_no_memory();
    *destructor = (struct icd_destructor){atomic_load(list), function, user_data};
    while (!atomic_compare_exchange_weak(list, &destructor->next, destructor))
        continue;
    return CL_SUCCESS;
}

icd_destructor_function *icd_destructors_take(icd_destructor_list *list, void **user_data)
{
    struct icd_destructor *destructor = atomic_load(list);
    if (!destructor)
        return NULL;
    atomic_store(list, destructor->next);
    icd_destructor_function *function = destructor->function;
    *user_data = destructor->user_data;
    free(destructor);
    return function;
}

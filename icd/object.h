// The first member of every handle.
//
// An object has the application's references and the driver's own, which children and commands
// hold. Its handle stays valid while it has either kind, and the application is told of the first
// kind alone.
#pragma once

#include "icd/error.h"
#include "support/counted.h"

#include <stdbool.h>

enum icd_type {
    ICD_PLATFORM = 0x57ef7000, // unlikely to be met by chance
    ICD_DEVICE,
    ICD_CONTEXT,
    ICD_QUEUE,
    ICD_MEM,
    ICD_SAMPLER,
    ICD_PROGRAM,
    ICD_KERNEL,
    ICD_EVENT,
    ICD_COMMAND_BUFFER,
    ICD_MUTABLE_COMMAND,
    ICD_FAILURE,
    ICD_VIEW,
};

struct icd_object {
    const void *dispatch;
    void *dispatch_data;    // the loader's, under cl_khr_icd 2.0
    struct counted counted; // the driver's references, and one for all of the application's
    _Atomic uint32_t application_references;
    uint32_t type;
    void (*destroy)(void *handle); // frees the handle, on any thread
};

// Starts with one reference, the application's.
void icd_object_init(struct icd_object *object, enum icd_type type, void (*destroy)(void *handle));

static inline bool icd_is(const void *handle, enum icd_type type)
{
    return handle && ((const struct icd_object *)handle)->type == type;
}

// The type's own error code (CL_INVALID_KERNEL, say), logged.
cl_int icd_invalid(const void *handle, enum icd_type type) __attribute__((cold));

static inline cl_int icd_check(const void *handle, enum icd_type type)
{
    if (icd_is(handle, type))
        return CL_SUCCESS;
    cl_int code = icd_invalid(handle, type);
    if (code == CL_SUCCESS)
        __builtin_unreachable();
    return code;
}

// The whole of clRetain* and clRelease*.
cl_int icd_retain(void *handle, enum icd_type type);
cl_int icd_release(void *handle, enum icd_type type);

// For CL_*_REFERENCE_COUNT.
cl_uint icd_reference_count(const void *handle);

// The driver's own references. All three accept NULL.
static inline struct counted *icd_counted(void *handle)
{
    return handle ? &((struct icd_object *)handle)->counted : NULL;
}

static inline void *icd_hold(void *handle)
{
    counted_retain(icd_counted(handle));
    return handle;
}

static inline void icd_drop(void *handle)
{
    counted_release(icd_counted(handle));
}

// Destructor callbacks of any object. A list starts as NULL, and runs newest first.
struct icd_destructor;
typedef struct icd_destructor *_Atomic icd_destructor_list;
typedef void icd_destructor_function(void); // cast back to its own type for the call
cl_int icd_destructors_add(icd_destructor_list *list, icd_destructor_function *function,
                           void *user_data);
// Takes the next one off the list of an object that is being destroyed. NULL when there is none.
icd_destructor_function *icd_destructors_take(icd_destructor_list *list, void **user_data);

#pragma once

#include "backend/queue/stream.h"
#include "icd/device.h"
#include "memory/allocation.h"

typedef void context_notify_function(const char *message, const void *private_info, size_t size,
                                     void *user_data);

struct _cl_context {
    struct icd_object object;
    cl_device_id *devices;
    cl_uint device_count;
    cl_context_properties *properties;
    size_t properties_size; // in bytes
    context_notify_function *notify;
    void *notify_data;
    icd_destructor_list destructors;
    struct stream_family streams;
    _Atomic enum allocation_mode allocation_mode;
    uint64_t allocation_owner;
};

// Whether `device` is a valid device of the context.
bool context_has_device(cl_context context, cl_device_id device);

// Tells the context's callback, or else standard error.
void context_report(cl_context context, const char *message);

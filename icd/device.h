// The platform's one root device, and the sub-devices cut from it. All run the same code.
#pragma once

#include "backend/system/machine.h"
#include "icd/object.h"

#define DEVICE_LOCAL_MEMORY_SIZE (256 << 10)
#define DEVICE_MAX_PARAMETER_SIZE 4096
#define DEVICE_MAX_CONSTANT_ARGUMENTS 64
#define DEVICE_CONSTANT_BUFFER_SIZE (128 << 20)
#define DEVICE_PRINTF_BUFFER_SIZE (16 << 20)
#define DEVICE_IMAGE2D_MAX_SIZE 16384
#define DEVICE_IMAGE3D_MAX_SIZE 2048
#define DEVICE_IMAGE_MAX_ARRAY_SIZE 2048
#define DEVICE_IMAGE_MAX_BUFFER_SIZE (1 << 27)
#define DEVICE_MAX_IMAGE_ARGUMENTS 128
#define DEVICE_MAX_SAMPLERS 16
#define DEVICE_IMAGE_ALIGNMENT 1 // of pitches and base addresses, in pixels

struct _cl_platform_id {
    struct icd_object object;
};

struct _cl_device_id {
    struct icd_object object;
    cl_device_id parent; // NULL for the root
    struct worker_range workers;
    cl_device_partition_property *partition; // how it was cut from its parent
    size_t partition_size;                   // in bytes
};

cl_platform_id platform_get(void);
cl_device_id device_root(void);
cl_device_type device_type(void);
cl_ulong device_max_allocation(void);
cl_ulong device_timer_resolution(void);

// The affinity domains that would cut the device into more than one part.
cl_device_affinity_domain device_affinity_domains(cl_device_id device);

// Finds the root device if it is of one of these types.
cl_int device_match_type(cl_device_type types);

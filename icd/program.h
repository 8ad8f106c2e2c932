// A program has one state for all of its devices, since they all run the same code.
#pragma once

#include "backend/build/built_program.h"
#include "icd/object.h"

#include <pthread.h>

enum program_origin {
    PROGRAM_FROM_SOURCE,
    PROGRAM_FROM_BINARY,
    PROGRAM_FROM_IL,
    PROGRAM_FROM_LINK
};

struct _cl_program {
    struct icd_object object;
    cl_context context;
    cl_device_id *devices;
    cl_uint device_count;
    enum program_origin origin;
    struct bytes input;     // the source, the binary or the IL, followed by a zero byte
    struct binary contents; // of that binary
    struct il_module *il;   // that IL as it is specialised

    pthread_mutex_t lock; // guards the rest
    cl_build_status status;
    char *options;               // NULL before the first build
    char *log;                   // the same
    struct built_program *built; // when the status is CL_BUILD_SUCCESS
    size_t kernel_count;         // of cl_kernel objects; `built` stays while there are any
};

// With no devices, it takes the context's. Returns NULL when there is no memory.
cl_program program_create(cl_context context, enum program_origin origin, cl_uint device_count,
                          const cl_device_id *devices);

bool program_has_device(cl_program program, cl_device_id device);

// Checks a list of devices that may be empty, and must be the context's.
cl_int program_check_devices(cl_context context, cl_uint count, const cl_device_id *devices);

// Needs the lock. The binary that it was made from or that it has built, if any, and its type.
struct bytes program_binary(cl_program program);
enum binary_type program_binary_type(cl_program program); // 0 when there is none

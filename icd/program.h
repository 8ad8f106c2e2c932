// A program has a build for each of its devices. Those made by one call share their code.
#pragma once

#include "backend/build/built_program.h"
#include "icd/object.h"

enum program_origin {
    PROGRAM_FROM_SOURCE,
    PROGRAM_FROM_BINARY,
    PROGRAM_FROM_IL,
    PROGRAM_FROM_LINK
};

struct program_build {
    struct bytes given;     // the binary that the program was made from, followed by a zero byte
    struct binary contents; // of that binary

    // programs_lock() guards the rest.
    cl_build_status status;
    char *options;               // NULL before the first build
    char *log;                   // the same
    struct built_program *built; // when the status is CL_BUILD_SUCCESS
};

struct _cl_program {
    struct icd_object object;
    cl_context context;
    cl_device_id *devices;
    struct program_build *builds; // one for each of `devices`
    cl_uint device_count;
    enum program_origin origin;
    struct bytes input;   // the source or the IL, followed by a zero byte
    struct il_module *il; // that IL as it is specialised

    size_t
        kernel_count; // of cl_kernel objects, under the lock; no build starts while there are any
};

// With no devices, it takes the context's. Returns NULL when there is no memory.
cl_program program_create(cl_context context, enum program_origin origin, cl_uint device_count,
                          const cl_device_id *devices);

// The build of `device`, or of its nearest ancestor among the program's devices. NULL when there is
// no such device.
struct program_build *program_own_build(cl_program program, cl_device_id device);

void programs_lock(void);
void programs_unlock(void);

// Needs the lock. The build that serves `device`: a sub-device with neither a binary nor a build of
// its own uses its parent's. NULL when none does.
struct program_build *program_serving_build(cl_program program, cl_device_id device);

// Needs the lock. The executable that serves `device`, or NULL.
struct built_program *program_executable(cl_program program, cl_device_id device);

// Needs the lock. The executable of the first device that has one, or NULL.
struct built_program *program_first_executable(cl_program program);

// Needs the lock. Whether each executable has a kernel of this name with these arguments.
bool program_agrees_on(cl_program program, const struct weft_kernel_info *kernel);

// Needs the lock. How many kernels of `built` the executables agree on.
size_t program_count_kernels(cl_program program, const struct built_program *built);

// Runs the constructors of `built`, which is about to become `build`'s, on each device that it
// serves.
cl_int program_construct(cl_program program, const struct program_build *build,
                         struct built_program *built);

// Checks a list of devices that may be empty, and must be the context's.
cl_int program_check_devices(cl_context context, cl_uint count, const cl_device_id *devices);

// Need the lock. The binary that was given or has been built, if any, and its type.
struct bytes program_binary(const struct program_build *build);
enum binary_type program_binary_type(const struct program_build *build); // 0 when there is none

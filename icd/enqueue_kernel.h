#pragma once

#include "backend/build/built_program.h"
#include "icd/queue.h"
#include "icd/range.h"

// Checks that `handle` is a kernel that `queue` can launch, and gives the code for its device.
cl_int enqueue_check_kernel(cl_command_queue queue, cl_kernel handle, struct built_kernel **built);

// Checks the range, and makes a launch with the kernel's present arguments. See launch_create()
// for `counts`.
cl_int enqueue_make_launch(cl_command_queue queue, cl_kernel handle, const struct range *range,
                           const struct command_use *counts, struct command **command);

// Runs one work-item of a kernel that has no arguments, and waits for it.
cl_int enqueue_run_once(cl_command_queue queue, struct built_kernel *built);

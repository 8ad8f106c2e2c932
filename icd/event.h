#pragma once

#include "icd/queue.h"

struct _cl_event {
    struct icd_object object;
    cl_context context;     // held through the queue, if there is one
    cl_command_queue queue; // NULL for a user event
    cl_command_type type;
    bool profiled;
    struct command *command;
    struct command *first_command; // of several, when a command buffer ran; else NULL
};

// Retains `command`. Returns NULL when there is no memory.
cl_event event_create(cl_command_queue queue, cl_command_type type, struct command *command);

// Checks a list of events that must not be empty, as clWaitForEvents does.
cl_int event_check_list(cl_uint count, const cl_event *events);

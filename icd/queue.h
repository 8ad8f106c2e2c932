#pragma once

#include "backend/queue/stream.h"
#include "icd/context.h"

struct _cl_command_queue {
    struct icd_object object;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties properties;
    cl_queue_properties property_list[3]; // as given
    size_t property_list_size;            // in bytes
    struct stream stream;
    // Set in the stand-in that records a command buffer: its one command goes here, unsubmitted.
    struct command **recorded;
};

// What every clEnqueue* call has in common.
struct enqueue {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
    bool blocking;
};

// Checks the queue and the wait list.
cl_int enqueue_check(const struct enqueue *enqueue);

// Takes the reference to `command`, and waits for it if the call blocks. A NULL command stands for
// a lack of memory.
cl_int enqueue_submit(const struct enqueue *enqueue, struct command *command);

// The same for commands that run one after another. The first and the last have nothing to run,
// and the event covers them all.
cl_int enqueue_submit_batch(const struct enqueue *enqueue, struct command **commands,
                            uint32_t count);

// Small applications that cope with a lack of memory, and check every code and result that they
// get.
#pragma once

#include "tests/harness/harness.h"

struct stage {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    int serial; // for a source that no cache has seen
    // Events keep their commands from being recycled, so that each command needs new memory.
    cl_event events[64];
    cl_uint event_count;
};

typedef void scenario_function(struct stage *stage);

// Makes a context, plays the scenario in it, and waits until the driver has destroyed the context.
// A wrong code or result ends the process with a message.
void scenarios_play(scenario_function *scenario, int serial);

scenario_function scenario_buffers;
scenario_function scenario_images;
scenario_function scenario_events;
scenario_function scenario_shared_memory;
scenario_function scenario_launches;
scenario_function scenario_sub_devices;
scenario_function scenario_faults;
scenario_function scenario_retries;
scenario_function scenario_command_buffers;
scenario_function scenario_printing;
scenario_function scenario_linking;
scenario_function scenario_spirv;
scenario_function scenario_new_build;
scenario_function scenario_new_kernel;

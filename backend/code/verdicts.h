// What trials have found, in the disk cache. A cache may be shared by unlike machines, so each
// model of CPU has its own.
#pragma once

#include "backend/code/code_object.h"

struct verdict {
    uint32_t leader, untried; // an enum weft_plan, and a bit for each
    uint64_t nanoseconds;     // that the kernel had run for
};

bool verdicts_read(const struct code_object *incumbent, struct verdict *verdict);
void verdicts_write(const struct code_object *incumbent, struct verdict verdict);

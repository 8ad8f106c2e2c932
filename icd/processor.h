// What the system says about the CPU, for device queries alone.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct processor {
    char name[128];
    uint32_t vendor_id; // as PCI numbers it, or 0
    uint32_t megahertz;
    uint32_t cache_line_size;
    uint64_t cache_size;
};

const struct processor *processor_get(void);

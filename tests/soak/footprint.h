// What a process holds of the machine.
#pragma once

#include <sys/types.h>

enum footprint_measure {
    FOOTPRINT_DESCRIPTORS,
    FOOTPRINT_MAPPINGS,
    FOOTPRINT_RESIDENT_KIB,
    FOOTPRINT_HEAP_KIB, // in use; known only for this process
    FOOTPRINT_MEASURES,
};

struct footprint {
    long of[FOOTPRINT_MEASURES];
};

struct footprint footprint_of_host(void);

// The most that any weftc of this process holds.
struct footprint footprint_of_compilers(void);

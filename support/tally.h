// Marks the events that decide how the scheduler scales. The marks are empty in the driver.
// tests/backend/many_cores.c compiles them in, and counts them on machines that are not there.
#pragma once

#include <stdint.h>

#ifdef WEFT_TALLY
void tally_lock(void);
void tally_update(const volatile void *word);
// The calling thread wakes `worker`, which then arrives.
void tally_call(uint32_t worker);
void tally_arrival(uint32_t worker);
#else
#define tally_lock() ((void)0)
#define tally_update(word) ((void)0)
#define tally_call(worker) ((void)0)
#define tally_arrival(worker) ((void)0)
#endif

// Around the address in an atomic read-modify-write.
#define TALLIED(word) (tally_update(word), (word))

// What a loader reads at the start of every handle.
#pragma once

// For the few symbols that a loader looks up.
#define DISPATCH_EXPORT __attribute__((visibility("default")))

const void *dispatch_table(void);
void *dispatch_loader_data(void);

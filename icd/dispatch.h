// What a loader reads at the start of every handle.
#pragma once

const void *dispatch_table(void);
void *dispatch_loader_data(void);

// What the oracle tells a kernel that was compiled as plain C.
#pragma once

struct work_item {
    unsigned dimensions;
    unsigned long global_id[3], local_id[3], group_id[3];
    unsigned long global_size[3], local_size[3], enqueued_local_size[3], group_count[3], offset[3];
    void (*barrier)(void);
};

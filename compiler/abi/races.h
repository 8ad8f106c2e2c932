// What code that looks for data races tells the driver.
#pragma once

struct weft_races_hooks {
    void (*report)(void);
};

// What code that looks for uninitialised values tells the driver.
#pragma once

struct weft_unset_hooks {
    void (*report)(void);
};

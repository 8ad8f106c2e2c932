// The second tier: code specialised on what a kernel's launches have had in common.
#pragma once

#include "backend/code/code_object.h"

enum tiers_mode { TIERS_BOTH, TIERS_FIRST, TIERS_SECOND }; // by WEFT_TIER

enum tiers_mode tiers_mode(void);

// Starts to profile new first-tier code, and loads what earlier processes made from it.
void tiers_adopt(struct code_object *first);

// For TIERS_SECOND: code specialised on this very launch. Returns NULL, with `*error` NULL, once
// the kernel has as many variants as it may.
const struct code *tiers_force(struct built_kernel *kernel, const struct weft_launch *launch,
                               char **error);

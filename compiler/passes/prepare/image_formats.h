#pragma once

#include "compiler/ir/ir.h"

// Whether this is a built-in that pass_specialise_images inlines, and so no earlier pass may.
bool image_formats_is_candidate(LLVMValueRef function);

// What pass_load_components does, for one block of any variant.
#pragma once

#include "compiler/ir/ir.h"

void load_components_narrow(LLVMBasicBlockRef block);

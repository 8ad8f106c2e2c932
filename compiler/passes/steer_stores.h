#pragma once

#include "compiler/ir/ir.h"

void steer_stores(LLVMValueRef function);

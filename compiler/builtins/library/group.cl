// The linear global id.
#include "compiler/builtins/library/library.h"

BUILTIN size_t get_global_linear_id(void)
{
    size_t layer = get_global_id(2) - get_global_offset(2);
    size_t row = layer * get_global_size(1) + get_global_id(1) - get_global_offset(1);
    return row * get_global_size(0) + get_global_id(0) - get_global_offset(0);
}

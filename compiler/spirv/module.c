#include "compiler/spirv/module.h"

#include <string.h>

// With a `first` operand, only a decoration that starts with it counts.
static const uint32_t *find(const struct spirv_module *module, uint32_t id, SpvDecoration kind,
                            const uint32_t *first)
{
    for (const struct spirv_decoration *each = module->entries[id].decorations; each;
         each = each->next) {
        const uint32_t *found = NULL;
        if (each->words && each->words[0] == kind && (!first || each->words[1] == *first))
            found = each->words + 1;
        else if (!each->words && module->entries[id].definition->opcode != SpvOpDecorationGroup)
            found = find(module, each->group, kind, first);
        if (found)
            return found;
    }
    return NULL;
}

const uint32_t *spirv_decoration(const struct spirv_module *module, uint32_t id, SpvDecoration kind)
{
    return find(module, id, kind, NULL);
}

bool spirv_has_attribute(const struct spirv_module *module, uint32_t id,
                         SpvFunctionParameterAttribute attribute)
{
    return find(module, id, SpvDecorationFuncParamAttr, &(uint32_t){attribute}) != NULL;
}

bool spirv_is_tagged(struct bytes bytes)
{
    uint32_t first = 0;
    if (bytes.size >= sizeof first)
        memcpy(&first, bytes.data, sizeof first);
    return first == SpvMagicNumber || first == __builtin_bswap32(SpvMagicNumber);
}

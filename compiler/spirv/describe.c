// Tells the driver whether a module is valid, and where its specialisation constants are. The
// driver sets one by changing its default in a copy of the module.
#include "compiler/ir/scratch.h"
#include "compiler/spirv/load.h"
#include "compiler/spirv/module.h"
#include "compiler/spirv/spirv.h"

static const uint32_t *constant_id(const struct spirv_module *module,
                                   const struct spirv_instruction *instruction)
{
    if (instruction->opcode < SpvOpSpecConstantTrue || instruction->opcode > SpvOpSpecConstant)
        return NULL;
    return spirv_decoration(module, instruction->result, SpvDecorationSpecId);
}

static void put_constant(const struct spirv_module *module,
                         const struct spirv_instruction *constant, struct wire_writer *answer)
{
    bool is_boolean = constant->opcode != SpvOpSpecConstant;
    // A Boolean's value is its opcode, which comes before its type and its id.
    const uint32_t *place = is_boolean ? constant->words - 3 : constant->words;
    wire_put_number(answer, *constant_id(module, constant));
    wire_put_number(answer, is_boolean);
    wire_put_number(answer,
                    is_boolean ? 1 : module->entries[constant->type].definition->words[0] / 8);
    wire_put_number(answer, (size_t)(place - module->words) * sizeof *place);
}

void spirv_describe(struct bytes bytes, struct wire_writer *answer, FILE *log)
{
    struct spirv_module module;
    bool is_valid = spirv_module_load(&module, bytes, log);
    struct list constants = {0};
    for (size_t i = 0; is_valid && i < module.count; i++)
        if (constant_id(&module, &module.instructions[i]))
            list_add(&constants, &module.instructions[i]);
    wire_put_number(answer, is_valid);
    wire_put_number(answer, constants.count);
    LIST_EACH (const struct spirv_instruction *, constant, constants)
        put_constant(&module, constant, answer);
    scratch_release();
}

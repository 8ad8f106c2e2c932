#include "compiler/spirv/load.h"

#include "compiler/abi/protocol.h"
#include "compiler/ir/scratch.h"
#include "compiler/spirv/spirv.h"

#include "compiler/spirv/instructions.h"
#include "compiler/spirv/newer.h"
#include "compiler/spirv/validate.h"

#include <string.h>

static void decorate(struct spirv_module *module, uint32_t id, const uint32_t *words,
                     uint32_t group)
{
    struct spirv_decoration *decoration = SCRATCH_NEW(struct spirv_decoration, 1);
    *decoration = (struct spirv_decoration){words, group, module->entries[id].decorations};
    module->entries[id].decorations = decoration;
}

static bool is_function(const struct spirv_module *module, uint32_t id)
{
    const struct spirv_instruction *definition = spirv_definition(module, id);
    return definition && definition->opcode == SpvOpFunction;
}

static const char *note_entry_point(struct spirv_module *module,
                                    const struct spirv_instruction *entry)
{
    if (!spirv_string(entry, 2) || !is_function(module, entry->words[1]))
        return "an entry point has no function, or no name";
    for (size_t i = 3 + strlen(spirv_string(entry, 2)) / sizeof(uint32_t); i < entry->count; i++)
        if (!spirv_definition(module, entry->words[i]))
            return "an entry point's interface names an id that nothing defines";
    module->entries[entry->words[1]].is_entry_point = true;
    if (entry->words[0] != SpvExecutionModelKernel)
        return "it has an entry point that is not a kernel";
    uint32_t result = spirv_definition(module, entry->words[1])->type;
    return spirv_definition(module, result)->opcode == SpvOpTypeVoid ? NULL
                                                                     : "a kernel returns a value";
}

static const char *note_decoration(struct spirv_module *module,
                                   const struct spirv_instruction *each)
{
    const uint32_t *words = each->words;
    if (!spirv_definition(module, words[0]))
        return "a decoration has no target";
    bool is_for_host =
        words[1] == SPIRV_DECORATION_HOST_ACCESS || words[1] == SPIRV_DECORATION_EARLY_HOST_ACCESS;
    if (is_for_host && !spirv_string(each, 3))
        return "a variable for the host has no name";
    decorate(module, words[0], words + 1, 0);
    return NULL;
}

// Also checks what the validator was not shown. Returns NULL, or what is wrong.
static const char *note(struct spirv_module *module, const struct spirv_instruction *instruction)
{
    const uint32_t *words = instruction->words;
    switch (instruction->opcode) {
    case SpvOpName:
        if (spirv_definition(module, words[0]))
            module->entries[words[0]].name = spirv_string(instruction, 1);
        return NULL;
    case SpvOpDecorate:
    case SpvOpDecorateId:
        return note_decoration(module, instruction);
    case SpvOpGroupDecorate:
        for (unsigned i = 1; i < instruction->count; i++)
            decorate(module, words[i], NULL, words[0]);
        return NULL;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (instruction->count < 2 || !is_function(module, words[0]) ||
            !module->entries[words[0]].is_entry_point)
            return "an execution mode has no entry point";
        list_add(&module->entries[words[0]].modes, (void *)instruction);
        return NULL;
    case SpvOpMemoryModel:
        return words[1] != SpvMemoryModelOpenCL           ? "its memory model is not OpenCL"
               : words[0] != SpvAddressingModelPhysical64 ? "its addressing model is not Physical64"
                                                          : NULL;
    case SpvOpEntryPoint:
        return note_entry_point(module, instruction);
    default:
        return NULL;
    }
}

static bool index_module(struct spirv_module *module, FILE *log)
{
    const char *problem = NULL;
    bool has_function = false;
    for (size_t i = 0; i < module->count && !problem; i++) {
        const struct spirv_instruction *instruction = &module->instructions[i];
        has_function |= instruction->opcode == SpvOpFunction;
        problem = has_function && instruction->opcode == SpvOpEntryPoint
                      ? "an entry point comes after a function"
                      : note(module, instruction);
    }
    if (problem)
        fprintf(log, "error: the SPIR-V module is not for this device: %s\n", problem);
    return !problem;
}

bool spirv_module_load(struct spirv_module *module, struct bytes bytes, FILE *log)
{
    if (bytes.size > WEFT_MAX_SOURCE_BYTES) {
        fprintf(log, "error: the SPIR-V module takes %zu bytes, and the limit is %d\n", bytes.size,
                WEFT_MAX_SOURCE_BYTES);
        return false;
    }
    if (bytes.size % sizeof(uint32_t) && spirv_is_tagged(bytes)) {
        fprintf(log, "error: invalid SPIR-V: %zu bytes are not a whole number of words\n",
                bytes.size);
        return false;
    }
    size_t count = bytes.size / sizeof(uint32_t);
    uint32_t *aligned = SCRATCH_NEW(uint32_t, count + 1);
    memcpy(aligned, bytes.data, count * sizeof(uint32_t));
    *module = (struct spirv_module){.words = aligned};
    return spirv_check_header(aligned, count, log) && spirv_cut_instructions(module, count, log) &&
           spirv_validate(module, log) && index_module(module, log);
}

// OpLine becomes a line table, so that failure reports and debuggers can name the source.
#include "compiler/spirv/reader.h"

#include <string.h>

static LLVMMetadataRef file_of(struct spirv_reader *reader, const struct spirv_instruction *line)
{
    const char *path = (const char *)spirv_entry(reader, line->words[0])->definition->words;
    return LLVMDIBuilderCreateFile(reader->lines, path, strlen(path), ".", 1);
}

void spirv_start_lines(struct spirv_reader *reader)
{
    static const char version[] = "Debug Info Version";
    for (size_t i = 0; i < reader->source.count && !reader->lines; i++) {
        reader->current = &reader->source.instructions[i];
        if (reader->current->opcode != SpvOpLine)
            continue;
        reader->lines = LLVMCreateDIBuilder(reader->module);
        reader->file = file_of(reader, reader->current);
        LLVMDIBuilderCreateCompileUnit(
            reader->lines, LLVMDWARFSourceLanguageOpenCL, reader->file, "", 0, true, "", 0, 0, "",
            0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
        LLVMAddModuleFlag(reader->module, LLVMModuleFlagBehaviorWarning, version, strlen(version),
                          LLVMValueAsMetadata(spirv_int(reader, LLVMDebugMetadataVersion())));
    }
}

static void move_to(struct spirv_reader *reader, unsigned line, LLVMMetadataRef scope)
{
    LLVMSetCurrentDebugLocation2(
        reader->body, LLVMDIBuilderCreateDebugLocation(reader->context, line, 0, scope, NULL));
}

void spirv_open_lines(struct spirv_reader *reader, uint32_t id)
{
    if (!reader->lines)
        return;
    const char *name = spirv_entry(reader, id)->name;
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(reader->lines, reader->file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateFunction(reader->lines, reader->file, name, name ? strlen(name) : 0, "",
                                    0, reader->file, 0, type, false, true, 0, LLVMDIFlagZero, true);
    LLVMSetSubprogram(reader->function, scope);
    move_to(reader, 0, scope);
}

static LLVMValueRef set_line(const struct spirv_step *step)
{
    struct spirv_reader *reader = step->reader;
    LLVMMetadataRef scope = LLVMGetSubprogram(reader->function);
    if (!scope)
        return NULL;
    bool has_line = step->instruction->opcode == SpvOpLine;
    LLVMMetadataRef file = has_line ? file_of(reader, step->instruction) : reader->file;
    if (file != reader->file)
        scope = LLVMDIBuilderCreateLexicalBlockFile(reader->lines, scope, file, 0);
    move_to(reader, has_line ? spirv_word(step, 1) : 0, scope);
    return NULL;
}

const struct spirv_rule spirv_line_rules[] = {
    {SpvOpLine, .translate = set_line},
    {SpvOpNoLine, .translate = set_line},
    {0},
};

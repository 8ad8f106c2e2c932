// The symbols of functions and variables.
#include "compiler/spirv/reader.h"

#include <string.h>

static bool is_reserved(const char *name)
{
    return !strncmp(name, "llvm.", strlen("llvm.")) || !strncmp(name, "__weft", strlen("__weft"));
}

void spirv_claim_symbol(struct spirv_reader *reader, LLVMValueRef global, const char *name)
{
    if (!*name || is_reserved(name))
        spirv_fail(reader, "'%s' cannot be the name of a symbol", name);
    if (LLVMGetNamedFunction(reader->module, name) || LLVMGetNamedGlobal(reader->module, name))
        spirv_fail(reader, "two things have the symbol '%s'", name);
    LLVMSetValueName2(global, name, strlen(name));
}

void spirv_link(struct spirv_reader *reader, uint32_t id, LLVMValueRef global)
{
    const uint32_t *words = spirv_decoration(&reader->source, id, SpvDecorationLinkageAttributes);
    const char *name = (const char *)words;
    uint32_t type = words ? words[strlen(name) / sizeof *words + 1] : SpvLinkageTypeExport;
    // A kernel and the function that it calls often share a name. Importers then call the kernel.
    LLVMValueRef namesake = words ? LLVMGetNamedFunction(reader->module, name) : NULL;
    bool is_kernel = namesake && LLVMGetFunctionCallConv(namesake) == LLVMSPIRKERNELCallConv;
    if (!words || (is_kernel && type != SpvLinkageTypeImport)) {
        LLVMSetLinkage(global, LLVMInternalLinkage);
        return;
    }
    spirv_claim_symbol(reader, global, name);
    // LLVM drops an unused linkonce symbol on linking, though a later module may import it.
    if (type == SpvLinkageTypeLinkOnceODR)
        LLVMSetLinkage(global, LLVMWeakODRLinkage);
    else if (type == SpvLinkageTypeImport && LLVMIsAGlobalVariable(global))
        LLVMSetInitializer(global, NULL);
}

void spirv_name_internals(struct spirv_reader *reader)
{
    for (uint32_t id = 0; id < reader->source.bound; id++) {
        const struct spirv_entry *entry = &reader->source.entries[id];
        SpvOp opcode = entry->value ? entry->definition->opcode : SpvOpNop;
        if ((opcode != SpvOpFunction && opcode != SpvOpVariable) ||
            !LLVMIsAGlobalValue(entry->value) ||
            LLVMGetLinkage(entry->value) != LLVMInternalLinkage)
            continue;
        const char *name = entry->name && *entry->name && !is_reserved(entry->name)
                               ? entry->name
                               : scratch_format("%%%u", id);
        LLVMSetValueName2(entry->value, name, strlen(name));
    }
}

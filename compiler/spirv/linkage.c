// The symbols of functions and variables.
#include "compiler/abi/kernel.h"
#include "compiler/program/variables.h"
#include "compiler/spirv/newer.h"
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

const char *spirv_linkage_name(const struct spirv_reader *reader, uint32_t id)
{
    return (const char *)spirv_decoration(&reader->source, id, SpvDecorationLinkageAttributes);
}

void spirv_show_to_host(struct spirv_reader *reader, uint32_t id, LLVMValueRef variable)
{
    // By the registry's numbers for read, write, both and none.
    static const unsigned accesses[] = {WEFT_ACCESS_READ, WEFT_ACCESS_WRITE,
                                        WEFT_ACCESS_READ | WEFT_ACCESS_WRITE};
    const uint32_t *words =
        spirv_decoration(&reader->source, id, (SpvDecoration)SPIRV_DECORATION_HOST_ACCESS);
    if (!words)
        words = spirv_decoration(&reader->source, id,
                                 (SpvDecoration)SPIRV_DECORATION_EARLY_HOST_ACCESS);
    if (words && words[0] < sizeof accesses / sizeof *accesses)
        variables_show_to_host(variable, (const char *)(words + 1), accesses[words[0]]);
    else if (!words && spirv_linkage_name(reader, id) && !LLVMIsGlobalConstant(variable))
        variables_show_to_host(variable, spirv_linkage_name(reader, id),
                               WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
}

// Those that only compute, and that no target turns into a call of the C library.
static bool is_importable(const char *name)
{
    static const char *const stems[] = {"abs",
                                        "bitreverse",
                                        "bswap",
                                        "copysign",
                                        "ctlz",
                                        "ctpop",
                                        "cttz",
                                        "fabs",
                                        "fma",
                                        "fmuladd",
                                        "fptosi.sat",
                                        "fptoui.sat",
                                        "fshl",
                                        "fshr",
                                        "is.fpclass",
                                        "maximum",
                                        "maximumnum",
                                        "maxnum",
                                        "minimum",
                                        "minimumnum",
                                        "minnum",
                                        "sadd.sat",
                                        "sadd.with.overflow",
                                        "scmp",
                                        "smax",
                                        "smin",
                                        "smul.with.overflow",
                                        "sqrt",
                                        "ssub.sat",
                                        "ssub.with.overflow",
                                        "uadd.sat",
                                        "uadd.with.overflow",
                                        "ucmp",
                                        "umax",
                                        "umin",
                                        "umul.with.overflow",
                                        "usub.sat",
                                        "usub.with.overflow"};
    const char *rest = name + strlen("llvm.");
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (!strncmp(rest, stems[i], strlen(stems[i])) && rest[strlen(stems[i])] == '.')
            return true;
    return false;
}

LLVMValueRef spirv_import_intrinsic(struct spirv_reader *reader,
                                    const struct spirv_instruction *definition)
{
    const char *name = spirv_linkage_name(reader, definition->result);
    if (!name || strncmp(name, "llvm.", strlen("llvm.")) != 0)
        return NULL;
    if (!is_importable(name) || LLVMGetNamedFunction(reader->module, name))
        spirv_fail(reader, "the intrinsic %s is imported twice, or is not one that this device has",
                   name);
    LLVMTypeRef type = spirv_type(reader, definition->words[1]), result = LLVMGetReturnType(type);
    // The flag of {result, overflow} is a byte in a struct of the module's.
    if (LLVMGetTypeKind(result) == LLVMStructTypeKind && LLVMCountStructElementTypes(result) == 2) {
        LLVMTypeRef number = LLVMStructGetTypeAtIndex(result, 0);
        LLVMTypeRef members[] = {number, ir_integers_like(number, 1)},
                    operands[] = {number, number};
        type = LLVMFunctionType(LLVMStructTypeInContext(reader->context, members, 2, false),
                                operands, 2, false);
    }
    return LLVMAddFunction(reader->module, name, type);
}

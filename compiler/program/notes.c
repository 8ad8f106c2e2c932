#include "compiler/program/notes.h"

#include <stdbool.h>
#include <string.h>

static LLVMContextRef context_of(LLVMValueRef global)
{
    return LLVMGetTypeContext(LLVMTypeOf(global));
}

static unsigned kind_of(LLVMValueRef global, const char *name)
{
    return LLVMGetMDKindIDInContext(context_of(global), name, strlen(name));
}

static LLVMValueRef find_node(LLVMValueRef global, const char *name)
{
    unsigned kind = kind_of(global, name);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    LLVMValueRef node = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueMetadataEntriesGetKind(entries, i) == kind)
            node = LLVMMetadataAsValue(context_of(global),
                                       LLVMValueMetadataEntriesGetMetadata(entries, i));
    LLVMDisposeValueMetadataEntries(entries);
    return node;
}

LLVMValueRef notes_get(LLVMValueRef global, const char *name, unsigned index)
{
    LLVMValueRef node = find_node(global, name);
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

uint32_t notes_number(LLVMValueRef global, const char *name, unsigned index)
{
    LLVMValueRef value = notes_get(global, name, index);
    return value && LLVMIsAConstantInt(value) ? (uint32_t)LLVMConstIntGetZExtValue(value) : 0;
}

const char *notes_text(LLVMValueRef global, const char *name, unsigned index)
{
    LLVMValueRef value = notes_get(global, name, index);
    unsigned length = 0;
    const char *text = value ? LLVMGetMDString(value, &length) : NULL;
    return length ? text : "";
}

static void add(LLVMValueRef global, const char *name, LLVMMetadataRef last)
{
    LLVMValueRef node = find_node(global, name);
    unsigned count = node ? LLVMGetMDNodeNumOperands(node) : 0;
    LLVMMetadataRef operands[count + 1];
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMValueAsMetadata(LLVMGetOperand(node, i));
    operands[count] = last;
    LLVMGlobalSetMetadata(global, kind_of(global, name),
                          LLVMMDNodeInContext2(context_of(global), operands, count + 1));
}

void notes_add_number(LLVMValueRef global, const char *name, uint32_t number)
{
    add(global, name,
        LLVMValueAsMetadata(
            LLVMConstInt(LLVMInt32TypeInContext(context_of(global)), number, false)));
}

void notes_add_text(LLVMValueRef global, const char *name, const char *text)
{
    add(global, name, LLVMMDStringInContext2(context_of(global), text, strlen(text)));
}

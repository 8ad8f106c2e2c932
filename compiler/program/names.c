#include "compiler/program/names.h"

#include <stdlib.h>
#include <string.h>

const char *names_symbol(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

struct bytes names_plain(LLVMValueRef function)
{
    const char *symbol = names_symbol(function);
    if (!strncmp(symbol, "_Z", 2)) {
        char *name;
        size_t length = strtoul(symbol + 2, &name, 10);
        if (length && length <= strlen(name))
            return (struct bytes){name, length};
    }
    return (struct bytes){symbol, strlen(symbol)};
}

bool names_start(LLVMValueRef function, const char *const *prefixes)
{
    const char *name = names_plain(function).data;
    for (; *prefixes; prefixes++)
        if (!strncmp(name, *prefixes, strlen(*prefixes)))
            return true;
    return false;
}

bool names_is_kernel(LLVMValueRef function)
{
    return LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
           !LLVMIsDeclaration(function);
}

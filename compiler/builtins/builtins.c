// A call is resolved in the first of three ways that fits: it is expanded into instructions, it is
// spread over a scalar function of the library, or the library has that very function.
#include "compiler/builtins/builtins.h"

#include "compiler/abi/launch.h"
#include "compiler/builtins/expand/expand.h"
#include "compiler/builtins/expand/site.h"
#include "compiler/builtins/opaque.h"
#include "compiler/builtins/pieces.h"
#include "compiler/builtins/primitives.h"
#include "compiler/builtins/spread.h"
#include "compiler/target/target.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <string.h>

_Static_assert(offsetof(struct weft_worker, stack_start) == 3 * sizeof(uint64_t) &&
                   offsetof(struct weft_worker, stack_end) == 4 * sizeof(uint64_t),
               "library/generic.cl reads these words");

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

// The library's helpers have plain names. Of those, only clang's own are for programs to call.
static bool is_public_piece(const char *name)
{
    return (starts_with(name, "_Z") || starts_with(name, "__to_")) && pieces_find(name);
}

bool builtins_provides(const char *mangled_name)
{
    return expand_provides(mangled_name) || is_public_piece(mangled_name) ||
           spread_provides(mangled_name) ||
           strcmp(mangled_name, "__translate_sampler_initializer") == 0;
}

static bool refuse(char **error, const char *name, const char *reason)
{
    if (asprintf(error, "the function %s %s", name, reason) < 0)
        *error = NULL;
    return false;
}

static bool is_primitive(const char *name)
{
    return starts_with(name, "llvm.") || starts_with(name, "__weft_");
}

static void redirect_to_library(LLVMValueRef function, const char *name)
{
    char symbol[sizeof SITE_LIBRARY_PREFIX + strlen(name)];
    (void)snprintf(symbol, sizeof symbol, SITE_LIBRARY_PREFIX "%s", name);
    LLVMValueRef existing = LLVMGetNamedFunction(LLVMGetGlobalParent(function), symbol);
    if (existing)
        LLVMReplaceAllUsesWith(function, existing);
    else
        LLVMSetValueName2(function, symbol, strlen(symbol));
}

// Leaves the function unused, or declared under the name of a piece.
static bool resolve(LLVMValueRef function, char **error)
{
    const char *name = name_of(function);
    if (starts_with(name, SITE_LIBRARY_PREFIX) || is_primitive(name))
        return true;
    bool is_resolved = true;
    if (expand_provides(name))
        is_resolved = expand_calls(function, name);
    else if (spread_provides(name))
        is_resolved = spread_calls(function, name);
    else if (pieces_find(name))
        redirect_to_library(function, name);
    else
        return refuse(error, name, "is not defined");
    return is_resolved || refuse(error, name, "is declared unlike the built-in of that name");
}

static bool resolve_all(LLVMModuleRef module, char **error)
{
    for (LLVMValueRef next = LLVMGetFirstFunction(module); next;) {
        LLVMValueRef function = next;
        bool is_declaration = LLVMIsDeclaration(function);
        if (is_declaration && LLVMGetFirstUse(function) && !resolve(function, error))
            return false;
        next = LLVMGetNextFunction(function);
        if (is_declaration && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
    return true;
}

// Without the instruction, LLVM would call the C library. library/fma.cl does the work instead.
static void replace_fused(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (!starts_with(name_of(function), "llvm.fma."))
            continue;
        unsigned bits = ir_element_bits(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
        if (bits == 16)
            spread_calls_as(function, "_Z12software_fmaDhDhDh");
        else if (!target_get()->has_fma)
            spread_calls_as(function, bits == 32 ? "_Z12software_fmafff" : "_Z12software_fmaddd");
    }
}

static bool is_missing_piece(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && starts_with(name_of(function), SITE_LIBRARY_PREFIX);
}

// Adds the function and all that it needs to `library`.
static bool load_piece(LLVMModuleRef library, const char *symbol, char **error)
{
    const char *name = symbol + strlen(SITE_LIBRARY_PREFIX);
    const struct piece *piece = pieces_find(name);
    if (!piece)
        return refuse(error, name, "is not defined");
    LLVMMemoryBufferRef bitcode =
        LLVMCreateMemoryBufferWithMemoryRange(pieces_data + piece->bitcode, piece->size, "", false);
    LLVMModuleRef module = NULL;
    bool failed = LLVMParseBitcodeInContext2(LLVMGetModuleContext(library), bitcode, &module);
    LLVMDisposeMemoryBuffer(bitcode);
    if (failed)
        return refuse(error, name, "has damaged bitcode");
    replace_fused(module);
    if (!resolve_all(module, error)) {
        LLVMDisposeModule(module);
        return false;
    }
    LLVMSetTarget(module, LLVMGetTarget(library));
    LLVMSetModuleDataLayout(module, LLVMGetModuleDataLayout(library));
    return !LLVMLinkModules2(library, module) ||
           refuse(error, pieces_data + piece->name, "could not be linked");
}

static LLVMValueRef first_missing_piece(LLVMModuleRef library)
{
    LLVMValueRef function = LLVMGetFirstFunction(library);
    while (function && !is_missing_piece(function))
        function = LLVMGetNextFunction(function);
    return function;
}

static bool gather_pieces(LLVMModuleRef module, LLVMModuleRef library, char **error)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (is_missing_piece(function))
            LLVMAddFunction(library, name_of(function), LLVMGlobalGetValueType(function));
    }
    for (LLVMValueRef function; (function = first_missing_piece(library));) {
        if (!load_piece(library, name_of(function), error))
            return false;
    }
    return true;
}

static void hide_if_from_library(LLVMValueRef value)
{
    if (starts_with(name_of(value), SITE_LIBRARY_PREFIX))
        LLVMSetLinkage(value, LLVMInternalLinkage);
}

// Each link walks its whole destination, so the pieces meet in a small module first.
static bool link_pieces(LLVMModuleRef module, char **error)
{
    LLVMModuleRef library = LLVMModuleCreateWithNameInContext("", LLVMGetModuleContext(module));
    LLVMSetTarget(library, LLVMGetTarget(module));
    LLVMSetModuleDataLayout(library, LLVMGetModuleDataLayout(module));
    if (!gather_pieces(module, library, error)) {
        LLVMDisposeModule(library);
        return false;
    }
    if (LLVMLinkModules2(module, library))
        return refuse(error, "library", "could not be linked");
    for (LLVMValueRef value = LLVMGetFirstFunction(module); value;
         value = LLVMGetNextFunction(value))
        hide_if_from_library(value);
    for (LLVMValueRef value = LLVMGetFirstGlobal(module); value; value = LLVMGetNextGlobal(value))
        hide_if_from_library(value);
    return true;
}

bool builtins_link(LLVMModuleRef module, char **error)
{
    opaque_lower(module);
    if (!resolve_all(module, error))
        return false;
    replace_fused(module);
    return !first_missing_piece(module) || link_pieces(module, error);
}

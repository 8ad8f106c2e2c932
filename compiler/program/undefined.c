#include "compiler/program/undefined.h"

#include "compiler/builtins/builtins.h"
#include "compiler/program/assembly.h"
#include "compiler/program/names.h"
#include "compiler/program/shards.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

bool undefined_is(LLVMValueRef global)
{
    const char *symbol = names_symbol(global);
    return LLVMIsDeclaration(global) &&
           !(LLVMIsAFunction(global) &&
             (LLVMGetIntrinsicID(global) || !strncmp(symbol, "__weft_", 7) ||
              builtins_provides(symbol)));
}

struct lacking {
    struct list globals; // those that are used
    struct list assembly_calls;
};

static struct lacking find_lacking(LLVMModuleRef module)
{
    struct lacking lacking = {.assembly_calls = assembly_find_calls(module)};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (LLVMGetFirstUse(function) && undefined_is(function))
            list_add(&lacking.globals, function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global))
        if (LLVMGetFirstUse(global) && undefined_is(global))
            list_add(&lacking.globals, global);
    return lacking;
}

static bool is_any(struct lacking lacking)
{
    return lacking.globals.count || lacking.assembly_calls.count;
}

static void run_passes(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(module, passes, NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

// Optimising is slow, and not needed for what no kernel reaches.
static LLVMModuleRef copy_live_code(LLVMModuleRef module)
{
    LLVMModuleRef copy = LLVMCloneModule(module);
    shards_prepare(copy);
    for (LLVMValueRef function = LLVMGetFirstFunction(copy); function;
         function = LLVMGetNextFunction(function))
        if (names_is_kernel(function))
            LLVMSetLinkage(function, LLVMExternalLinkage);
    run_passes(copy, "globaldce");
    if (is_any(find_lacking(copy)))
        run_passes(copy, "default<O2>");
    return copy;
}

// LLVM takes undefined behaviour for dead code, and Weft runs some of that. So a call that was
// thought dead fails its launch, and never goes unnoticed.
static void replace_by_trap(LLVMModuleRef module, LLVMValueRef call)
{
    static const char name[] = "llvm.trap";
    LLVMValueRef trap =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, sizeof name - 1), NULL, 0);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    LLVMPositionBuilderBefore(builder, call);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(trap), trap, NULL, 0, "");
    LLVMDisposeBuilder(builder);
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, LLVMConstNull(LLVMTypeOf(call)));
    LLVMInstructionEraseFromParent(call);
}

// Returns whether the copy had no use for it.
static bool remove_if_dead(LLVMModuleRef module, LLVMModuleRef copy, LLVMValueRef global)
{
    bool is_function = LLVMIsAFunction(global);
    LLVMValueRef twin =
        (is_function ? LLVMGetNamedFunction : LLVMGetNamedGlobal)(copy, names_symbol(global));
    if (twin && LLVMGetFirstUse(twin))
        return false;
    if (!is_function) {
        LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
        return true;
    }
    struct list calls = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(global); use; use = LLVMGetNextUse(use))
        if (LLVMIsACallInst(LLVMGetUser(use)) && !list_has(&calls, LLVMGetUser(use)))
            list_add(&calls, LLVMGetUser(use));
    LIST_EACH (LLVMValueRef, call, calls)
        replace_by_trap(module, call);
    return true;
}

bool undefined_remove_dead(LLVMModuleRef module)
{
    struct lacking lacking = find_lacking(module);
    if (!is_any(lacking))
        return false;
    LLVMModuleRef copy = copy_live_code(module);
    bool changed = false;
    LIST_EACH (LLVMValueRef, global, lacking.globals)
        changed |= remove_if_dead(module, copy, global);
    // Modules of one context share each piece of assembly.
    struct map is_live = {0};
    struct list live_calls = assembly_find_calls(copy);
    LIST_EACH (LLVMValueRef, call, live_calls)
        map_mark(&is_live, LLVMGetCalledValue(call));
    LIST_EACH (LLVMValueRef, call, lacking.assembly_calls) {
        if (map_get(&is_live, LLVMGetCalledValue(call)))
            continue;
        replace_by_trap(module, call);
        changed = true;
    }
    LLVMDisposeModule(copy);
    return changed;
}

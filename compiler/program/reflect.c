#include "compiler/program/reflect.h"

#include "compiler/builtins/primitives.h"
#include "compiler/builtins/signature.h"
#include "compiler/ir/types.h"
#include "compiler/program/flow.h"
#include "compiler/program/member_pointers.h"
#include "compiler/program/names.h"
#include "compiler/program/points_to.h"
#include "compiler/program/prototype.h"
#include "compiler/program/undefined.h"

#include <llvm-c/Target.h>
#include <string.h>
#include <sys/param.h>

// One function, without what it calls.
struct summary {
    struct list globals; // the functions and variables that it names
    struct map is_named;
    uint64_t private_bytes;
    uint32_t dimensions;
    bool uses_stored_pointers;
};

static uint64_t size_of(const struct reflection *reflection, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(reflection->module), type);
}

static void start_error(struct reflection *reflection, LLVMValueRef instruction)
{
    unsigned length;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    if (LLVMGetDebugLocLine(instruction))
        fprintf(reflection->log, "%.*s:%u: ", (int)length, file, LLVMGetDebugLocLine(instruction));
    fputs("error: ", reflection->log);
    reflection->failed = true;
}

static void note_globals(struct reflection *reflection, struct summary *summary,
                         LLVMValueRef instruction, LLVMValueRef value)
{
    if (LLVMIsAGlobalValue(value)) {
        if (!map_mark(&summary->is_named, value))
            return;
        list_add(&summary->globals, value);
        if (!undefined_is(value))
            return;
        static const char stub[] = "__clang_ocl_kern_imp_";
        struct bytes name = names_plain(value);
        int skipped = strncmp(name.data, stub, sizeof stub - 1) ? 0 : sizeof stub - 1;
        start_error(reflection, instruction);
        fprintf(reflection->log, "undefined %s '%.*s'\n",
                LLVMIsAFunction(value) ? "function" : "variable", (int)name.size - skipped,
                name.data + skipped);
    } else if (LLVMIsAConstant(value)) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            note_globals(reflection, summary, instruction, LLVMGetOperand(value, i));
    } else if (LLVMIsAInlineAsm(value)) {
        start_error(reflection, instruction);
        fputs("inline assembly is not supported\n", reflection->log);
    }
}

// For a call of get_global_id() with a literal, its dimension plus 1. Otherwise 0.
static uint32_t dimensions_asked(LLVMValueRef instruction)
{
    if (!LLVMIsACallInst(instruction) ||
        strcmp(names_symbol(LLVMGetCalledValue(instruction)), "_Z13get_global_idj") != 0 ||
        !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
        return 0;
    uint64_t dimension = LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0));
    return dimension < 3 ? (uint32_t)dimension + 1 : 0;
}

static const struct summary *summarise(struct reflection *reflection, LLVMValueRef function)
{
    struct summary *summary = map_get(&reflection->summaries, function);
    if (summary)
        return summary;
    summary = SCRATCH_NEW(struct summary, 1);
    map_put(&reflection->summaries, function, summary);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
             instruction = LLVMGetNextInstruction(instruction)) {
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                note_globals(reflection, summary, instruction, LLVMGetOperand(instruction, i));
            summary->uses_stored_pointers |=
                points_to_fetches_pointer(reflection->points_to, instruction);
            summary->dimensions = MAX(summary->dimensions, dimensions_asked(instruction));
            // Scalars and vectors end up in registers.
            LLVMTypeRef type = LLVMIsAAllocaInst(instruction) ? LLVMGetAllocatedType(instruction)
                                                              : LLVMTypeOf(function);
            if (ir_is_aggregate(type))
                summary->private_bytes += size_of(reflection, type);
        }
    }
    return summary;
}

static void note_builtin(struct weft_kernel_info *info, LLVMValueRef function)
{
    const char *symbol = names_symbol(function);
    struct bytes name = names_plain(function);
    if (!strcmp(symbol, PRIMITIVE_VARIABLES))
        info->uses_variables = true;
    else if (!strcmp(symbol, PRIMITIVE_BARRIER) || !strcmp(symbol, PRIMITIVE_ITEM))
        info->uses_groups = true;
    else if (!LLVMGetIntrinsicID(function))
        info->uses_groups |= signature_uses_groups(symbol);
    info->uses_printf |= !strcmp(symbol, "printf");
    info->uses_sub_groups |= memmem(name.data, name.size, "sub_group", 9) != NULL;
}

// Where the pointer cannot be followed, `const` counts only if no cast can have removed it.
static uint32_t access_through(struct points_to *points_to, const struct weft_kernel_info *info,
                               LLVMValueRef parameter, const struct weft_argument_info *argument)
{
    struct flow flow = flow_follow(parameter);
    bool may_be_fetched = info->uses_stored_pointers || argument->kind == WEFT_ARGUMENT_LOCAL;
    if (!flow.escapes && !(flow.exposed && may_be_fetched))
        return flow.access;
    bool writes = argument->kind != WEFT_ARGUMENT_CONSTANT &&
                  (!(argument->qualifiers & WEFT_QUALIFIER_CONST) ||
                   points_to_is_written(points_to, parameter) ||
                   (may_be_fetched && points_to_is_stored_written(points_to)));
    return flow.access | WEFT_ACCESS_READ | (writes ? WEFT_ACCESS_WRITE : 0);
}

static void describe_accesses(struct points_to *points_to, LLVMValueRef kernel,
                              struct weft_kernel_info *info)
{
    struct weft_argument_info *arguments = (struct weft_argument_info *)info->arguments;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        uint32_t kind = arguments[i].kind;
        if (kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT ||
            kind == WEFT_ARGUMENT_LOCAL)
            arguments[i].access =
                access_through(points_to, info, LLVMGetParam(kernel, i), &arguments[i]);
        if (i >= info->given_count &&
            member_pointers_get(kernel, i - info->given_count).is_also_stored &&
            info->uses_stored_pointers)
            arguments[i].access |=
                WEFT_ACCESS_READ | (points_to_is_stored_written(points_to) ? WEFT_ACCESS_WRITE : 0);
    }
}

struct weft_kernel_info reflect_kernel(struct reflection *reflection, LLVMValueRef kernel)
{
    if (!reflection->points_to)
        reflection->points_to = points_to_analyse(reflection->module);
    struct weft_kernel_info info = {0};
    reflection->failed |= !prototype_describe(kernel, &info, reflection->log);
    for (uint32_t i = 0; i < info.argument_count; i++)
        info.uses_groups |= info.arguments[i].kind == WEFT_ARGUMENT_LOCAL;

    struct list reached = {0};
    struct map is_reached = {0};
    list_add_once(&reached, &is_reached, kernel);
    LIST_EACH (LLVMValueRef, global, reached) {
        if (!LLVMIsAFunction(global)) {
            if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SPACE_LOCAL) {
                info.local_bytes += size_of(reflection, LLVMGlobalGetValueType(global));
                info.uses_groups = true;
            }
        } else if (LLVMIsDeclaration(global)) {
            note_builtin(&info, global);
        } else {
            const struct summary *summary = summarise(reflection, global);
            info.uses_stored_pointers |= summary->uses_stored_pointers;
            info.dimensions = MAX(info.dimensions, summary->dimensions);
            info.private_bytes += summary->private_bytes;
            LIST_EACH (LLVMValueRef, named, summary->globals)
                list_add_once(&reached, &is_reached, named);
        }
    }
    info.uses_groups |= info.uses_sub_groups;
    describe_accesses(reflection->points_to, kernel, &info);
    return info;
}

void reflect_free_kernel(struct weft_kernel_info *info)
{
    prototype_free(info);
}

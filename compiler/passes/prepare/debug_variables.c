// What a debugger needs to show variables. They live in the worker's arena, at addresses that each
// region computes anew, and copying code into regions loses LLVM's own records of them.
//
// pass_note_variables needs an unoptimised item function with its primitives lowered. It leaves a
// call that takes each variable's address, at the start and after each barrier.
// pass_describe_variables needs the group function with its regions inlined. It turns those calls
// into stores to pointers on the stack, through which the debug information finds the variables.
//
//     int sum;    // in the arena, once arrays are placed
//     // gets, at the start of each region,
//     int *sum_for_gdb = &sum;
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/prepare/passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { DWARF_DEREFERENCE = 0x06, DWARF_UNSIGNED = 0x07 };

// Operands of LLVM's nodes, for which its C API has no accessors.
enum { BLOCK_SCOPE = 1, SUBPROGRAM_NAME = 2, SUBPROGRAM_SYMBOL = 3 };
enum { VARIABLE_SCOPE = 0, VARIABLE_NAME = 1, VARIABLE_TYPE = 3 };

// Clang makes a kernel of two functions. The outer one only calls the one with this prefix.
#define BODY_PREFIX "__clang_ocl_kern_imp_"

// One variable in one inlined call.
struct declaration {
    LLVMMetadataRef variable, location;
};

struct storage {
    LLVMValueRef address; // in the item function
    struct list declarations;
    const char *marker; // the function whose calls take the address
};

struct debugging {
    LLVMMetadataRef subprogram; // the kernel's
    const char *name;           // for the group function, or NULL
    struct list storages;
};

struct notes {
    struct kernel *kernel;
    LLVMDIBuilderRef builder;
    struct list frames; // a location in each inlined call, with its function as the scope
    struct map by_address;
};

static LLVMValueRef operand_of(LLVMMetadataRef node, unsigned index)
{
    LLVMValueRef value = LLVMMetadataAsValue(ir.context, node);
    LLVMValueRef operands[LLVMGetMDNodeNumOperands(value)];
    LLVMGetMDNodeOperands(value, operands);
    return operands[index];
}

static void set_operand(LLVMMetadataRef node, unsigned index, LLVMMetadataRef operand)
{
    LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(ir.context, node), index, operand);
}

static const char *text_of(LLVMValueRef string)
{
    unsigned length = 0;
    const char *text = string ? LLVMGetMDString(string, &length) : "";
    return scratch_format("%.*s", (int)length, text);
}

static LLVMMetadataRef subprogram_of(LLVMMetadataRef scope)
{
    while (LLVMGetMetadataKind(scope) == LLVMDILexicalBlockMetadataKind ||
           LLVMGetMetadataKind(scope) == LLVMDILexicalBlockFileMetadataKind)
        scope = LLVMValueAsMetadata(operand_of(scope, BLOCK_SCOPE));
    return scope;
}

static void find_frames(struct notes *notes)
{
    struct map seen = {0};
    struct list instructions = ir_instructions(notes->kernel->function);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at;
             at = LLVMDILocationGetInlinedAt(at)) {
            LLVMMetadataRef function = subprogram_of(LLVMDILocationGetScope(at));
            LLVMMetadataRef frame = LLVMDIBuilderCreateDebugLocation(
                ir.context, 0, 0, function, LLVMDILocationGetInlinedAt(at));
            if (map_mark(&seen, frame))
                list_add(&notes->frames, frame);
            if (!LLVMDILocationGetInlinedAt(at))
                notes->kernel->debugging->subprogram = function;
        }
}

static void rename_subprogram(LLVMMetadataRef subprogram, const char *name)
{
    set_operand(subprogram, SUBPROGRAM_NAME,
                LLVMMDStringInContext2(ir.context, name, strlen(name)));
    set_operand(subprogram, SUBPROGRAM_SYMBOL, NULL);
}

// Gives a kernel's name to its body alone, so that a breakpoint on it stops for each work-item.
static void name_bodies(const struct notes *notes)
{
    struct debugging *debugging = notes->kernel->debugging;
    LIST_EACH (LLVMMetadataRef, frame, notes->frames) {
        LLVMMetadataRef function = LLVMDILocationGetScope(frame);
        for (unsigned i = SUBPROGRAM_NAME; i <= SUBPROGRAM_SYMBOL; i++) {
            const char *name = text_of(operand_of(function, i));
            if (strncmp(name, BODY_PREFIX, strlen(BODY_PREFIX)) != 0)
                continue;
            rename_subprogram(function, name + strlen(BODY_PREFIX));
            debugging->name = scratch_format("weft_groups_of_%s", notes->kernel->name);
        }
    }
    if (debugging->name)
        rename_subprogram(debugging->subprogram, debugging->name);
}

static void declare(struct notes *notes, LLVMValueRef address, struct declaration declaration)
{
    struct list *storages = &notes->kernel->debugging->storages;
    struct storage *storage = map_get(&notes->by_address, address);
    if (!storage) {
        storage = SCRATCH_NEW(struct storage, 1);
        storage->address = address;
        storage->marker = scratch_format("weft.variable.%u", storages->count);
        map_put(&notes->by_address, address, storage);
        list_add(storages, storage);
    }
    struct declaration *kept = SCRATCH_NEW(struct declaration, 1);
    *kept = declaration;
    list_add(&storage->declarations, kept);
}

// A variable of our own making, in each call of `function`, or of any function when that is NULL.
static void declare_in_frames(struct notes *notes, LLVMValueRef address, const char *name,
                              LLVMMetadataRef type, LLVMMetadataRef function)
{
    LIST_EACH (LLVMMetadataRef, frame, notes->frames) {
        LLVMMetadataRef scope = LLVMDILocationGetScope(frame);
        if (function && function != scope)
            continue;
        LLVMMetadataRef variable =
            LLVMDIBuilderCreateAutoVariable(notes->builder, scope, name, strlen(name),
                                            LLVMDIScopeGetFile(scope), 0, type, false, 0, 0);
        declare(notes, address, (struct declaration){variable, frame});
    }
}

static void note_private_variables(struct notes *notes)
{
    struct list instructions = ir_instructions(notes->kernel->function);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(instruction); record;
             record = LLVMGetNextDbgRecord(record)) {
            if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
                continue;
            LLVMValueRef address = LLVMDbgVariableRecordGetValue(record, 0);
            if (LLVMIsAAllocaInst(address))
                declare(notes, address,
                        (struct declaration){LLVMDbgVariableRecordGetVariable(record),
                                             LLVMDbgRecordGetDebugLoc(record)});
        }
}

// Clang describes it as a static variable of its kernel.
static void note_local_variable(struct notes *notes, LLVMValueRef global)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != ir_metadata_kind("dbg"))
            continue;
        LLVMMetadataRef variable = LLVMDIGlobalVariableExpressionGetVariable(
            LLVMValueMetadataEntriesGetMetadata(entries, i));
        declare_in_frames(notes, global, text_of(operand_of(variable, VARIABLE_NAME)),
                          LLVMValueAsMetadata(operand_of(variable, VARIABLE_TYPE)),
                          subprogram_of(LLVMDIVariableGetScope(variable)));
        // Out of the way, since it will have no address.
        set_operand(variable, VARIABLE_SCOPE, notes->kernel->debugging->subprogram);
    }
    LLVMDisposeValueMetadataEntries(entries);
}

// The driver may run a kernel that cannot see its groups in other groups than the user chose.
static void note_ids(struct notes *notes)
{
    static const char *const names[] = {"weft_global_id", "weft_local_id", "weft_group_id"};
    const struct kernel *kernel = notes->kernel;
    LLVMMetadataRef length = LLVMDIBuilderGetOrCreateSubrange(notes->builder, 0, 3);
    LLVMMetadataRef number = LLVMDIBuilderCreateBasicType(notes->builder, "size_t",
                                                          strlen("size_t"), 64, DWARF_UNSIGNED, 0);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateArrayType(notes->builder, 3ULL * 64, 64, number, &length, 1);
    LLVMValueRef parameters[PARAMETER_FIRST_ARGUMENT];
    for (unsigned i = 0; i < PARAMETER_FIRST_ARGUMENT; i++)
        parameters[i] = kernel_parameter(kernel, i);
    for (unsigned kind = 0; kind < (kernel->info->uses_groups ? 3 : 1); kind++) {
        LLVMValueRef ids = build_variable(LLVMArrayType2(ir.i64, 3));
        for (unsigned d = 0; d < 3; d++) {
            LLVMValueRef id = kernel_global_id(kernel, parameters, d);
            if (kind)
                id =
                    build_binary(kind == 1 ? LLVMURem : LLVMUDiv,
                                 build_binary(LLVMSub, id, parameters[PARAMETER_GLOBAL_OFFSET + d]),
                                 parameters[PARAMETER_ENQUEUED_LOCAL_SIZE + d]);
            build_store(build_resize(id, ir.i64, false), build_advance_constant(ids, 8LL * d), 8);
        }
        declare_in_frames(notes, ids, names[kind], type, NULL);
    }
}

static void build_markers(const struct debugging *debugging)
{
    LIST_EACH (const struct storage *, storage, debugging->storages) {
        LLVMValueRef address = storage->address;
        LLVMValueRef marker = LLVMGetNamedFunction(ir.module, storage->marker);
        LLVMTypeRef type = LLVMTypeOf(address);
        if (!marker)
            marker = LLVMAddFunction(ir.module, storage->marker,
                                     LLVMFunctionType(ir.none, &type, 1, false));
        build_call(marker, &address);
    }
}

static void build_unlocated_before(LLVMValueRef instruction)
{
    build_before(instruction);
    LLVMSetCurrentDebugLocation2(ir.builder, NULL);
}

static void note_variables(struct notes *notes)
{
    const struct kernel *kernel = notes->kernel;
    note_private_variables(notes);
    LIST_EACH (const struct local_variable *, local, kernel->locals)
        note_local_variable(notes, local->variable);
    struct list instructions = ir_instructions(kernel->function);
    LLVMValueRef first = instructions.items[0];
    EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(kernel->function))
        if (LLVMIsAAllocaInst(instruction))
            first = LLVMGetNextInstruction(instruction);
    build_unlocated_before(first);
    note_ids(notes);
    build_markers(kernel->debugging);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        if (ir_calls(instruction, PRIMITIVE_BARRIER)) {
            build_unlocated_before(LLVMGetNextInstruction(instruction));
            build_markers(kernel->debugging);
        }
}

void pass_note_variables(struct kernel *kernel)
{
    if (!kernel->facts.debug)
        return;
    kernel->debugging = SCRATCH_NEW(struct debugging, 1);
    struct notes notes = {.kernel = kernel, .builder = LLVMCreateDIBuilder(ir.module)};
    find_frames(&notes);
    name_bodies(&notes);
    // With lanes, several work-items are at a line at once.
    if (notes.frames.count && !kernel->facts.sub_group_lanes)
        note_variables(&notes);
    LLVMDisposeDIBuilder(notes.builder);
    // A copy has none of the old records.
    LLVMValueRef original = kernel->function;
    kernel->function = edit_copy_function(original, "weft.item");
    LLVMSetLinkage(kernel->function, LLVMExternalLinkage);
    LLVMDeleteFunction(original);
}

void pass_describe_variables(struct kernel *kernel)
{
    if (!kernel->debugging || !kernel->debugging->subprogram)
        return;
    const char *name = kernel->debugging->name;
    if (name)
        LLVMSetValueName2(kernel->function, name, strlen(name));
    LLVMSetSubprogram(kernel->function, kernel->debugging->subprogram);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir.module);
    LLVMMetadataRef through_pointer =
        LLVMDIBuilderCreateExpression(builder, (uint64_t[]){DWARF_DEREFERENCE}, 1);
    LIST_EACH (const struct storage *, storage, kernel->debugging->storages) {
        LLVMValueRef marker = LLVMGetNamedFunction(ir.module, storage->marker);
        build_at_entry(kernel->function);
        LLVMValueRef pointer = build_variable(ir.pointer);
        LIST_EACH (const struct declaration *, declaration, storage->declarations)
            LLVMDIBuilderInsertDeclareRecordBefore(builder, pointer, declaration->variable,
                                                   through_pointer, declaration->location,
                                                   LLVMGetNextInstruction(pointer));
        struct list calls = marker ? ir_users(marker) : (struct list){0};
        LIST_EACH (LLVMValueRef, call, calls) {
            build_unlocated_before(call);
            build_write(pointer, LLVMGetOperand(call, 0));
            LLVMInstructionEraseFromParent(call);
        }
    }
    LLVMDisposeDIBuilder(builder);
}

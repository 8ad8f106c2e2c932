#include "compiler/passes/races/watcher.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/races/forms.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct site {
    struct weft_race_site description;
    const char *file;
    unsigned number;
};

static LLVMValueRef function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

// ---- Who and when

static LLVMValueRef build_global_linear_id(void)
{
    LLVMValueRef id = build_i64(0);
    for (int d = 2; d >= 0; d--) {
        id = build_binary(LLVMMul, id, forms_build_query(ITEM_GLOBAL_SIZE + d));
        LLVMValueRef own = forms_build_query(ITEM_GLOBAL_ID + d);
        id = build_advance(id,
                           build_binary(LLVMSub, own, forms_build_query(ITEM_GLOBAL_OFFSET + d)));
    }
    return id;
}

static LLVMValueRef build_id_by_group(void)
{
    LLVMValueRef group = build_i64(0), size = build_i64(1);
    for (int d = 2; d >= 0; d--) {
        group = build_binary(LLVMMul, group, forms_build_query(ITEM_GROUP_COUNT + d));
        group = build_advance(group, forms_build_query(ITEM_GROUP_ID + d));
        size = build_binary(LLVMMul, size, forms_build_query(ITEM_ENQUEUED_LOCAL_SIZE + d));
    }
    LLVMValueRef unused =
        build_operation("llvm.ctlz", build_advance_constant(size, -1), LLVMConstNull(ir.i1));
    group = build_binary(LLVMShl, group, build_binary(LLVMSub, build_i64(64), unused));
    return build_advance(group, forms_build_query(ITEM_LOCAL_LINEAR_ID));
}

// Each watch asks anew, so that the answer need not be kept across a barrier.
static LLVMValueRef build_item(const struct watcher *watcher)
{
    return watcher->traits & WEFT_RACE_GROUPS ? build_id_by_group() : build_global_linear_id();
}

static void count_barrier(struct watcher *watcher, LLVMValueRef barrier, unsigned spaces)
{
    bool is_global = spaces >> WEFT_RACE_GLOBAL & 1;
    watcher->traits |= WEFT_RACE_GROUPS;
    build_after(barrier);
    build_write(watcher->phase,
                build_advance_constant(build_read(watcher->phase),
                                       (int64_t)is_global << 32 | (spaces >> WEFT_RACE_LOCAL & 1)));
}

struct watcher watcher_start(struct kernel *kernel, unsigned traits)
{
    struct watcher watcher = {.kernel = kernel, .traits = traits};
    struct list instructions = ir_instructions(kernel->function);
    build_at_entry(kernel->function);
    watcher.phase = build_zeroed_variable(ir.i64);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        if (actions_barrier_spaces(instruction))
            count_barrier(&watcher, instruction, actions_barrier_spaces(instruction));
    return watcher;
}

// ---- Sites

static bool is_same_site(const struct site *one, const struct site *other)
{
    return !memcmp(&one->description, &other->description, sizeof one->description) &&
           (one->file && other->file ? !strcmp(one->file, other->file) : one->file == other->file);
}

static unsigned number_site(struct watcher *watcher, LLVMValueRef instruction,
                            struct weft_race_site description)
{
    struct bounds_site place = bounds_site_of(instruction, WEFT_VIOLATION_READ);
    struct site *site = SCRATCH_NEW(struct site, 1);
    description.line = place.line;
    *site = (struct site){description, place.file, watcher->sites.count + 1};
    const void *key = (const void *)((uintptr_t)place.line + 1);
    if (!map_get(&watcher->by_line, key))
        map_put(&watcher->by_line, key, SCRATCH_NEW(struct list, 1));
    struct list *on_line = map_get(&watcher->by_line, key);
    LIST_EACH (const struct site *, other, *on_line)
        if (is_same_site(site, other))
            return other->number;
    list_add(on_line, site);
    list_add(&watcher->sites, site);
    return site->number;
}

void watcher_describe(struct watcher *watcher, LLVMValueRef instruction, struct weft_race_site site,
                      LLVMValueRef address, LLVMValueRef bytes, LLVMValueRef *operands)
{
    bool knows_item = function_of(instruction) == watcher->kernel->function;
    if (!knows_item)
        map_mark(&watcher->reporters, function_of(instruction));
    operands[WATCH_SITE] = build_i64(number_site(watcher, instruction, site));
    operands[WATCH_PHASE] = knows_item ? build_read(watcher->phase) : build_i64(0);
    operands[WATCH_BYTES] = bytes ? build_resize(bytes, ir.i64, false) : build_i64(site.bytes);
    operands[WATCH_ITEM] = knows_item ? build_item(watcher) : build_i64((int64_t)WEFT_RACE_CALLER);
    operands[WATCH_ADDRESS] = address ? LLVMBuildPointerCast(ir.builder, address, ir.pointer, "")
                                      : LLVMConstNull(ir.pointer);
    operands[WATCH_VALUE] = NULL;
}

// ---- Functions that stay calls

// The call moves into a function that first tells the driver who makes it. Lanes take their turns
// at that function as a whole.
static void introduce_caller(struct watcher *watcher, LLVMValueRef call)
{
    unsigned count = ir_operand_count(call);
    LLVMValueRef given[WATCH_VALUE + count + 1], taken[WATCH_VALUE + count + 1];
    LLVMTypeRef types[WATCH_VALUE + count];
    build_before(call);
    watcher_describe(watcher, call, (struct weft_race_site){.action = WEFT_RACE_CALL}, NULL, NULL,
                     given);
    for (unsigned i = 0; i < WATCH_VALUE + count; i++) {
        given[i] = i < WATCH_VALUE ? given[i] : LLVMGetOperand(call, i - WATCH_VALUE);
        types[i] = LLVMTypeOf(given[i]);
    }
    LLVMValueRef function = build_function(
        "weft.introduce", LLVMFunctionType(LLVMTypeOf(call), types, WATCH_VALUE + count, false));
    ir_add_attribute(function, IR_FUNCTION, "noinline", 0);
    LLVMValueRef replacement = build_call(function, given);

    LLVMGetParams(function, taken);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    LLVMValueRef operands[WATCH_VALUE + 1] = {NULL};
    memcpy((void *)operands, (const void *)taken, WATCH_VALUE * sizeof(LLVMValueRef));
    races_build_watch(operands);
    LLVMValueRef result = build_copy(call, taken + WATCH_VALUE);
    LLVMInstructionSetDebugLoc(result, NULL);
    if (LLVMTypeOf(call) == ir.none)
        LLVMBuildRetVoid(ir.builder);
    else
        LLVMBuildRet(ir.builder, result);
    edit_replace(call, replacement);
}

static void introduce_callers(struct watcher *watcher)
{
    struct list functions = {0}, calls = {0};
    EACH_FUNCTION (function)
        if (map_get(&watcher->reporters, function))
            list_add(&functions, function);
    LIST_EACH (LLVMValueRef, function, functions) {
        ir_remove_attribute(function, IR_FUNCTION, "memory"); // as `pure` gives it
        struct list users = ir_users(function);
        LIST_EACH (LLVMValueRef, call, users) {
            if (ir_callee(call) != function)
                continue;
            LLVMRemoveCallSiteEnumAttribute(call, IR_FUNCTION,
                                            LLVMGetEnumAttributeKind(ir_attribute("memory", 0)));
            if (function_of(call) == watcher->kernel->function)
                list_add(&calls, call);
            else
                list_add_once(&functions, &watcher->reporters, function_of(call));
        }
    }
    LIST_EACH (LLVMValueRef, call, calls)
        introduce_caller(watcher, call);
}

// ---- Tables

static void export_sites(const struct watcher *watcher)
{
    unsigned count = watcher->sites.count + 1;
    size_t size = sizeof(struct weft_race_sites) + count * sizeof(struct weft_race_site);
    struct list files = {0}; // the first site in each
    LIST_EACH (struct site *, site, watcher->sites) {
        LIST_EACH (const struct site *, first, files)
            if (site->file && !strcmp(site->file, first->file))
                site->description.file = first->description.file;
        if (!site->file || site->description.file)
            continue;
        site->description.file = (uint32_t)size;
        size += strlen(site->file) + 1;
        list_add(&files, site);
    }
    struct weft_race_sites *table = scratch_allocate(size, 1);
    *table =
        (struct weft_race_sites){count, watcher->traits, watcher->kernel->facts.sub_group_size};
    LIST_EACH (const struct site *, site, watcher->sites)
        table->sites[site->number] = site->description;
    LIST_EACH (const struct site *, site, files)
        memcpy((char *)table + site->description.file, site->file, strlen(site->file) + 1);
    LLVMSetLinkage(build_table(WEFT_RACE_SITES_SYMBOL, table, size), LLVMExternalLinkage);
}

static void export_globals(void)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(ir.module, PRIMITIVE_VARIABLES);
    struct list calls = primitive ? ir_users(primitive) : (struct list){0}, variables = {0};
    struct map seen = {0};
    LIST_EACH (LLVMValueRef, call, calls) {
        LLVMValueRef note = LLVMGetMetadata(call, ir_metadata_kind(PRIMITIVE_VARIABLE_NOTE));
        if (!note || !map_mark(&seen, note))
            continue;
        LLVMValueRef fields[3];
        unsigned length;
        LLVMGetMDNodeOperands(note, fields);
        const char *name = LLVMGetMDString(fields[2], &length);
        struct race_variable *variable = SCRATCH_NEW(struct race_variable, 1);
        *variable = (struct race_variable){scratch_format("%.*s", (int)length, name),
                                           LLVMConstIntGetZExtValue(fields[0]),
                                           LLVMConstIntGetZExtValue(fields[1])};
        list_add(&variables, variable);
    }
    races_export_variables(WEFT_RACE_GLOBALS_SYMBOL, &variables, 0, 1);
}

void watcher_finish(struct watcher *watcher)
{
    introduce_callers(watcher);
    export_sites(watcher);
    export_globals();
}

#include "compiler/kernel/race_calls.h"

#include "compiler/ir/build.h"
#include "compiler/kernel/check_report.h"

#include <stddef.h>
#include <string.h>

#define WATCH_NAME "weft.watch"
#define LONG_WATCH_NAME "weft.long_watch"

// The value of the attribute memory(argmem: readwrite, inaccessiblemem: readwrite).
enum { WRITES_ARGUMENTS = 3 | IR_HIDDEN_MEMORY };

void races_call_driver(const struct race_event *event, LLVMValueRef room)
{
    enum { FIELD_COUNT = sizeof(struct weft_race_event) / sizeof(uint64_t) };
    LLVMValueRef fields[FIELD_COUNT];
    static_assert(sizeof *event == sizeof fields, "each field has a value");
    memcpy((void *)fields, event, sizeof fields);
    for (unsigned i = 0; i < FIELD_COUNT; i++)
        build_store(fields[i] ? fields[i] : build_i64(0),
                    build_advance_constant(room, i * (int64_t)sizeof(uint64_t)), sizeof(uint64_t));
    bounds_call_hook(offsetof(struct weft_hooks, races.watch), &room, 1);
}

static void build_body(LLVMValueRef function, bool is_long)
{
    LLVMValueRef given[WATCH_VALUE + 1] = {NULL};
    LLVMGetParams(function, given);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    LLVMValueRef value = given[WATCH_VALUE];
    struct race_event event = {
        .site = given[WATCH_SITE],
        .lanes = build_i64(1),
        .phase = given[WATCH_PHASE],
        .bytes = given[WATCH_BYTES],
        .items.first = given[WATCH_ITEM],
        .addresses.first = given[WATCH_ADDRESS],
        .values = value,
        .element_size = given[WATCH_BYTES],
    };
    if (value && !ir_is_pointer(LLVMTypeOf(value))) {
        event.values = build_variable(LLVMTypeOf(value));
        build_write(event.values, value);
        if (is_long)
            event.element_size = build_i64(1);
    }
    races_call_driver(&event, build_variable(LLVMArrayType2(ir.i64, sizeof(struct weft_race_event) /
                                                                        sizeof(uint64_t))));
    LLVMBuildRetVoid(ir.builder);
}

// The driver makes a write itself, so no load may move across the watch of one.
static LLVMValueRef find_callee(LLVMTypeRef value_type, bool is_long)
{
    char *spelling = LLVMPrintTypeToString(value_type);
    const char *name = scratch_format("%s.%s", is_long ? LONG_WATCH_NAME : WATCH_NAME, spelling);
    LLVMDisposeMessage(spelling);
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, name);
    if (function)
        return function;
    bool has_value = value_type != ir.none;
    LLVMTypeRef types[] = {ir.i64, ir.i64, ir.i64, ir.i64, ir.pointer, value_type};
    function =
        build_function(name, LLVMFunctionType(ir.none, types, WATCH_VALUE + has_value, false));
    ir_add_attribute(function, IR_FUNCTION, "noinline", 0);
    ir_add_attribute(function, IR_FUNCTION, "nofree", 0);
    ir_add_attribute(function, IR_FUNCTION, "memory",
                     has_value || is_long ? WRITES_ARGUMENTS : IR_HIDDEN_MEMORY);
    LLVMBuilderRef callers = ir.builder;
    ir.builder = LLVMCreateBuilderInContext(ir.context);
    build_body(function, is_long);
    LLVMDisposeBuilder(ir.builder);
    ir.builder = callers;
    return function;
}

static void build_watch(LLVMValueRef *operands, bool is_long)
{
    LLVMValueRef value = operands[WATCH_VALUE];
    build_call(find_callee(value ? LLVMTypeOf(value) : ir.none, is_long), operands);
}

void races_build_watch(LLVMValueRef *operands)
{
    build_watch(operands, false);
}

void races_build_long_watch(LLVMValueRef *operands)
{
    build_watch(operands, true);
}

bool races_is_watch(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, WATCH_NAME);
}

void races_export_variables(const char *symbol, const struct list *variables, uint64_t size,
                            uint64_t alignment)
{
    size_t text =
        sizeof(struct weft_race_variables) + variables->count * sizeof(struct weft_race_variable);
    size_t end = text;
    LIST_EACH (const struct race_variable *, variable, *variables)
        end += strlen(variable->name) + 1;
    struct weft_race_variables *table = scratch_allocate(end, 1);
    *table = (struct weft_race_variables){0, size, alignment};
    LIST_EACH (const struct race_variable *, variable, *variables) {
        table->variables[table->count++] =
            (struct weft_race_variable){variable->offset, variable->size, text};
        text = (size_t)(stpcpy((char *)table + text, variable->name) + 1 - (char *)table);
    }
    LLVMSetLinkage(build_table(symbol, table, end), LLVMExternalLinkage);
}

void races_export_locals(const struct kernel *kernel)
{
    if (!LLVMGetNamedGlobal(ir.module, WEFT_RACE_SITES_SYMBOL))
        return;
    assert(kernel->coarsening == 1);
    struct list variables = {0};
    LIST_EACH (const struct local_variable *, local, kernel->locals) {
        struct race_variable *variable = SCRATCH_NEW(struct race_variable, 1);
        *variable = (struct race_variable){local->name, local->offset, local->size};
        list_add(&variables, variable);
    }
    races_export_variables(WEFT_RACE_LOCALS_SYMBOL, &variables, kernel->local_bytes,
                           kernel->arena_alignment);
}

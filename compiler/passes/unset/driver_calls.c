#include "compiler/passes/unset/driver_calls.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/check_report.h"
#include "compiler/passes/unset/marks.h"

#include <stddef.h>
#include <string.h>

#define REPORT "weft.unset.report"
#define FIND_CELLS IR_ARITHMETIC_PREFIX "cells" // so that no plan counts it as a call
#define NOTE_WRITE "weft.unset.note_write"
#define GIVE_UP "weft.unset.give_up"

#define HOOK(name) offsetof(struct weft_hooks, unset.name)

// The value of the attribute memory(argmem: readwrite).
enum { CHANGES_ARGUMENTS = 3 };
enum { REPORT_ARGUMENTS = 5 };

LLVMValueRef driver_calls_query(unsigned query)
{
    LLVMValueRef operand = build_i32(query);
    LLVMValueRef call = marks_build_call(PRIMITIVE_ITEM, ir.i64, &operand, 1);
    marks_describe(ir_callee(call), 0);
    return call;
}

static LLVMValueRef describe_site(LLVMValueRef use, enum weft_unset_use kind)
{
    struct bounds_site place = bounds_site_of(use, WEFT_VIOLATION_READ);
    const char *file = place.file ? place.file : "";
    size_t size = sizeof(struct weft_unset_site) + strlen(file) + 1;
    struct weft_unset_site *site = scratch_allocate(size, 1);
    *site = (struct weft_unset_site){.use = kind, .line = place.line};
    memcpy(site->file, file, strlen(file) + 1);
    LLVMValueRef table = build_table("weft.unset.site", site, size);
    LLVMSetGlobalConstant(table, false);
    return table;
}

void driver_calls_report(LLVMValueRef use, enum weft_unset_use kind, LLVMValueRef origin)
{
    LLVMValueRef arguments[REPORT_ARGUMENTS] = {describe_site(use, kind), origin};
    for (unsigned d = 0; d < 3; d++)
        arguments[2 + d] = driver_calls_query(ITEM_GLOBAL_ID + d);
    marks_build_call(REPORT, ir.none, arguments, REPORT_ARGUMENTS);
}

LLVMValueRef driver_calls_find_cells(unsigned argument)
{
    return marks_build_call(FIND_CELLS, ir.pointer, (LLVMValueRef[]){build_i32(argument)}, 1);
}

void driver_calls_note_write(LLVMValueRef cells, LLVMValueRef offset, LLVMValueRef bytes,
                             LLVMValueRef shadow)
{
    marks_build_call(NOTE_WRITE, ir.none, (LLVMValueRef[]){cells, offset, bytes, shadow}, 4);
}

void driver_calls_give_up(unsigned argument)
{
    marks_build_call(GIVE_UP, ir.none, (LLVMValueRef[]){build_i32(argument)}, 1);
}

// Starts the body of a function and lists its parameters, unless nothing calls it.
static LLVMValueRef begin(const char *name, uint64_t memory, LLVMValueRef *parameters)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, name);
    if (!function)
        return NULL;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    marks_describe(function, memory);
    ir_add_attribute(function, IR_FUNCTION, "noinline", 0);
    ir_add_attribute(function, IR_FUNCTION, memory ? "cold" : "speculatable", 0);
    LLVMGetParams(function, parameters);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    return function;
}

static void end_with_hook(size_t hook, LLVMValueRef *arguments, unsigned count)
{
    bounds_call_hook(hook, arguments, count);
    LLVMBuildRetVoid(ir.builder);
}

void driver_calls_define(const struct unset_origins *origins)
{
    LLVMValueRef given[REPORT_ARGUMENTS + 1];
    if (begin(REPORT, IR_HIDDEN_MEMORY, given + 1)) {
        given[0] = given[1];
        given[1] = unset_origins_build_table(origins);
        end_with_hook(HOOK(report), given, REPORT_ARGUMENTS + 1);
    }
    if (begin(NOTE_WRITE, CHANGES_ARGUMENTS, given))
        end_with_hook(HOOK(note_write), given, 4);
    if (begin(GIVE_UP, IR_HIDDEN_MEMORY, given))
        end_with_hook(HOOK(give_up), given, 1);
    // Its answer never changes, so LLVM may take it out of the loops over work-items and groups.
    if (begin(FIND_CELLS, 0, given)) {
        given[1] = build_variable(ir.pointer);
        bounds_call_hook(HOOK(find_cells), given, 2);
        LLVMBuildRet(ir.builder, build_read(given[1]));
    }
}

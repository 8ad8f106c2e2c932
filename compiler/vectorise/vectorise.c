#include "compiler/vectorise/vectorise.h"

#include "compiler/analysis/access_groups.h"
#include "compiler/analysis/uniformity.h"
#include "compiler/ir/build.h"
#include "compiler/vectorise/calls.h"
#include "compiler/vectorise/linearise.h"
#include "compiler/vectorise/memory/read_ahead.h"
#include "compiler/vectorise/values.h"

static struct emitter start(const struct shapes *shapes, struct list *callees)
{
    struct emitter emitter = {
        .shapes = shapes,
        .callees = callees,
        .lanes = shapes->tile.extent[AXIS_LANE],
        .parts = tile_parts(&shapes->tile),
        .groups = access_groups_find(shapes),
    };
    emitter.sweep_fronts = read_ahead_fronts(&emitter);
    return emitter;
}

static void build_callee(const struct emitter *caller, const struct vector_callee *callee)
{
    struct tile tile = {.extent = {caller->lanes, 1, 1}};
    struct emitter emitter = start(
        uniformity_analyse(caller->shapes->kernel, cfg_build(callee->scalar), tile, SHAPE_CALLEE),
        caller->callees);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, callee->vector, ""));
    unsigned next = 0;
    for (unsigned i = 0; i < LLVMCountParams(callee->scalar); i++) {
        LLVMValueRef parameter = LLVMGetParam(callee->scalar, i);
        for (unsigned component = 0; component < emit_slot_count(&emitter, parameter); component++)
            emit_slots(&emitter, parameter, 0)[component] = LLVMGetParam(callee->vector, next++);
    }
    LLVMValueRef mask = callee->is_masked ? LLVMGetParam(callee->vector, next) : NULL;
    emitter.mask.parts = mask ? &mask : NULL;

    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(callee->vector));
    unsigned count = ir_member_count(type);
    LLVMValueRef results[count];
    for (unsigned i = 0; i < count; i++)
        results[i] = build_variable(ir_member_type(type, i));
    emitter.results = results;
    emit_body(&emitter);
    for (unsigned i = 0; i < count; i++)
        results[i] = build_read(results[i]);
    LLVMBuildAggregateRet(ir.builder, results, count);
}

void vectorise_region(const struct shapes *shapes, const LLVMValueRef *parameters,
                      LLVMValueRef tail, FILE *report)
{
    struct list callees = {0};
    struct emitter emitter = start(shapes, &callees);
    emitter.report = report;

    emitter.mask = (struct mask){.parts = tail ? &tail : NULL, .has_first_lane = true};
    for (unsigned i = 0; i < LLVMCountParams(shapes->cfg->function); i++)
        *emit_slots(&emitter, LLVMGetParam(shapes->cfg->function, i), 0) = parameters[i];
    emit_body(&emitter);
    LLVMBasicBlockRef end = LLVMGetInsertBlock(ir.builder);
    LIST_EACH (const struct vector_callee *, callee, callees)
        build_callee(&emitter, callee);
    build_at_end(end);
}

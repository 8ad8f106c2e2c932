// After the local arguments, the arena holds the local variables, what each work-item keeps across
// barriers, and the private arrays of the work-items that run at once. A coarsened group has its
// own, wider local arguments at the end.
#include "compiler/passes/groups/entry.h"

#include "compiler/abi/launch.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/race_calls.h"
#include "compiler/passes/groups/passes.h"

// Offsets from the first byte after the local arguments, once that is aligned.
struct arena_layout {
    LLVMValueRef kept_count, kept, scratch, end;
};

static LLVMValueRef round_up(LLVMValueRef value, int64_t multiple)
{
    return build_binary_constant(LLVMAnd, build_advance_constant(value, multiple - 1), -multiple);
}

static struct arena_layout lay_out(const struct kernel *kernel, const struct entry_needs *needs,
                                   LLVMValueRef group_size)
{
    struct arena_layout layout;
    group_size = build_binary_constant(LLVMMul, group_size, kernel->coarsening);
    layout.kept_count =
        build_advance_constant(round_up(group_size, KERNEL_KEPT_PADDING), KERNEL_KEPT_PADDING);
    layout.kept = build_i64((int64_t)ir_round_up(kernel->local_bytes, kernel->arena_alignment));
    LLVMValueRef kept_bytes =
        build_binary_constant(LLVMMul, layout.kept_count, (int64_t)kernel->kept_bytes);
    layout.scratch = round_up(build_advance(layout.kept, kept_bytes), kernel->arena_alignment);
    layout.end = build_advance_constant(
        layout.scratch,
        (int64_t)ir_round_up(kernel->scratch_bytes * needs->slots, WEFT_LOCAL_ALIGNMENT));
    return layout;
}

static LLVMValueRef start_export(const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = build_function(name, type);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    return function;
}

static LLVMValueRef field(LLVMTypeRef type, LLVMValueRef record, size_t offset)
{
    return build_load(type, build_advance_constant(record, (int64_t)offset), 1);
}

static void read_indices(const struct kernel *kernel, LLVMValueRef *parameters, LLVMValueRef launch,
                         LLVMValueRef box)
{
    static const struct {
        unsigned parameter;
        bool is_in_box;
        size_t offset;
    } triples[] = {
        {PARAMETER_GROUP_ID, true, offsetof(struct weft_group_box, first)},
        {PARAMETER_GROUP_ORIGIN, true, offsetof(struct weft_group_box, end)},
        {PARAMETER_LOCAL_SIZE, false, offsetof(struct weft_launch, local_size)},
        {PARAMETER_ENQUEUED_LOCAL_SIZE, false, offsetof(struct weft_launch, local_size)},
        {PARAMETER_GLOBAL_SIZE, false, offsetof(struct weft_launch, global_size)},
        {PARAMETER_GLOBAL_OFFSET, false, offsetof(struct weft_launch, global_offset)},
        {PARAMETER_GROUP_COUNT, false, offsetof(struct weft_launch, group_count)},
    };
    for (unsigned i = 0; i < sizeof triples / sizeof *triples; i++)
        for (unsigned d = 0; d < 3; d++)
            parameters[triples[i].parameter + d] =
                field(kernel->index_type, triples[i].is_in_box ? box : launch,
                      triples[i].offset + d * sizeof(uint64_t));
    parameters[PARAMETER_WORK_DIM] =
        field(kernel->index_type, launch, offsetof(struct weft_launch, work_dim));
}

static LLVMValueRef as_parameter(const struct kernel *kernel, unsigned index, LLVMValueRef pointer)
{
    return LLVMBuildPointerCast(ir.builder, pointer,
                                LLVMTypeOf(LLVMGetParam(kernel->function, index)), "");
}

// Returns where the local arguments are.
static LLVMValueRef divide_arena(const struct kernel *kernel, const struct entry_needs *needs,
                                 LLVMValueRef *parameters, LLVMValueRef launch, LLVMValueRef arena)
{
    LLVMValueRef group_size = build_i64(1);
    for (unsigned d = 0; d < 3; d++)
        group_size = build_binary(
            LLVMMul, group_size, build_resize(parameters[PARAMETER_LOCAL_SIZE + d], ir.i64, false));
    struct arena_layout layout = lay_out(kernel, needs, group_size);
    LLVMValueRef taken = field(ir.i64, launch, offsetof(struct weft_launch, local_argument_bytes));
    LLVMValueRef base = build_advance(arena, round_up(taken, kernel->arena_alignment));
    parameters[PARAMETER_KEPT_COUNT] = build_resize(layout.kept_count, kernel->index_type, false);
    parameters[PARAMETER_KEPT] = build_advance(base, layout.kept);
    parameters[PARAMETER_SCRATCH] = build_advance(base, layout.scratch);
    parameters[PARAMETER_ARENA] = as_parameter(kernel, PARAMETER_ARENA, arena);
    parameters[PARAMETER_LOCAL_END] =
        as_parameter(kernel, PARAMETER_LOCAL_END, parameters[PARAMETER_KEPT]);
    parameters[PARAMETER_ARENA_END] =
        as_parameter(kernel, PARAMETER_ARENA_END, build_advance(base, layout.end));
    unsigned index = PARAMETER_FIRST_ARGUMENT + kernel->facts.argument_count;
    LIST_EACH (const struct local_variable *, local, kernel->locals) {
        parameters[index] =
            as_parameter(kernel, index, build_advance_constant(base, (int64_t)local->offset));
        index++;
    }
    return kernel->coarsening > 1 ? build_advance(base, layout.end) : arena;
}

static LLVMValueRef read_argument(const struct kernel *kernel, unsigned index, LLVMValueRef block,
                                  LLVMValueRef locals)
{
    const struct kernel_argument *argument = &kernel->arguments[index];
    unsigned parameter = PARAMETER_FIRST_ARGUMENT + index;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel->function, parameter));
    switch (argument->kind) {
    case WEFT_ARGUMENT_LOCAL:
        return as_parameter(
            kernel, parameter,
            build_advance(locals,
                          build_binary_constant(LLVMMul, field(ir.i64, block, argument->offset),
                                                kernel->coarsening)));
    case WEFT_ARGUMENT_SAMPLER:
        return build_cast(LLVMIntToPtr, field(ir.i32, block, argument->offset), type);
    case WEFT_ARGUMENT_GLOBAL:
    case WEFT_ARGUMENT_CONSTANT:
        return field(type, block, argument->offset);
    default: // images and structs are read from the block itself
        return ir_is_pointer(type) ? LLVMConstNull(type) : field(type, block, argument->offset);
    }
}

static void build_run(const struct kernel *kernel, const struct entry_needs *needs)
{
    LLVMTypeRef types[] = {ir.pointer, ir.pointer, ir.pointer};
    LLVMValueRef run = start_export(WEFT_RUN_SYMBOL, LLVMFunctionType(ir.none, types, 3, false));
    LLVMValueRef launch = LLVMGetParam(run, 0), worker = LLVMGetParam(run, 1);
    unsigned count = LLVMCountParams(kernel->function);
    LLVMValueRef *parameters = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMConstNull(LLVMTypeOf(LLVMGetParam(kernel->function, i)));
    read_indices(kernel, parameters, launch, LLVMGetParam(run, 2));
    LLVMValueRef arena = field(ir.pointer, worker, offsetof(struct weft_worker, arena));
    LLVMValueRef block = field(ir.pointer, launch, offsetof(struct weft_launch, arguments));
    LLVMValueRef locals = divide_arena(kernel, needs, parameters, launch, arena);
    parameters[PARAMETER_WORKER] = worker;
    parameters[PARAMETER_ARGUMENT_BLOCK] = block;
    parameters[PARAMETER_VARIABLES] =
        field(ir.pointer, launch, offsetof(struct weft_launch, variables));
    parameters[PARAMETER_VARIABLES_SIZE] =
        field(ir.i64, launch, offsetof(struct weft_launch, variables_size));
    for (unsigned i = 0; i < kernel->facts.argument_count; i++)
        parameters[PARAMETER_FIRST_ARGUMENT + i] = read_argument(kernel, i, block, locals);
    build_call(kernel->function, parameters);
    LLVMBuildRetVoid(ir.builder);
}

static void build_arena_bytes(const struct kernel *kernel, const struct entry_needs *needs)
{
    LLVMValueRef function =
        start_export(WEFT_ARENA_BYTES_SYMBOL,
                     LLVMFunctionType(ir.i64, (LLVMTypeRef[]){ir.i64, ir.i64}, 2, false));
    LLVMValueRef end = lay_out(kernel, needs, LLVMGetParam(function, 0)).end;
    if (kernel->coarsening > 1)
        end = build_advance(
            end, build_binary_constant(LLVMMul, LLVMGetParam(function, 1), kernel->coarsening));
    LLVMBuildRet(ir.builder,
                 build_advance_constant(end, kernel->arena_alignment - WEFT_LOCAL_ALIGNMENT));
}

void entry_export(const char *name, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(ir.module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
}

void entry_build(const struct kernel *kernel, const struct entry_needs *needs)
{
    // A kernel or a table may have one of the exported names.
    static const char *const names[] = {WEFT_RUN_SYMBOL,     WEFT_ARENA_BYTES_SYMBOL,
                                        WEFT_TILE_SYMBOL,    WEFT_RIVALS_SYMBOL,
                                        WEFT_APPLIED_SYMBOL, WEFT_NEEDS_SYMBOL};
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++) {
        LLVMValueRef taken = LLVMGetNamedFunction(ir.module, names[i]);
        if (taken || (taken = LLVMGetNamedGlobal(ir.module, names[i])))
            LLVMSetValueName2(taken, "weft.renamed", sizeof "weft.renamed" - 1);
    }
    build_run(kernel, needs);
    build_arena_bytes(kernel, needs);
    races_export_locals(kernel);
    LLVMValueRef sizes[] = {build_i32(needs->tile[0]), build_i32(needs->tile[1]),
                            build_i32(needs->tile[2])};
    entry_export(WEFT_TILE_SYMBOL, LLVMConstArray2(ir.i32, sizes, 3));
    entry_export(WEFT_RIVALS_SYMBOL, build_i32(needs->rivals));
}

void pass_list_applied(struct kernel *kernel)
{
    entry_export(WEFT_APPLIED_SYMBOL, build_i64((int64_t)*kernel->applied));
}

// A function that only computes is vectorised once, and called with vectors and a mask.
#include "compiler/vectorise/emit.h"

enum { MAX_DEPTH = 6 };

static bool only_computes(LLVMValueRef call, unsigned depth)
{
    LLVMValueRef callee = ir_callee(call);
    if (!callee || LLVMIsDeclaration(callee) || LLVMTypeOf(call) == ir.none || depth > MAX_DEPTH)
        return false;
    EACH_BLOCK (block, callee)
        EACH_INSTRUCTION (instruction, block) {
            bool is_own_call = LLVMIsACallInst(instruction) && !ir_is_arithmetic(instruction);
            if (is_own_call ? !only_computes(instruction, depth + 1)
                            : ir_has_effects(instruction) || LLVMIsAAllocaInst(instruction))
                return false;
        }
    return true;
}

bool vectorise_can_widen_call(LLVMValueRef call)
{
    return only_computes(call, 0);
}

static LLVMTypeRef vector_signature(const struct emitter *caller, LLVMValueRef callee,
                                    bool is_masked)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(callee));
    struct list parameters = {0}, results = {0};
    for (unsigned i = 0; i < LLVMCountParams(callee); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(callee, i));
        for (unsigned component = 0; component < ir_component_count(type); component++)
            list_add(&parameters, emit_wide_type(caller, type, component));
    }
    if (is_masked)
        list_add(&parameters, LLVMTypeOf(emit_all_lanes(caller)));
    for (unsigned component = 0; component < ir_component_count(result); component++)
        list_add(&results, emit_wide_type(caller, result, component));
    return LLVMFunctionType(
        LLVMStructTypeInContext(ir.context, (LLVMTypeRef *)results.items, results.count, false),
        (LLVMTypeRef *)parameters.items, parameters.count, false);
}

static void build_vector_body(const struct emitter *caller, LLVMValueRef callee,
                              LLVMValueRef function, bool is_masked)
{
    struct tile tile = {.extent = {caller->lanes, 1, 1}};
    struct emitter emitter =
        emit_start(shapes_analyse(caller->shapes->kernel, cfg_build(callee), tile, SHAPE_CALLEE));
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    unsigned next = 0;
    for (unsigned i = 0; i < LLVMCountParams(callee); i++) {
        LLVMValueRef parameter = LLVMGetParam(callee, i);
        for (unsigned component = 0; component < emit_slot_count(&emitter, parameter); component++)
            emit_slots(&emitter, parameter, 0)[component] = LLVMGetParam(function, next++);
    }
    LLVMValueRef mask = is_masked ? LLVMGetParam(function, next) : NULL;
    emitter.mask.parts = is_masked ? &mask : NULL;

    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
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

// Without loads or loops a function is safe on any lane, and needs no mask.
static bool needs_mask(LLVMValueRef callee)
{
    EACH_BLOCK (block, callee)
        EACH_INSTRUCTION (instruction, block)
            if (ir_opcode(instruction) == LLVMLoad || ir_is_division(instruction) ||
                (LLVMIsACallInst(instruction) && !ir_is_arithmetic(instruction)))
                return true;
    return cfg_build(callee)->loops.count;
}

static LLVMValueRef vector_version(const struct emitter *caller, LLVMValueRef callee)
{
    const char *name = scratch_format("%s.x%u", ir_name(callee), caller->lanes);
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, name);
    if (function)
        return function;
    bool is_masked = needs_mask(callee);
    function = build_function(name, vector_signature(caller, callee, is_masked));
    ir_add_attribute(function, IR_FUNCTION, "noinline", 0);
    LLVMBasicBlockRef position = LLVMGetInsertBlock(ir.builder);
    build_vector_body(caller, callee, function, is_masked);
    build_at_end(position);
    return function;
}

void emit_vector_call(struct emitter *emitter, LLVMValueRef call)
{
    LLVMValueRef function = vector_version(emitter, ir_callee(call));
    const struct shape *shape = emit_shape(emitter, call);
    LLVMValueRef result = build_variable(LLVMGetReturnType(LLVMGlobalGetValueType(function)));
    build_locate(call);
    EACH_PART (part, emitter, shape) {
        struct list arguments = {0};
        for (unsigned i = 0; i < ir_operand_count(call); i++) {
            LLVMValueRef operand = LLVMGetOperand(call, i);
            for (unsigned j = 0; j < ir_component_count(LLVMTypeOf(operand)); j++)
                list_add(&arguments,
                         LLVMBuildFreeze(ir.builder, emit_vector(emitter, operand, part, j), ""));
        }
        LLVMValueRef mask = emit_mask(emitter, shape, part);
        list_add(&arguments, mask ? mask : emit_all_lanes(emitter));
        LLVMValueRef needed = emit_is_needed(emitter, shape, part);
        build_write(result, LLVMGetPoison(LLVMGetAllocatedType(result)));
        struct build_choice choice =
            build_if(needed ? needed : LLVMConstAllOnes(ir.i1), BUILD_EVEN);
        build_write(result, build_call(function, (LLVMValueRef *)arguments.items));
        build_end_if(&choice);
        for (unsigned i = 0; i < emit_slot_count(emitter, call); i++)
            emit_slots(emitter, call, part)[i] =
                LLVMBuildExtractValue(ir.builder, build_read(result), i, "");
    }
}

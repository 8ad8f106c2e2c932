#include "compiler/vectorise/calls.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/values.h"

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
    struct vector_callee *pending = SCRATCH_NEW(struct vector_callee, 1);
    *pending = (struct vector_callee){callee, function, is_masked};
    list_add(caller->callees, pending);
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

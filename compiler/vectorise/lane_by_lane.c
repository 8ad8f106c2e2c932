#include "compiler/vectorise/lane_by_lane.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/memory/addresses.h"
#include "compiler/vectorise/values.h"

// Vectors pass through the stack, where a truth value takes a byte.
static LLVMTypeRef stored_type(LLVMTypeRef element)
{
    return ir_is_integer(element) ? LLVMIntTypeInContext(ir.context, 8 * (unsigned)ir_size(element))
                                  : element;
}

static LLVMValueRef convert(LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type ? value : build_resize(value, type, false);
}

static LLVMValueRef *make_room(const struct emitter *emitter, LLVMTypeRef type)
{
    LLVMValueRef *arrays = SCRATCH_NEW(LLVMValueRef, ir_component_count(type) + 1);
    for (unsigned i = 0; i < ir_component_count(type); i++)
        arrays[i] =
            build_variable(LLVMVectorType(stored_type(ir_component_type(type, i)), emitter->lanes));
    return arrays;
}

static LLVMValueRef lane_address(LLVMValueRef array, LLVMValueRef lane)
{
    return LLVMBuildGEP2(ir.builder, LLVMGetElementType(LLVMGetAllocatedType(array)), array, &lane,
                         1, "");
}

static LLVMValueRef *spill(struct emitter *emitter, LLVMValueRef value, unsigned part)
{
    if (!shape_is_varying(emit_shape(emitter, value)))
        return NULL;
    LLVMValueRef *arrays = make_room(emitter, LLVMTypeOf(value));
    for (unsigned i = 0; i < ir_component_count(LLVMTypeOf(value)); i++)
        build_write(arrays[i],
                    convert(emit_vector(emitter, value, part, i), LLVMGetAllocatedType(arrays[i])));
    return arrays;
}

static LLVMValueRef read_lane(LLVMTypeRef type, const LLVMValueRef *arrays, LLVMValueRef lane)
{
    LLVMValueRef components[ir_component_count(type) + 1];
    for (unsigned i = 0; i < ir_component_count(type); i++) {
        LLVMTypeRef element = ir_component_type(type, i);
        components[i] = convert(
            LLVMBuildLoad2(ir.builder, stored_type(element), lane_address(arrays[i], lane), ""),
            element);
    }
    return build_from_components(type, components);
}

static void run_part(struct emitter *emitter, LLVMValueRef instruction, unsigned part)
{
    unsigned count = ir_operand_count(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    unsigned result_count = LLVMGetFirstUse(instruction) ? ir_component_count(type) : 0;
    LLVMValueRef *spilled[count + 1], operands[count + 1], *results = make_room(emitter, type);
    for (unsigned i = 0; i < count; i++)
        spilled[i] = spill(emitter, LLVMGetOperand(instruction, i), part);
    LLVMValueRef mask = emit_mask(emitter, emit_shape(emitter, instruction), part);
    LLVMValueRef all = emit_mask_word(mask ? mask : emit_all_lanes(emitter));
    LLVMValueRef left = build_variable(LLVMTypeOf(all));
    build_write(left, all);

    struct build_choice choice = build_if(build_compare_constant(LLVMIntNE, all, 0), BUILD_EVEN);
    LLVMBasicBlockRef done = build_block("done"), top = LLVMGetInsertBlock(ir.builder);
    LLVMValueRef bits = build_read(left);
    LLVMValueRef lane =
        build_resize(build_operation("llvm.cttz", bits, LLVMConstAllOnes(ir.i1)), ir.i32, false);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        operands[i] = spilled[i] ? read_lane(LLVMTypeOf(operand), spilled[i], lane)
                                 : emit_scalar(emitter, operand, part, lane);
    }
    LLVMValueRef result = build_copy(instruction, operands);
    for (unsigned i = 0; i < result_count; i++)
        LLVMBuildStore(ir.builder,
                       convert(build_component(result, i), stored_type(ir_component_type(type, i))),
                       lane_address(results[i], lane));
    bits = build_binary(LLVMAnd, bits, build_binary_constant(LLVMSub, bits, 1));
    build_write(left, bits);
    LLVMBuildCondBr(ir.builder, build_compare_constant(LLVMIntNE, bits, 0), top, done);
    build_enter(done);
    build_end_if(&choice);

    for (unsigned i = 0; i < result_count; i++)
        emit_slots(emitter, instruction, part)[i] =
            convert(build_read(results[i]), emit_wide_type(emitter, type, i));
}

// An atomic is small, so with every lane on it is written out for each.
static void unroll_atomic(struct emitter *emitter, LLVMValueRef atomic, unsigned part)
{
    struct addresses addresses = emit_addresses(emitter, ir_address(atomic), part);
    LLVMValueRef values = emit_vector(emitter, LLVMGetOperand(atomic, 1), part, 0);
    LLVMValueRef results[emitter->lanes];
    for (unsigned lane = 0; lane < emitter->lanes; lane++) {
        LLVMValueRef operands[] = {
            LLVMBuildPointerCast(ir.builder, emit_lane_address(&addresses, lane),
                                 LLVMTypeOf(ir_address(atomic)), ""),
            build_component(values, lane),
        };
        results[lane] = build_copy(atomic, operands);
    }
    *emit_slots(emitter, atomic, part) = build_from_components(LLVMTypeOf(values), results);
}

void emit_lane_by_lane(struct emitter *emitter, LLVMValueRef instruction)
{
    LLVMValueRef callee = ir_callee(instruction);
    emit_note(emitter, instruction, "lane by lane",
              ir_is_atomic(instruction) ? "an atomic operation"
              : ir_address(instruction) ? "an access of a type that has no vector form"
              : callee                  ? scratch_format("a call to %s", ir_name(callee))
                                        : "a call to the driver, such as printf");
    EACH_PART (part, emitter, emit_shape(emitter, instruction)) {
        if (ir_opcode(instruction) == LLVMAtomicRMW && !emitter->mask.parts)
            unroll_atomic(emitter, instruction, part);
        else
            run_part(emitter, instruction, part);
    }
}

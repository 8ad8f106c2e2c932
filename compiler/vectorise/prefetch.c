// CPUs do not prefetch for a loop that strides from page to page, as one over the whole grid does.
#include "compiler/vectorise/transfer.h"

enum {
    LINE_BYTES = 64,
    ITERATIONS_AHEAD = 6,
    FAR_STEP = 1024, // bytes that a loop must advance for the CPU to lose track
    MAX_DEPTH = 8,
};

// Whether each iteration adds the same amount to a value. `moves` is set when that is not zero.
static bool advances_evenly(const struct shapes *shapes, const struct cfg_loop *loop,
                            LLVMValueRef value, bool *moves, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || !cfg_loop_has(loop, cfg_block_of(shapes->cfg, value)))
        return true;
    LLVMOpcode opcode = ir_opcode(value);
    if (opcode == LLVMPHI) {
        *moves = true;
        return LLVMGetInstructionParent(value) == loop->header->block &&
               shapes_uniform_steps(shapes, value).count;
    }
    if (depth > MAX_DEPTH ||
        !(LLVMIsACastInst(value) || opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
          opcode == LLVMShl || opcode == LLVMGetElementPtr))
        return false;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!advances_evenly(shapes, loop, LLVMGetOperand(value, i), moves, depth + 1))
            return false;
    return true;
}

static LLVMValueRef loop_distance(const struct transfer *transfer, const struct cfg_loop *loop,
                                  LLVMValueRef first)
{
    const struct shapes *shapes = transfer->emitter->shapes;
    LLVMValueRef address = ir_address(transfer->instruction);
    int64_t step;
    if (linear_step(shapes->cfg, loop, address, &step))
        return step >= FAR_STEP || step <= -FAR_STEP ? build_i64(step * ITERATIONS_AHEAD) : NULL;
    bool moves = false;
    if (!advances_evenly(shapes, loop, address, &moves, 0) || !moves)
        return NULL;
    LLVMValueRef previous = build_zeroed_variable(ir.i64);
    LLVMValueRef now = build_cast(LLVMPtrToInt, first, ir.i64);
    LLVMValueRef distance = build_binary(LLVMSub, now, build_read(previous));
    build_write(previous, now);
    return build_binary_constant(LLVMMul, distance, ITERATIONS_AHEAD);
}

// Whether a nearby access of the same block has had its turn.
static bool is_covered(struct emitter *emitter, LLVMValueRef access)
{
    struct linear own, other;
    if (!linear_of(ir_address(access), &own))
        return true;
    LIST_EACH (LLVMValueRef, earlier, emitter->prefetched)
        if (LLVMGetInstructionParent(earlier) == LLVMGetInstructionParent(access) &&
            linear_of(ir_address(earlier), &other) && linear_same_terms(&own, &other) &&
            (uint64_t)own.constant - (uint64_t)other.constant + LINE_BYTES <
                (uint64_t)2 * LINE_BYTES)
            return true;
    list_add(&emitter->prefetched, access);
    return false;
}

void transfer_prefetch(const struct transfer *transfer, LLVMValueRef first, int64_t stride)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef address = ir_address(transfer->instruction);
    LLVMTypeRef type = LLVMTypeOf(first);
    const struct cfg_loop *loop = cfg_block_of(emitter->shapes->cfg, transfer->instruction)->loop;
    // A tile has rows where they reuse their data, which is then in a near cache.
    if (stride <= 0 ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_root(address))) != IR_GLOBAL || !loop ||
        emitter->shapes->tile.extent[AXIS_ROW] > 1)
        return;
    if (!transfer->part) {

        emitter->prefetch_distance = NULL;
        if (!is_covered(emitter, transfer->instruction))
            emitter->prefetch_distance = loop_distance(transfer, loop, first);
    }
    for (int64_t offset = 0; emitter->prefetch_distance && offset < stride * transfer->lanes;
         offset += LINE_BYTES) {
        LLVMValueRef ahead =
            build_advance_constant(build_advance(first, emitter->prefetch_distance), offset);
        build_intrinsic("llvm.prefetch", &type, 1,
                        (LLVMValueRef[]){ahead, build_i32(0), build_i32(3), build_i32(1)});
    }
}

// Needs a simplified kernel. Leaves memcpy and memset of a fixed size as loads and stores, which
// can be vectorised, and no intrinsic that is only a hint. A large one stays a call unless it
// touches a private array, and so does memmove, whose ends may overlap.
//
//     struct particle own = particles[id];    // a memcpy of 32 bytes
//     // becomes
//     vstore8(vload8(id, (global int *)particles), 0, (int *)&own);
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/scalar/passes.h"
#include "compiler/passes/scalar/unset.h"

enum { PIECE_BYTES = 64, UNROLLED_BYTES = 256 };

// The size of the first scalar of the private array that a pointer leads into, else 0.
static unsigned private_element_size(LLVMValueRef pointer)
{
    LLVMValueRef array = LLVMIsAAllocaInst(ir_pointer_root(pointer));
    if (!array || !ir_component_count(LLVMGetAllocatedType(array)))
        return 0;
    return (unsigned)ir_size(ir_component_type(LLVMGetAllocatedType(array), 0));
}

struct copy {
    LLVMValueRef to, from; // `from` is the byte of a memset
    LLVMTypeRef element;
    unsigned alignment;
};

static void move_piece(const struct copy *copy, LLVMValueRef offset, uint64_t bytes)
{
    unsigned count = (unsigned)(bytes / ir_size(copy->element));
    LLVMTypeRef type = count > 1 ? LLVMVectorType(copy->element, count) : copy->element;
    LLVMValueRef value;
    if (ir_is_pointer(LLVMTypeOf(copy->from))) {
        value = build_load(type, build_advance(copy->from, offset), copy->alignment);
    } else {
        value = build_binary_constant(LLVMMul, build_resize(copy->from, copy->element, false),
                                      0x0101010101010101);
        value = count > 1 ? build_splat(value, count) : value;
    }
    build_store(value, build_advance(copy->to, offset), copy->alignment);
}

static void expand(LLVMValueRef call, uint64_t bytes)
{
    struct copy copy = {.to = LLVMGetOperand(call, 0), .from = LLVMGetOperand(call, 1)};
    bool is_fill = !ir_is_pointer(LLVMTypeOf(copy.from));
    unsigned size = private_element_size(copy.to);
    if (!size && !is_fill)
        size = private_element_size(copy.from);
    if (!size && bytes > UNROLLED_BYTES)
        return;
    size = size ? size : 4;
    while (bytes % size)
        size /= 2;
    copy.element = LLVMIntTypeInContext(ir.context, 8 * size);
    copy.alignment = size;
    for (unsigned operand = 0; operand < 2U - is_fill; operand++)
        if (ir_stated_alignment(call, operand) < copy.alignment)
            copy.alignment = ir_stated_alignment(call, operand);

    uint64_t piece = size * 16 < PIECE_BYTES ? size * 16 : PIECE_BYTES, done = 0;
    if (bytes > UNROLLED_BYTES) {
        done = bytes / piece * piece;
        edit_split_before(call);
        struct build_loop loop = build_loop(build_i64(0));
        move_piece(&copy, loop.counter, piece);
        build_end_loop(loop, build_i64((int64_t)piece), build_i64((int64_t)done));
        LLVMBuildBr(ir.builder, LLVMGetInstructionParent(call));
    }
    build_before(call);
    for (; done < bytes; done += piece)
        move_piece(&copy, build_i64((int64_t)done), bytes - done < piece ? bytes - done : piece);
    LLVMInstructionEraseFromParent(call);
}

bool copies_is_hint(LLVMValueRef instruction)
{
    static const char *const hints[] = {"llvm.lifetime.start", "llvm.lifetime.end", "llvm.assume",
                                        "llvm.experimental.noalias.scope.decl", NULL};
    return ir_calls_any_intrinsic(instruction, hints);
}

// The size of a memcpy or memset, or -1 where there is no constant one.
static int64_t fixed_size(LLVMValueRef instruction)
{
    static const char *const copies[] = {"llvm.memcpy", "llvm.memset", NULL};
    int64_t bytes = -1;
    if (ir_calls_any_intrinsic(instruction, copies))
        ir_constant(LLVMGetOperand(instruction, 2), &bytes);
    return bytes;
}

bool copies_is_small(LLVMValueRef instruction)
{
    return fixed_size(instruction) >= 0 && fixed_size(instruction) <= UNROLLED_BYTES;
}

void pass_expand_copies(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, call, instructions) {
            if (copies_is_hint(call))
                LLVMInstructionEraseFromParent(call);
            else if (fixed_size(call) >= 0 && !unset_is_fill(call))
                expand(call, (uint64_t)fixed_size(call));
        }
    }
}

// A merge branches on which of two elements comes first, and no CPU can predict that.
//
// Needs a region whose work-items run one at a time. Leaves no branch where, in a loop, two values
// that the loop loads are compared, and the two sides are short blocks that make the same kinds of
// plain access in the same order. All of their arithmetic runs, so none of it may trap.
//
//     if (a[j] < a[i]) out[k] = a[j++]; else out[k] = a[i++];
//     // becomes
//     less = a[j] < a[i]; out[k] = less ? a[j] : a[i]; j += less; i += !less;
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/passes/groups/item_loops.h"
#include "compiler/passes/groups/passes.h"

enum { MOST_INSTRUCTIONS = 24, MOST_BYTES = 8 };

struct diamond {
    const struct kernel *kernel;
    LLVMValueRef branch, condition;
    LLVMBasicBlockRef sides[2], end;
};

static bool is_fresh_data(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value)
{
    while (LLVMIsACastInst(value) || ir_opcode(value) == LLVMFreeze)
        value = LLVMGetOperand(value, 0);
    value = bounds_skip_stray_read(value);
    return ir_opcode(value) == LLVMLoad && !cfg_is_invariant(cfg, loop, ir_address(value));
}

static bool is_plain_access(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    return (opcode == LLVMLoad || opcode == LLVMStore) && !ir_is_atomic(instruction) &&
           !LLVMGetVolatile(instruction) && !ir_is_aggregate(ir_access_type(instruction)) &&
           ir_size(ir_access_type(instruction)) <= MOST_BYTES;
}

// False if the block is long, or has anything but such accesses, checks and safe arithmetic.
static bool list_accesses(LLVMBasicBlockRef block, struct list *accesses)
{
    unsigned count = 0;
    EACH_INSTRUCTION (instruction, block) {
        bool is_safe = ir_is_arithmetic(instruction) && !LLVMIsACallInst(instruction) &&
                       !ir_is_division(instruction) && ir_opcode(instruction) != LLVMFDiv;
        if (is_plain_access(instruction))
            list_add(accesses, instruction);
        else if (!is_safe && !bounds_is_check(instruction) && !LLVMIsABranchInst(instruction))
            return false;
        count++;
    }
    return count <= MOST_INSTRUCTIONS;
}

static bool sides_match(const struct diamond *diamond)
{
    struct list left = {0}, right = {0};
    if (!list_accesses(diamond->sides[0], &left) || !list_accesses(diamond->sides[1], &right) ||
        left.count != right.count)
        return false;
    for (unsigned i = 0; i < left.count; i++)
        if (ir_opcode(left.items[i]) != ir_opcode(right.items[i]) ||
            ir_access_type(left.items[i]) != ir_access_type(right.items[i]) ||
            LLVMTypeOf(ir_address(left.items[i])) != LLVMTypeOf(ir_address(right.items[i])))
            return false;
    return true;
}

static bool find_diamond(const struct cfg *cfg, const struct cfg_block *block,
                         struct diamond *diamond)
{
    diamond->branch = LLVMGetBasicBlockTerminator(block->block);
    if (!block->loop || block->successors.count != 2 || !LLVMIsABranchInst(diamond->branch))
        return false;
    LLVMValueRef test = diamond->condition = LLVMGetCondition(diamond->branch);
    if (!LLVMIsACmpInst(test) || !is_fresh_data(cfg, block->loop, LLVMGetOperand(test, 0)) ||
        !is_fresh_data(cfg, block->loop, LLVMGetOperand(test, 1)))
        return false;
    // A choice between the compared values may become the CPU's minimum, which would flush them.
    if (ir_opcode(test) == LLVMFCmp && diamond->kernel->facts.flushes_denormals)
        return false;
    const struct cfg_block *ends[2];
    for (unsigned i = 0; i < 2; i++) {
        diamond->sides[i] = LLVMGetSuccessor(diamond->branch, i);
        const struct cfg_block *side = cfg_find(cfg, diamond->sides[i]);
        if (side->predecessors.count != 1 || side->successors.count != 1)
            return false;
        ends[i] = side->successors.items[0];
    }
    diamond->end = ends[0]->block;
    return ends[0] == ends[1] && ends[0]->predecessors.count == 2 && sides_match(diamond);
}

// The mark keeps the code generator from making a branch of it again.
static LLVMValueRef choose(const struct diamond *diamond, LLVMValueRef left, LLVMValueRef right)
{
    if (left == right)
        return left;
    LLVMValueRef chosen = build_select(diamond->condition, left, right);
    LLVMSetMetadata(chosen, ir_metadata_kind("unpredictable"),
                    LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, NULL, 0)));
    return chosen;
}

// Which side is taken matters only once an index is outside, so that branch is hardly ever run.
static void move_check(const struct diamond *diamond, unsigned side, LLVMValueRef call)
{
    LLVMValueRef operands[sizeof(struct bounds_values) / sizeof(LLVMValueRef)] = {NULL};
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    LLVMValueRef function = LLVMGetBasicBlockParent(diamond->end);
    struct bounds_values values =
        bounds_build_values(diamond->kernel, bounds_check_of(diamond->kernel, call), operands,
                            LLVMGetParam(function, PARAMETER_ARGUMENT_BLOCK));
    LLVMValueRef is_outside = build_compare(LLVMIntUGE, values.index, values.limit);
    struct build_choice outside =
        build_if(LLVMBuildFreeze(ir.builder, is_outside, ""), BUILD_HARDLY);
    struct build_choice taken = build_if(
        side ? LLVMBuildNot(ir.builder, diamond->condition, "") : diamond->condition, BUILD_EVEN);
    build_copy(call, operands);
    build_end_if(&taken);
    build_end_if(&outside);
    LLVMInstructionEraseFromParent(call);
}

// Moves up all that precedes the side's next access, which it returns. NULL if there is none.
static LLVMValueRef move_to_access(const struct diamond *diamond, unsigned side)
{
    for (;;) {
        LLVMValueRef first = LLVMGetFirstInstruction(diamond->sides[side]);
        if (LLVMIsABranchInst(first) || is_plain_access(first))
            return LLVMIsABranchInst(first) ? NULL : first;
        if (bounds_is_check(first)) {
            move_check(diamond, side, first);
        } else {
            LLVMInstructionRemoveFromParent(first);
            LLVMInsertIntoBuilder(ir.builder, first);
        }
    }
}

static void join_accesses(const struct diamond *diamond, LLVMValueRef left, LLVMValueRef right)
{
    LLVMValueRef address = choose(diamond, ir_address(left), ir_address(right));
    unsigned alignment = LLVMGetAlignment(left) < LLVMGetAlignment(right) ? LLVMGetAlignment(left)
                                                                          : LLVMGetAlignment(right);
    if (ir_opcode(left) == LLVMStore) {
        build_store(choose(diamond, LLVMGetOperand(left, 0), LLVMGetOperand(right, 0)), address,
                    alignment);
        LLVMInstructionEraseFromParent(left);
        LLVMInstructionEraseFromParent(right);
    } else {
        LLVMValueRef loaded = build_load(LLVMTypeOf(left), address, alignment);
        edit_replace(left, loaded);
        edit_replace(right, loaded);
    }
}

static void zip(const struct diamond *diamond)
{
    LLVMBasicBlockRef start = LLVMGetInstructionParent(diamond->branch);
    LLVMInstructionEraseFromParent(diamond->branch);
    build_at_end(start);
    for (;;) {
        LLVMValueRef left = move_to_access(diamond, 0), right = move_to_access(diamond, 1);
        if (!left)
            break;
        join_accesses(diamond, left, right);
    }
    for (LLVMValueRef phi; LLVMIsAPHINode(phi = LLVMGetFirstInstruction(diamond->end));)
        edit_replace(phi, choose(diamond, ir_incoming(phi, diamond->sides[0]),
                                 ir_incoming(phi, diamond->sides[1])));
    LLVMBuildBr(ir.builder, diamond->end);
    LLVMDeleteBasicBlock(diamond->sides[0]);
    LLVMDeleteBasicBlock(diamond->sides[1]);
}

void pass_zip_branches(struct kernel *kernel)
{
    LIST_EACH (const struct region *, region, kernel->regions) {
        if (!region_is_scalar(region))
            continue;
        const struct cfg *cfg = cfg_build(region->function);
        struct diamond *diamonds = SCRATCH_NEW(struct diamond, cfg->blocks.count);
        unsigned count = 0;
        LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
            diamonds[count].kernel = kernel;
            count += find_diamond(cfg, block, &diamonds[count]);
        }
        for (unsigned i = 0; i < count; i++) {

            zip(&diamonds[i]);
            kernel_note(kernel, WEFT_OPT_ZIP_BRANCHES);
        }
    }
}

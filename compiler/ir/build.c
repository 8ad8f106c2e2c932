#include "compiler/ir/build.h"

#include "compiler/ir/poison.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

void build_at_end(LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(ir.builder, block);
    LLVMSetCurrentDebugLocation2(ir.builder, NULL);
}

void build_locate(LLVMValueRef instruction)
{
    LLVMSetCurrentDebugLocation2(ir.builder, LLVMInstructionGetDebugLoc(instruction));
}

void build_before(LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(ir.builder, instruction);
    build_locate(instruction);
}

void build_before_use(LLVMValueRef user, unsigned operand)
{
    build_before(LLVMIsAPHINode(user)
                     ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, operand))
                     : user);
}

void build_after(LLVMValueRef instruction)
{
    LLVMValueRef next = LLVMGetNextInstruction(instruction);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    LLVMPositionBuilderBefore(ir.builder, next);
    build_locate(instruction);
}

void build_at_entry(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(ir.builder, entry, LLVMGetFirstInstruction(entry));
    LLVMSetCurrentDebugLocation2(ir.builder, NULL);
}

LLVMValueRef build_function(const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(ir.module, name, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    ir_add_attribute(function, IR_FUNCTION, "nounwind", 0);
    // A null access has to fault. It must not make its path unreachable.
    ir_add_attribute(function, IR_FUNCTION, "null_pointer_is_valid", 0);
    return function;
}

LLVMBasicBlockRef build_block(const char *name)
{
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(ir.context, name);
    LLVMInsertExistingBasicBlockAfterInsertBlock(ir.builder, block);
    return block;
}

void build_enter(LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(ir.builder, block);
}

LLVMValueRef build_variable(LLVMTypeRef type)
{
    LLVMBasicBlockRef entry =
        LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir.builder)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir.context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef build_zeroed_variable(LLVMTypeRef type)
{
    LLVMValueRef variable = build_variable(type);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir.context);
    LLVMPositionBuilder(builder, LLVMGetInstructionParent(variable),
                        LLVMGetNextInstruction(variable));
    LLVMBuildStore(builder, LLVMConstNull(type), variable);
    LLVMDisposeBuilder(builder);
    return variable;
}

static LLVMValueRef scalar_integer(LLVMTypeRef type, int64_t value)
{
    unsigned bits = LLVMGetIntTypeWidth(type);
    uint64_t mask = bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
    return LLVMConstInt(type, (uint64_t)value & mask, bits > 64);
}

LLVMValueRef build_steps(LLVMTypeRef element, unsigned count, int64_t start, int64_t step)
{
    LLVMValueRef elements[count];
    for (unsigned i = 0; i < count; i++)
        elements[i] = scalar_integer(element, (int64_t)((uint64_t)start + i * (uint64_t)step));
    return LLVMConstVector(elements, count);
}

LLVMValueRef build_integer(LLVMTypeRef type, int64_t value)
{
    if (ir_is_vector(type))
        return build_steps(LLVMGetElementType(type), LLVMGetVectorSize(type), value, 0);
    return scalar_integer(type, value);
}

LLVMValueRef build_i32(int64_t value)
{
    return scalar_integer(ir.i32, value);
}

LLVMValueRef build_i64(int64_t value)
{
    return scalar_integer(ir.i64, value);
}

LLVMValueRef build_binary(LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    return LLVMBuildBinOp(ir.builder, opcode, left, right, "");
}

LLVMValueRef build_binary_constant(LLVMOpcode opcode, LLVMValueRef left, int64_t right)
{
    return build_binary(opcode, left, build_integer(LLVMTypeOf(left), right));
}

LLVMValueRef build_compare(LLVMIntPredicate predicate, LLVMValueRef left, LLVMValueRef right)
{
    return LLVMBuildICmp(ir.builder, predicate, left, right, "");
}

LLVMValueRef build_compare_constant(LLVMIntPredicate predicate, LLVMValueRef left, int64_t right)
{
    return build_compare(predicate, left, build_integer(LLVMTypeOf(left), right));
}

LLVMValueRef build_select(LLVMValueRef condition, LLVMValueRef chosen, LLVMValueRef otherwise)
{
    return LLVMBuildSelect(ir.builder, condition, chosen, otherwise, "");
}

LLVMValueRef build_both(LLVMValueRef left, LLVMValueRef right)
{
    if (!left || !right)
        return left ? left : right;
    // Unlike `and`, this hides poison in `right` where `left` is false.
    return build_select(left, right, LLVMConstNull(LLVMTypeOf(right)));
}

LLVMValueRef build_cast(LLVMOpcode opcode, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMBuildCast(ir.builder, opcode, value, type, "");
}

LLVMValueRef build_resize(LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    return LLVMBuildIntCast2(ir.builder, value, type, is_signed, "");
}

LLVMValueRef build_advance(LLVMValueRef value, LLVMValueRef amount)
{
    if (ir_is_pointer(ir_element_type(LLVMTypeOf(value))))
        return LLVMBuildGEP2(ir.builder, ir.i8, value, &amount, 1, "");
    return build_binary(LLVMAdd, value, build_resize(amount, LLVMTypeOf(value), true));
}

LLVMValueRef build_advance_constant(LLVMValueRef value, int64_t amount)
{
    if (!amount)
        return value;
    if (ir_is_pointer(ir_element_type(LLVMTypeOf(value))))
        return build_advance(value, build_i64(amount));
    return build_binary_constant(LLVMAdd, value, amount);
}

LLVMValueRef build_load(LLVMTypeRef type, LLVMValueRef address, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(ir.builder, type, address, "");
    LLVMSetAlignment(load, alignment);
    return load;
}

LLVMValueRef build_store(LLVMValueRef value, LLVMValueRef address, unsigned alignment)
{
    LLVMValueRef store = LLVMBuildStore(ir.builder, value, address);
    LLVMSetAlignment(store, alignment);
    return store;
}

void build_prefetch(LLVMValueRef address)
{
    enum { TO_READ = 0, INTO_EVERY_CACHE = 3, DATA = 1 };
    LLVMTypeRef type = LLVMTypeOf(address);
    build_intrinsic("llvm.prefetch", &type, 1,
                    (LLVMValueRef[]){address, build_i32(TO_READ), build_i32(INTO_EVERY_CACHE),
                                     build_i32(DATA)});
}

LLVMValueRef build_read(LLVMValueRef variable)
{
    return LLVMBuildLoad2(ir.builder, LLVMGetAllocatedType(variable), variable, "");
}

void build_write(LLVMValueRef variable, LLVMValueRef value)
{
    LLVMBuildStore(ir.builder, value, variable);
}

LLVMValueRef build_splat(LLVMValueRef value, unsigned count)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), count));
    LLVMValueRef first = LLVMBuildInsertElement(ir.builder, empty, value, build_i64(0), "");
    return LLVMBuildShuffleVector(ir.builder, first, empty,
                                  LLVMConstNull(LLVMVectorType(ir.i32, count)), "");
}

LLVMValueRef build_shuffle(LLVMValueRef left, LLVMValueRef right, const int *indices,
                           unsigned count)
{
    LLVMValueRef mask[count];
    for (unsigned i = 0; i < count; i++)
        mask[i] = indices[i] < 0 ? LLVMGetPoison(ir.i32) : build_i32(indices[i]);
    return LLVMBuildShuffleVector(ir.builder, left, right ? right : LLVMGetPoison(LLVMTypeOf(left)),
                                  LLVMConstVector(mask, count), "");
}

LLVMValueRef build_slice(LLVMValueRef vector, unsigned count, int start, int step)
{
    return LLVMBuildShuffleVector(ir.builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  build_steps(ir.i32, count, start, step), "");
}

static LLVMValueRef pad(LLVMValueRef vector, unsigned length)
{
    unsigned present = LLVMGetVectorSize(LLVMTypeOf(vector));
    int indices[length];
    for (unsigned i = 0; i < length; i++)
        indices[i] = i < present ? (int)i : -1;
    return present == length ? vector : build_shuffle(vector, NULL, indices, length);
}

LLVMValueRef build_concatenation(const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned each = LLVMGetVectorSize(LLVMTypeOf(vectors[0]));
    unsigned half = 1U << (31 - __builtin_clz(count - 1));
    LLVMValueRef left = build_concatenation(vectors, half);
    LLVMValueRef right = pad(build_concatenation(vectors + half, count - half), half * each);
    return LLVMBuildShuffleVector(ir.builder, left, right, build_steps(ir.i32, count * each, 0, 1),
                                  "");
}

LLVMValueRef build_component(LLVMValueRef value, unsigned component)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (ir_is_vector(type))
        return LLVMBuildExtractElement(ir.builder, value, build_i64(component), "");
    if (!ir_is_aggregate(type))
        return value;
    unsigned member = 0;
    while (ir_member_start(type, member + 1) <= component)
        member++;
    return build_component(LLVMBuildExtractValue(ir.builder, value, member, ""),
                           component - ir_member_start(type, member));
}

LLVMValueRef build_from_components(LLVMTypeRef type, const LLVMValueRef *components)
{
    if (!ir_is_vector(type) && !ir_is_aggregate(type))
        return components[0];
    LLVMValueRef value = LLVMGetPoison(type);
    for (unsigned i = 0; i < ir_member_count(type); i++) {
        LLVMValueRef member =
            build_from_components(ir_member_type(type, i), components + ir_member_start(type, i));
        value = ir_is_vector(type)
                    ? LLVMBuildInsertElement(ir.builder, value, member, build_i64(i), "")
                    : LLVMBuildInsertValue(ir.builder, value, member, i, "");
    }
    return value;
}

LLVMValueRef build_call(LLVMValueRef function, LLVMValueRef *arguments)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(function);
    return LLVMBuildCall2(ir.builder, type, function, arguments, LLVMCountParamTypes(type), "");
}

LLVMValueRef build_intrinsic(const char *name, LLVMTypeRef *types, unsigned type_count,
                             LLVMValueRef *arguments)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return build_call(LLVMGetIntrinsicDeclaration(ir.module, id, types, type_count), arguments);
}

LLVMValueRef build_operation(const char *name, LLVMValueRef left, LLVMValueRef right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    return build_intrinsic(name, &type, 1, (LLVMValueRef[]){left, right});
}

LLVMValueRef build_update(LLVMAtomicRMWBinOp operation, LLVMValueRef old, LLVMValueRef operand)
{
    static const struct {
        unsigned opcode;
        const char *intrinsic;
    } updates[] = {
        [LLVMAtomicRMWBinOpAdd] = {.opcode = LLVMAdd},
        [LLVMAtomicRMWBinOpSub] = {.opcode = LLVMSub},
        [LLVMAtomicRMWBinOpAnd] = {.opcode = LLVMAnd},
        [LLVMAtomicRMWBinOpOr] = {.opcode = LLVMOr},
        [LLVMAtomicRMWBinOpXor] = {.opcode = LLVMXor},
        [LLVMAtomicRMWBinOpMax] = {.intrinsic = "llvm.smax"},
        [LLVMAtomicRMWBinOpMin] = {.intrinsic = "llvm.smin"},
        [LLVMAtomicRMWBinOpUMax] = {.intrinsic = "llvm.umax"},
        [LLVMAtomicRMWBinOpUMin] = {.intrinsic = "llvm.umin"},
        [LLVMAtomicRMWBinOpFAdd] = {.opcode = LLVMFAdd},
        [LLVMAtomicRMWBinOpFSub] = {.opcode = LLVMFSub},
        [LLVMAtomicRMWBinOpFMax] = {.intrinsic = "llvm.maxnum"},
        [LLVMAtomicRMWBinOpFMin] = {.intrinsic = "llvm.minnum"},
    };
    if (operation == LLVMAtomicRMWBinOpXchg)
        return operand;
    if (operation >= sizeof updates / sizeof *updates)
        return NULL;
    if (updates[operation].intrinsic)
        return build_operation(updates[operation].intrinsic, old, operand);
    return updates[operation].opcode ? build_binary(updates[operation].opcode, old, operand) : NULL;
}

LLVMValueRef build_copy(LLVMValueRef instruction, const LLVMValueRef *operands)
{
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        LLVMSetOperand(copy, i, operands[i]);
    LLVMInsertIntoBuilder(ir.builder, copy);
    return copy;
}

void build_drop_poison_flags(LLVMValueRef instruction)
{
    static const char *const with_flag_operand[] = {"llvm.abs", "llvm.ctlz", "llvm.cttz", NULL};
    poison_drop_flags(instruction);
    if (ir_calls_any_intrinsic(instruction, with_flag_operand))
        LLVMSetOperand(instruction, 1, LLVMConstNull(ir.i1));
    if (LLVMIsALoadInst(instruction))
        LLVMSetMetadata(instruction, ir_metadata_kind("noundef"), NULL);
    for (unsigned i = 0; LLVMIsACallInst(instruction) && i <= LLVMGetNumArgOperands(instruction);
         i++)
        ir_remove_value_attributes(instruction, i);
}

LLVMValueRef build_speculative_copy(LLVMValueRef instruction, const LLVMValueRef *operands)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMValueRef copy;
    // LLVM removes the mask of a shift count that a branch has bounded.
    if ((opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr) &&
        !LLVMIsAConstant(operands[1])) {
        unsigned bits = ir_bits(ir_element_type(LLVMTypeOf(instruction)));
        copy = build_copy(
            instruction,
            (LLVMValueRef[]){operands[0], build_binary_constant(LLVMURem, operands[1], bits)});
    } else {
        copy = build_copy(instruction, operands);
    }
    build_drop_poison_flags(copy);
    return copy;
}

static LLVMMetadataRef metadata_text(const char *text)
{
    return LLVMMDStringInContext2(ir.context, text, strlen(text));
}

void build_set_odds(LLVMValueRef branch, enum build_odds odds)
{
    if (odds == BUILD_EVEN)
        return;
    LLVMMetadataRef weights[] = {
        metadata_text("branch_weights"),
        LLVMValueAsMetadata(build_i32(odds == BUILD_LIKELY ? 50 : 1)),
        LLVMValueAsMetadata(build_i32(odds == BUILD_LIKELY   ? 1
                                      : odds == BUILD_HARDLY ? 5000
                                                             : 50)),
    };
    LLVMSetMetadata(branch, ir_metadata_kind("prof"),
                    LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, weights, 3)));
}

void build_branch(LLVMValueRef condition, LLVMBasicBlockRef taken, LLVMBasicBlockRef otherwise,
                  enum build_odds odds)
{
    build_set_odds(LLVMBuildCondBr(ir.builder, condition, taken, otherwise), odds);
}

struct build_choice build_if(LLVMValueRef condition, enum build_odds odds)
{
    struct build_choice choice;
    choice.end = build_block("end");
    choice.otherwise = build_block("else");
    LLVMBasicBlockRef taken = build_block("then");
    build_branch(condition, taken, choice.otherwise, odds);
    build_enter(taken);
    return choice;
}

void build_else(struct build_choice *choice)
{
    LLVMBuildBr(ir.builder, choice->end);
    build_enter(choice->otherwise);
    choice->otherwise = NULL;
}

void build_end_if(struct build_choice *choice)
{
    if (choice->otherwise)
        build_else(choice);
    LLVMBuildBr(ir.builder, choice->end);
    build_enter(choice->end);
}

struct build_loop build_loop(LLVMValueRef start)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(ir.builder), top = build_block("loop");
    LLVMBuildBr(ir.builder, top);
    build_enter(top);
    struct build_loop loop = {LLVMBuildPhi(ir.builder, LLVMTypeOf(start), "")};
    LLVMAddIncoming(loop.counter, &start, &before, 1);
    return loop;
}

LLVMValueRef build_end_loop(struct build_loop loop, LLVMValueRef step, LLVMValueRef end)
{
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(ir.builder), after = build_block("done");
    LLVMValueRef next = LLVMBuildNUWAdd(ir.builder, loop.counter, step, "");
    LLVMSetNSW(next, true);
    LLVMAddIncoming(loop.counter, &next, &latch, 1);
    LLVMValueRef repeat = LLVMBuildCondBr(ir.builder, build_compare(LLVMIntULT, next, end),
                                          LLVMGetInstructionParent(loop.counter), after);
    build_enter(after);
    return repeat;
}

void build_forbid_unrolling(LLVMValueRef repeat_branch)
{
    LLVMMetadataRef disable = metadata_text("llvm.loop.unroll.disable");
    LLVMMetadataRef self = LLVMTemporaryMDNode(ir.context, NULL, 0);
    LLVMMetadataRef fields[] = {self, LLVMMDNodeInContext2(ir.context, &disable, 1)};
    LLVMValueRef loop =
        LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, fields, 2));
    LLVMSetMetadata(repeat_branch, ir_metadata_kind("llvm.loop"), loop);
    LLVMMetadataReplaceAllUsesWith(self, LLVMValueAsMetadata(loop));
}

LLVMValueRef build_table(const char *name, const void *bytes, size_t size)
{
    LLVMValueRef contents = LLVMConstStringInContext2(ir.context, bytes, size, true);
    LLVMValueRef global = LLVMAddGlobal(ir.module, LLVMTypeOf(contents), name);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, sizeof(uint64_t));
    return global;
}

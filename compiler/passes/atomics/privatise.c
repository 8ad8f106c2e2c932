// A buffer that a kernel only ever adds to, without looking, is a histogram or a set of totals. Its
// updates gather in a small table for each thread, and reach memory when another address needs
// their entry or the box of groups ends. Cores then stop fighting over its cache lines.
//
// A buffer qualifies if no other argument overlaps it, the kernel orders no memory, and all its
// uses are relaxed, associative updates whose results are unused, with different kinds on different
// fields. pass_mark_private_atomics needs a simplified kernel, and tags those atomics.
// pass_privatise_atomics needs the group function, and sends them through their tables.
//
//     atomic_inc(&bins[key]);
//     // becomes, unless the entry is another address's,
//     table[key % 1024] += 1;
#include "compiler/analysis/access_kinds.h"
#include "compiler/analysis/alias.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/pointers.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/atomics/passes.h"

enum { ENTRIES = 1024, MAX_TABLES = 4, MAX_MIXED_UPDATES = 64 };

struct private_table {
    LLVMAtomicRMWBinOp operation;
    LLVMTypeRef type;
    LLVMValueRef addresses, values; // by entry
    LLVMValueRef taken, count;      // the entries in use
};

// All the uses of a buffer, if they are blind updates.
static struct list find_updates(LLVMValueRef buffer)
{
    struct pointer_uses uses = pointers_uses(buffer);
    bool are_blind = !uses.others.count && !uses.is_mixed;
    LIST_EACH (LLVMValueRef, access, uses.accesses)
        are_blind &= access_is_associative(access) && !LLVMGetFirstUse(access) &&
                     LLVMGetOrdering(access) == LLVMAtomicOrderingMonotonic;
    return are_blind ? uses.accesses : (struct list){0};
}

static bool is_same_kind(LLVMValueRef left, LLVMValueRef right)
{
    return LLVMGetAtomicRMWBinOp(left) == LLVMGetAtomicRMWBinOp(right) &&
           LLVMTypeOf(left) == LLVMTypeOf(right);
}

// The first update of each kind. Empty if two kinds may meet, since their order then matters.
static struct list find_kinds(const struct list *updates)
{
    struct list kinds = {0};
    LIST_EACH (LLVMValueRef, update, *updates) {
        bool is_new = true;
        LIST_EACH (LLVMValueRef, kind, kinds)
            is_new &= !is_same_kind(kind, update);
        if (is_new)
            list_add(&kinds, update);
    }
    if (kinds.count < 2)
        return kinds;
    if (updates->count > MAX_MIXED_UPDATES)
        return (struct list){0};
    LIST_EACH (LLVMValueRef, left, *updates)
        LIST_EACH (LLVMValueRef, right, *updates)
            if (!is_same_kind(left, right) && !alias_are_other_fields(left, right))
                return (struct list){0};
    return kinds;
}

static void mark_buffer(struct kernel *kernel, LLVMValueRef buffer)
{
    struct list updates = find_updates(buffer), kinds = find_kinds(&updates);
    for (unsigned i = 0; i < kinds.count && kernel->private_tables < MAX_TABLES; i++) {
        LLVMMetadataRef fields[] = {
            LLVMValueAsMetadata(build_i32(kernel->private_tables++)),
            LLVMValueAsMetadata(build_i32(LLVMGetAtomicRMWBinOp(kinds.items[i])))};
        LLVMValueRef tag =
            LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, fields, 2));
        LIST_EACH (LLVMValueRef, update, updates)
            if (is_same_kind(kinds.items[i], update))
                LLVMSetMetadata(update, ir_metadata_kind(KERNEL_PRIVATISED_TAG), tag);
    }
}

void pass_mark_private_atomics(struct kernel *kernel)
{
    if (kernel->facts.has_ordered_memory || kernel->variant->width == 1 ||
        !kernel_may(kernel, WEFT_OPT_PRIVATISE_ATOMICS))
        return;
    for (unsigned i = 0; i < kernel->facts.argument_count; i++)
        if (kernel->arguments[i].kind == WEFT_ARGUMENT_GLOBAL && kernel->arguments[i].is_own_object)
            mark_buffer(kernel, LLVMGetParam(kernel->function, PARAMETER_FIRST_ARGUMENT + i));
}

static struct private_table *make_table(LLVMValueRef function, LLVMValueRef update)
{
    struct private_table *table = SCRATCH_NEW(struct private_table, 1);
    table->operation = LLVMGetAtomicRMWBinOp(update);
    table->type = LLVMTypeOf(update);
    build_at_entry(function);
    table->addresses = build_variable(LLVMArrayType2(ir.pointer, ENTRIES));
    table->values = build_variable(LLVMArrayType2(table->type, ENTRIES));
    table->taken = build_variable(LLVMArrayType2(ir.i32, ENTRIES));
    table->count = build_zeroed_variable(ir.i32);
    LLVMBuildMemSet(ir.builder, table->addresses, LLVMConstAllOnes(ir.i8),
                    build_i64(ENTRIES * (int64_t)sizeof(void *)), sizeof(void *));
    return table;
}

static LLVMValueRef element(LLVMValueRef array, LLVMValueRef index)
{
    return LLVMBuildGEP2(ir.builder, LLVMGetElementType(LLVMGetAllocatedType(array)), array, &index,
                         1, "");
}

static LLVMValueRef read_element(LLVMValueRef array, LLVMValueRef index)
{
    return LLVMBuildLoad2(ir.builder, LLVMGetElementType(LLVMGetAllocatedType(array)),
                          element(array, index), "");
}

static void write_back(const struct private_table *table, LLVMValueRef entry)
{
    LLVMBuildAtomicRMW(ir.builder, table->operation, read_element(table->addresses, entry),
                       read_element(table->values, entry), LLVMAtomicOrderingMonotonic, false);
}

static void privatise(const struct private_table *table, LLVMValueRef update)
{
    edit_split_before(update);
    LLVMValueRef address = LLVMBuildPointerCast(ir.builder, ir_address(update), ir.pointer, "");
    LLVMValueRef operand = LLVMGetOperand(update, 1);
    LLVMValueRef entry = build_binary_constant(LLVMUDiv, build_cast(LLVMPtrToInt, address, ir.i64),
                                               (int64_t)ir_size(table->type));
    entry = build_binary_constant(LLVMAnd, entry, ENTRIES - 1);
    LLVMValueRef holder = read_element(table->addresses, entry);

    struct build_choice hit = build_if(build_compare(LLVMIntEQ, holder, address), BUILD_LIKELY);
    LLVMValueRef total = build_update(access_combining(table->operation),
                                      read_element(table->values, entry), operand);
    LLVMBuildStore(ir.builder, total, element(table->values, entry));
    build_else(&hit);
    struct build_choice vacant =
        build_if(build_compare_constant(LLVMIntEQ, build_cast(LLVMPtrToInt, holder, ir.i64), -1),
                 BUILD_EVEN);
    LLVMValueRef count = build_read(table->count);
    LLVMBuildStore(ir.builder, build_resize(entry, ir.i32, false), element(table->taken, count));
    build_write(table->count, build_advance_constant(count, 1));
    build_else(&vacant);
    write_back(table, entry);
    build_end_if(&vacant);
    LLVMBuildStore(ir.builder, address, element(table->addresses, entry));
    LLVMBuildStore(ir.builder, operand, element(table->values, entry));
    build_end_if(&hit);

    LLVMBuildBr(ir.builder, LLVMGetInstructionParent(update));
    edit_replace(update, LLVMGetPoison(table->type));
}

static void flush_before(const struct private_table *table, LLVMValueRef exit)
{
    edit_split_before(exit);
    LLVMValueRef count = build_read(table->count);
    struct build_choice any = build_if(build_compare_constant(LLVMIntNE, count, 0), BUILD_EVEN);
    struct build_loop loop = build_loop(build_i32(0));
    write_back(table, read_element(table->taken, loop.counter));
    build_end_loop(loop, build_i32(1), count);
    build_end_if(&any);
    LLVMBuildBr(ir.builder, LLVMGetInstructionParent(exit));
}

// Once it knows an operand, LLVM may spell `add 0` as `or 0`, or `and 0` as an exchange. That does
// not belong in the table, and gives the same result before its write-back as after it.
static bool is_respelt(LLVMValueRef update, LLVMValueRef tag)
{
    LLVMValueRef fields[2];
    LLVMGetMDNodeOperands(tag, fields);
    return LLVMConstIntGetZExtValue(fields[1]) != LLVMGetAtomicRMWBinOp(update);
}

void pass_privatise_atomics(struct kernel *kernel)
{
    if (!kernel->private_tables)
        return;
    run_llvm(kernel, NULL, "always-inline");
    struct list instructions = ir_instructions(kernel->function), tables = {0};
    struct map by_tag = {0};
    LIST_EACH (LLVMValueRef, update, instructions) {
        LLVMValueRef tag = LLVMGetMetadata(update, ir_metadata_kind(KERNEL_PRIVATISED_TAG));
        if (!tag || is_respelt(update, tag))
            continue;
        if (!map_get(&by_tag, tag)) {
            map_put(&by_tag, tag, make_table(kernel->function, update));
            list_add(&tables, map_get(&by_tag, tag));
        }
        privatise(map_get(&by_tag, tag), update);
        kernel_note(kernel, WEFT_OPT_PRIVATISE_ATOMICS);
    }
    EACH_BLOCK (block, kernel->function)
        if (ir_opcode(LLVMGetBasicBlockTerminator(block)) == LLVMRet)
            LIST_EACH (const struct private_table *, table, tables)
                flush_before(table, LLVMGetBasicBlockTerminator(block));
}

#include "compiler/passes/checks/footprint_values.h"

#include "compiler/analysis/affine.h"
#include "compiler/builtins/primitives.h"
#include "compiler/passes/checks/objects.h"

#include <stddef.h>
#include <string.h>

enum {
    MAX_DEPTH = 48,
    MAX_ARMS = 8,
    MAX_NESTING = 2,
    MAX_PATH = 8,
    FIRST_CAPACITY = 64,
    MAX_TABLE_BYTES = 4096
};

// A value, or one component of a vector, and how far the search has gone.
struct subject {
    LLVMValueRef value;
    unsigned component, depth;
};

static uint16_t describe(struct describer *describer, struct subject subject);

uint16_t describe_step(struct describer *describer, struct weft_step step)
{
    struct weft_footprint_program *program = describer->program;
    uint64_t count = program ? program->count : 0;

    describer->is_full |= count >= WEFT_MAX_STEPS - DESCRIBER_SPARE_STEPS;
    if (describer->is_full && !describer->is_finishing)
        return 0;
    if (count == describer->capacity) {
        describer->capacity = count ? 2 * count : FIRST_CAPACITY;
        describer->program =
            scratch_allocate(1, sizeof *program + describer->capacity * sizeof step);
        if (program)
            memcpy(describer->program, program, sizeof *program + count * sizeof step);
    }
    describer->program->steps[describer->program->count++] = step;
    return (uint16_t)count;
}

uint16_t describe_binary(struct describer *describer, enum weft_step_kind kind, uint16_t left,
                         uint16_t right, unsigned bits)
{
    return describe_step(describer, (struct weft_step){kind, bits, left, right, 0, 0});
}

uint16_t describe_constant(struct describer *describer, int64_t number)
{
    return describe_step(describer, (struct weft_step){WEFT_STEP_CONSTANT, .number = number});
}

static unsigned bits_of(LLVMValueRef value)
{
    return ir_bits(ir_element_type(LLVMTypeOf(value)));
}

static uint16_t describe_any(struct describer *describer, LLVMValueRef value)
{
    return describe_binary(describer, WEFT_STEP_ANY, 0, 0,
                           bits_of(value) < 64 ? bits_of(value) : 64);
}

static struct subject operand(struct subject subject, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(subject.value, index);
    return (struct subject){value, ir_is_vector(LLVMTypeOf(value)) ? subject.component : 0,
                            subject.depth + 1};
}

static uint16_t describe_true(struct describer *describer, struct subject subject, bool is_signed)
{
    return describe_binary(describer, is_signed ? WEFT_STEP_AS_SIGNED : WEFT_STEP_AS_UNSIGNED,
                           describe(describer, subject), 0, bits_of(subject.value));
}

struct describer_scope describe_scope(struct describer *describer)
{
    return (struct describer_scope){describe_binary(describer, WEFT_STEP_MARK, 0, 0, 0),
                                    describer->described.count};
}

void describe_end_scope(struct describer *describer, struct describer_scope scope,
                        struct weft_step end)
{
    describe_step(describer, end);
    while (describer->described.count > scope.described)
        *(unsigned *)describer->described.items[--describer->described.count] = 0;
}

void describe_end_span(struct describer *describer, uint16_t step)
{
    if (step) // or else there was no room for it
        describer->program->steps[step].right = (uint16_t)describer->program->count;
}

// ---- Guards. Each of these lists what must hold, and returns whether that is also enough.

static bool add_path(struct describer *describer, const struct cfg_block *top,
                     const struct cfg_block *from, const struct cfg_block *to,
                     struct list *assumptions, unsigned depth);

// What `a && b` leaves when `b` cannot be computed early: a phi that only one edge can give
// `holds`.
static int only_source(LLVMValueRef phi, bool holds)
{
    int found = -1;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        if (LLVMGetIncomingValue(phi, i) == LLVMConstInt(ir.i1, !holds, false))
            continue;
        if (found >= 0)
            return -1;
        found = (int)i;
    }
    return found;
}

static bool add_comparison(struct describer *describer, LLVMValueRef comparison, bool holds,
                           struct list *assumptions, unsigned depth)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(comparison, 0));
    if (!ir_is_integer(type) || ir_bits(type) > 64 || !map_get(&describer->relevant, comparison))
        return false;
    struct ir_order order = ir_order_of(comparison, 0, holds);
    unsigned lower = order.relation == IR_ABOVE || order.relation == IR_AT_LEAST;
    enum weft_relation relation = order.is_signed ? WEFT_SIGNED_AT_MOST : WEFT_UNSIGNED_AT_MOST;
    if (order.relation == IR_BELOW || order.relation == IR_ABOVE)
        relation = order.is_signed ? WEFT_SIGNED_BELOW : WEFT_UNSIGNED_BELOW;
    else if (order.relation == IR_EQUAL || order.relation == IR_UNEQUAL)
        relation = order.relation == IR_EQUAL ? WEFT_EQUAL : WEFT_UNEQUAL;
    struct subject subject = {comparison, 0, depth};
    struct weft_step *step = SCRATCH_NEW(struct weft_step, 1);
    *step = (struct weft_step){WEFT_STEP_ASSUME, ir_bits(type), .detail = relation};
    step->left = describe(describer, operand(subject, lower));
    step->right = describe(describer, operand(subject, !lower));
    list_add(assumptions, step);
    return true;
}

static bool add_condition(struct describer *describer, LLVMValueRef condition, bool holds,
                          struct list *assumptions, unsigned depth)
{
    LLVMValueRef terms[2];
    LLVMOpcode opcode = depth < MAX_DEPTH && assumptions->count < MAX_ARMS * MAX_PATH &&
                                LLVMTypeOf(condition) == ir.i1
                            ? ir_opcode(condition)
                            : 0;
    if (opcode == LLVMICmp)
        return add_comparison(describer, condition, holds, assumptions, depth);
    if (opcode == LLVMXor && LLVMGetOperand(condition, 1) == LLVMConstAllOnes(ir.i1))
        return add_condition(describer, LLVMGetOperand(condition, 0), !holds, assumptions,
                             depth + 1);
    if (opcode == LLVMPHI) {
        const struct cfg_block *block = cfg_block_of(describer->cfg, condition);
        int source = cfg_is_header(block) ? -1 : only_source(condition, holds);
        if (source < 0)
            return false;
        bool is_enough = add_path(describer, block->dominator,
                                  cfg_find(describer->cfg, LLVMGetIncomingBlock(condition, source)),
                                  block, assumptions, depth + MAX_PATH);
        return add_condition(describer, LLVMGetIncomingValue(condition, source), holds, assumptions,
                             depth + MAX_PATH) &&
               is_enough;
    }
    if (!opcode || !ir_logical_terms(condition, holds, terms))
        return condition == LLVMConstInt(ir.i1, holds, false);
    bool is_enough = add_condition(describer, terms[0], holds, assumptions, depth + 3);
    return add_condition(describer, terms[1], holds, assumptions, depth + 3) && is_enough;
}

static bool add_edge(struct describer *describer, const struct cfg_block *from,
                     const struct cfg_block *to, struct list *assumptions, unsigned depth)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(from->block);
    if (ir_opcode(branch) != LLVMBr || !LLVMIsConditional(branch) ||
        LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1))
        return ir_opcode(branch) == LLVMBr;
    return add_condition(describer, LLVMGetCondition(branch),
                         LLVMGetSuccessor(branch, 0) == to->block, assumptions, depth);
}

// What holds on every way from `top` that ends with the edge from `from` to `to`.
static bool add_path(struct describer *describer, const struct cfg_block *top,
                     const struct cfg_block *from, const struct cfg_block *to,
                     struct list *assumptions, unsigned depth)
{
    const struct cfg_block *path[MAX_PATH], *block = from;
    unsigned count = 0;
    bool is_enough = true;
    for (; block != top && count < MAX_PATH; block = block->dominator) {
        if (block->predecessors.count == 1)
            path[count++] = block;
        else
            is_enough = false;
    }
    while (count--)
        is_enough &= add_edge(describer, path[count]->dominator, path[count], assumptions, depth);
    return add_edge(describer, from, to, assumptions, depth) && is_enough && block == top;
}

bool describe_edge(struct describer *describer, const struct cfg_block *from,
                   const struct cfg_block *to, struct list *assumptions)
{
    return add_edge(describer, from, to, assumptions, 0);
}

void describe_doubt(struct describer *describer)
{
    uint16_t unknown = describe_binary(describer, WEFT_STEP_ANY, 0, 0, 32);
    describe_step(describer,
                  (struct weft_step){WEFT_STEP_ASSUME, 32, unknown, .detail = WEFT_UNEQUAL});
}

void describe_assumptions(struct describer *describer, const struct list *assumptions)
{
    LIST_EACH (const struct weft_step *, step, *assumptions)
        describe_step(describer, *step);
}

// ---- Choices

// The values are described outside the arm's assumptions, so that each is described only once.
static int add_arm(struct describer *describer, int previous, struct subject value,
                   const struct list *assumptions)
{
    uint16_t described = describe(describer, value);
    struct describer_scope scope = describe_scope(describer);
    describe_assumptions(describer, assumptions);
    uint16_t arm =
        describe_binary(describer, WEFT_STEP_ARM,
                        previous < 0 ? (int)describer->program->count : previous, described, 0);
    describe_end_scope(describer, scope, (struct weft_step){WEFT_STEP_FORGET, .left = scope.mark});
    return arm;
}

static bool is_choice(const struct describer *describer, LLVMValueRef value)
{
    return LLVMIsASelectInst(value) ||
           (LLVMIsAPHINode(value) && LLVMCountIncoming(value) <= MAX_ARMS &&
            !cfg_is_header(cfg_block_of(describer->cfg, value)));
}

// The arms of a choice within a choice, as in `i < 0 ? n - 1 : i == n ? 0 : i`, need both tests.
static int add_arms(struct describer *describer, int arm, struct subject choice,
                    const struct list *outer, unsigned nesting)
{
    bool is_select = LLVMIsASelectInst(choice.value);
    for (unsigned i = is_select; i < ir_operand_count(choice.value); i++) {
        struct list assumptions = {0};
        LIST_EACH (struct weft_step *, step, *outer)
            list_add(&assumptions, step);
        const struct cfg_block *block = cfg_block_of(describer->cfg, choice.value);
        if (is_select)
            add_condition(describer, LLVMGetOperand(choice.value, 0), i == 1, &assumptions,
                          choice.depth + 1);
        else
            add_path(describer, block->dominator,
                     cfg_find(describer->cfg, LLVMGetIncomingBlock(choice.value, i)), block,
                     &assumptions, choice.depth + 1);
        struct subject value = operand(choice, i);
        arm = nesting && is_choice(describer, value.value) && ir_users(value.value).count == 1
                  ? add_arms(describer, arm, value, &assumptions, nesting - 1)
                  : add_arm(describer, arm, value, &assumptions);
    }
    return arm;
}

static uint16_t describe_choice(struct describer *describer, struct subject choice)
{
    if (!is_choice(describer, choice.value))
        return describe_any(describer, choice.value);
    return describe_binary(describer, WEFT_STEP_CHOICE,
                           add_arms(describer, -1, choice, &(struct list){0}, MAX_NESTING), 0,
                           bits_of(choice.value));
}

// ---- Inputs

// Where in the argument block a parameter or a load has its value, or -1.
static int64_t argument_offset(const struct kernel *kernel, LLVMValueRef value)
{
    if (LLVMIsAArgument(value)) {
        unsigned index = kernel_parameter_index(value) - PARAMETER_FIRST_ARGUMENT;
        bool is_value = index < kernel->facts.argument_count &&
                        kernel->arguments[index].kind == WEFT_ARGUMENT_VALUE;
        return is_value ? (int64_t)kernel->arguments[index].offset : -1;
    }
    struct affine address;
    if (!LLVMIsALoadInst(value) ||
        !affine_of(ir_address(value), &(struct affine_rules){0}, &address) || address.count != 1 ||
        address.terms[0].value != LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK))
        return -1;
    uint64_t size = kernel->facts.argument_block_size,
             bytes = LLVMStoreSizeOfType(ir.layout, LLVMTypeOf(value));
    return bytes <= size && (uint64_t)address.constant <= size - bytes ? address.constant : -1;
}

bool describe_is_input(const struct kernel *kernel, LLVMValueRef value)
{
    return ir_calls(value, PRIMITIVE_ITEM) || argument_offset(kernel, value) >= 0;
}

static uint16_t describe_id(struct describer *describer, enum weft_step_kind kind,
                            unsigned dimension)
{
    return describe_step(describer, (struct weft_step){kind, 64, .detail = dimension});
}

static uint16_t describe_word(struct describer *describer, size_t offset, unsigned dimension)
{
    return describe_step(
        describer, (struct weft_step){WEFT_STEP_LAUNCH_WORD, 64,
                                      .number = (int64_t)(offset + dimension * sizeof(uint64_t))});
}

static uint16_t describe_linear_id(struct describer *describer)
{
    uint16_t id = describe_id(describer, WEFT_STEP_LOCAL_ID, 2);
    for (unsigned d = 2; d-- > 0;) {
        id = describe_binary(describer, WEFT_STEP_MULTIPLY, id,
                             describe_id(describer, WEFT_STEP_LOCAL_SIZE, d), 64);
        id = describe_binary(describer, WEFT_STEP_ADD, id,
                             describe_id(describer, WEFT_STEP_LOCAL_ID, d), 64);
    }
    return id;
}

static uint16_t describe_query(struct describer *describer, LLVMValueRef call)
{
    unsigned query = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    unsigned d = query < ITEM_WORK_DIM ? query % 3 : 0;
    switch (query - d) {
    case ITEM_LOCAL_ID:
        return describe_id(describer, WEFT_STEP_LOCAL_ID, d);
    case ITEM_GLOBAL_ID:
        return describe_id(describer, WEFT_STEP_GLOBAL_ID, d);
    case ITEM_GROUP_ID:
        return describe_id(describer, WEFT_STEP_GROUP_ID, d);
    case ITEM_LOCAL_SIZE:
        return describe_id(describer, WEFT_STEP_LOCAL_SIZE, d);
    case ITEM_ENQUEUED_LOCAL_SIZE:
        return describe_word(describer, offsetof(struct weft_launch, local_size), d);
    case ITEM_GLOBAL_SIZE:
        return describe_word(describer, offsetof(struct weft_launch, global_size), d);
    case ITEM_GLOBAL_OFFSET:
        return describe_word(describer, offsetof(struct weft_launch, global_offset), d);
    case ITEM_GROUP_COUNT:
        return describe_word(describer, offsetof(struct weft_launch, group_count), d);
    case ITEM_WORK_DIM:
        return describe_word(describer, offsetof(struct weft_launch, work_dim), 0);
    case ITEM_LOCAL_LINEAR_ID:
        return describe_linear_id(describer);
    case ITEM_SUB_GROUP_SIZE:
        return describe_constant(describer, describer->kernel->facts.sub_group_size);
    default:
        return describe_any(describer, call);
    }
}

// ---- Operations

enum reading { AS_IS, AS_SIGNED, AS_UNSIGNED };

static const struct operation {
    const char *intrinsic;
    LLVMOpcode opcode;
    enum weft_step_kind kind;
    enum reading operands;
} operations[] = {
    {NULL, LLVMAdd, WEFT_STEP_ADD, AS_IS},
    {NULL, LLVMSub, WEFT_STEP_SUBTRACT, AS_IS},
    {NULL, LLVMMul, WEFT_STEP_MULTIPLY, AS_IS},
    {NULL, LLVMShl, WEFT_STEP_SHIFT_LEFT, AS_IS},
    {NULL, LLVMAnd, WEFT_STEP_AND, AS_IS},
    {NULL, LLVMOr, WEFT_STEP_XOR, AS_IS},
    {NULL, LLVMXor, WEFT_STEP_XOR, AS_IS},
    {NULL, LLVMLShr, WEFT_STEP_SHIFT_RIGHT, AS_UNSIGNED},
    {NULL, LLVMAShr, WEFT_STEP_SHIFT_RIGHT, AS_SIGNED},
    {NULL, LLVMUDiv, WEFT_STEP_QUOTIENT, AS_UNSIGNED},
    {NULL, LLVMSDiv, WEFT_STEP_QUOTIENT, AS_SIGNED},
    {NULL, LLVMURem, WEFT_STEP_REMAINDER, AS_UNSIGNED},
    {NULL, LLVMSRem, WEFT_STEP_REMAINDER, AS_SIGNED},
    {"llvm.umin", LLVMCall, WEFT_STEP_MINIMUM, AS_UNSIGNED},
    {"llvm.smin", LLVMCall, WEFT_STEP_MINIMUM, AS_SIGNED},
    {"llvm.umax", LLVMCall, WEFT_STEP_MAXIMUM, AS_UNSIGNED},
    {"llvm.smax", LLVMCall, WEFT_STEP_MAXIMUM, AS_SIGNED},
};

static uint16_t describe_operation(struct describer *describer, struct subject subject)
{
    LLVMValueRef value = subject.value;
    unsigned bits = bits_of(value);
    if (ir_calls_intrinsic(value, "llvm.abs")) {
        uint16_t number = describe_true(describer, operand(subject, 0), true);
        uint16_t negated = describe_binary(describer, WEFT_STEP_SUBTRACT,
                                           describe_constant(describer, 0), number, bits);
        return describe_binary(describer, WEFT_STEP_MAXIMUM, number, negated, bits);
    }
    for (const struct operation *row = operations;
         row < operations + sizeof operations / sizeof *operations; row++) {
        if (ir_opcode(value) != row->opcode ||
            (row->intrinsic && !ir_calls_intrinsic(value, row->intrinsic)))
            continue;
        uint16_t sides[2];
        for (unsigned i = 0; i < 2; i++)
            sides[i] = row->operands == AS_IS ? describe(describer, operand(subject, i))
                                              : describe_true(describer, operand(subject, i),
                                                              row->operands == AS_SIGNED);
        if (row->opcode == LLVMXor &&
            LLVMGetOperand(value, 1) == LLVMConstAllOnes(LLVMTypeOf(value)))
            return describe_binary(describer, WEFT_STEP_SUBTRACT, sides[1], sides[0], bits);
        return describe_step(describer, (struct weft_step){row->kind, bits, sides[0], sides[1],
                                                           .detail = row->opcode == LLVMOr});
    }
    return describe_any(describer, value);
}

static uint16_t describe_address(struct describer *describer, struct subject address)
{
    struct ir_offsets offsets = ir_gep_offsets(address.value);
    uint16_t sum = describe(describer, operand(address, 0));
    for (unsigned i = 0; i < offsets.count; i++) {
        struct subject index = {offsets.terms[i].index, 0, address.depth + 1};
        uint16_t term = bits_of(index.value) < 64 ? describe_true(describer, index, true)
                                                  : describe(describer, index);
        term = describe_binary(describer, WEFT_STEP_MULTIPLY, term,
                               describe_constant(describer, offsets.terms[i].scale), 64);
        sum = describe_binary(describer, WEFT_STEP_ADD, sum, term, 64);
    }
    if (!offsets.offset)
        return sum;
    return describe_binary(describer, WEFT_STEP_ADD, sum,
                           describe_constant(describer, offsets.offset), 64);
}

static uint16_t describe_element(struct describer *describer, struct subject subject)
{
    LLVMValueRef value = subject.value;
    int64_t index = -1, count = ir_component_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
    if (ir_opcode(value) == LLVMShuffleVector)
        index = LLVMGetMaskValue(value, subject.component);
    else if (!ir_constant(LLVMGetOperand(value, ir_operand_count(value) - 1), &index) ||
             index >= count)
        index = -1;
    if (index < 0)
        return describe_any(describer, value);
    if (ir_opcode(value) == LLVMInsertElement)
        return describe(describer, operand(subject, index == subject.component));
    subject.component = (unsigned)(index % count);
    return describe(describer, operand(subject, (unsigned)(index / count)));
}

// Widens the range to hold the entries of a constant, and says whether all are of this type.
static bool add_entries(LLVMValueRef constant, LLVMTypeRef type, int64_t *low, int64_t *high)
{
    int64_t number;
    if (LLVMTypeOf(constant) == type && ir_constant(constant, &number)) {
        *low = number < *low ? number : *low;
        *high = number > *high ? number : *high;
        return true;
    }
    if (!ir_is_aggregate(LLVMTypeOf(constant)) && !ir_is_vector(LLVMTypeOf(constant)))
        return false;
    LLVMValueRef entry;
    for (unsigned i = 0; (entry = LLVMGetAggregateElement(constant, i)); i++)
        if (!add_entries(entry, type, low, high))
            return false;
    return true;
}

// A load from a constant table gives one of its entries, or the zero of padding or a stray read,
// provided that it is a whole number of entries from the start.
static uint16_t describe_load(struct describer *describer, LLVMValueRef load)
{
    LLVMTypeRef type = ir_element_type(LLVMTypeOf(load));
    LLVMValueRef table = ir_address(load);
    bool is_whole = ir_is_integer(type);
    int64_t low = 0, high = 0, size = (int64_t)ir_size(type);
    for (; ir_operation(table) == LLVMGetElementPtr; table = LLVMGetOperand(table, 0)) {
        struct ir_offsets offsets = ir_gep_offsets(table);
        is_whole &= offsets.offset % size == 0;
        for (unsigned i = 0; i < offsets.count; i++)
            is_whole &= offsets.terms[i].scale % size == 0;
    }
    if (!is_whole || !LLVMIsAGlobalVariable(table) || !LLVMIsGlobalConstant(table) ||
        !LLVMGetInitializer(table) || ir_size(LLVMGlobalGetValueType(table)) > MAX_TABLE_BYTES ||
        !add_entries(LLVMGetInitializer(table), type, &low, &high))
        return describe_any(describer, load);
    uint16_t first = describe_constant(describer, low);
    return describe_binary(describer, WEFT_STEP_BETWEEN, first, describe_constant(describer, high),
                           64);
}

static uint16_t describe_anew(struct describer *describer, struct subject subject)
{
    LLVMValueRef value = subject.value;
    unsigned bits = bits_of(value);
    int64_t number;
    if (LLVMIsAConstant(value) && !LLVMIsAConstantExpr(value) && ir_is_vector(LLVMTypeOf(value)))
        value = LLVMGetAggregateElement(value, subject.component);
    if (bits > 64 || subject.depth >= MAX_DEPTH)
        return describe_any(describer, value);
    if (ir_constant(value, &number))
        return describe_constant(describer, number);
    if (ir_is_pointer(LLVMTypeOf(value)) && !pointers_sources(value).count)
        return describe_constant(describer, -objects_start_of(value));
    if (bits >= 8 && !(bits & (bits - 1)) &&
        (number = argument_offset(describer->kernel, value)) >= 0)
        return describe_step(describer,
                             (struct weft_step){WEFT_STEP_ARGUMENT, bits,
                                                .number = number + subject.component * bits / 8});
    if (ir_calls(value, PRIMITIVE_ITEM))
        return describe_query(describer, value);
    switch (ir_operation(value)) {
    case LLVMTrunc:
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
        return bits_of(LLVMGetOperand(value, 0)) > 64 ? describe_any(describer, value)
                                                      : describe(describer, operand(subject, 0));
    case LLVMZExt:
    case LLVMSExt:
        return describe_true(describer, operand(subject, 0), ir_opcode(value) == LLVMSExt);
    case LLVMGetElementPtr:
        return describe_address(describer, subject);
    case LLVMLoad:
        return describe_load(describer, value);
    case LLVMSelect:
    case LLVMPHI:
        return describe_choice(describer, subject);
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        return describe_element(describer, subject);
    default:
        return describe_operation(describer, subject);
    }
}

static unsigned *entry_of(struct describer *describer, struct subject subject)
{
    unsigned *entries = map_get(&describer->steps, subject.value);
    if (!entries) {
        entries = SCRATCH_NEW(unsigned, ir_component_count(LLVMTypeOf(subject.value)));
        map_put(&describer->steps, subject.value, entries);
    }
    return &entries[subject.component];
}

static void remember(struct describer *describer, unsigned *entry, uint16_t step)
{
    *entry = step + 1U;
    list_add(&describer->described, entry);
}

static uint16_t describe(struct describer *describer, struct subject subject)
{
    unsigned *entry = entry_of(describer, subject);
    if (!*entry && !describer->is_full)
        remember(describer, entry, describe_anew(describer, subject));
    return *entry ? *entry - 1 : 0;
}

uint16_t describe_value(struct describer *describer, LLVMValueRef value)
{
    return describe(describer, (struct subject){.value = value});
}

uint16_t describe_true_value(struct describer *describer, LLVMValueRef value, bool is_signed)
{
    return describe_true(describer, (struct subject){.value = value}, is_signed);
}

void describe_as(struct describer *describer, LLVMValueRef value, uint16_t step)
{
    remember(describer, entry_of(describer, (struct subject){.value = value}), step);
}

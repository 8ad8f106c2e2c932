// The shape of each value, found by iterating to a fixed point together with divergence.
#include "compiler/analysis/uniformity.h"

#include "compiler/analysis/divergence.h"
#include "compiler/analysis/ranges.h"
#include "compiler/analysis/shapes.h"
#include "compiler/analysis/speculation.h"
#include "compiler/analysis/widenable.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/sub_groups.h"

#include <string.h>

enum { MAX_PROOF_STEPS = 12 };

static const struct shape *operand_shape(const struct shapes *shapes, LLVMValueRef instruction,
                                         unsigned operand)
{
    return shapes_of(shapes, LLVMGetOperand(instruction, operand));
}

static struct shape irregular(const struct shapes *shapes)
{
    struct shape shape = shape_uniform;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        shape.stride[axis] = shapes->tile.extent[axis] > 1 ? SHAPE_IRREGULAR : 0;
    return shape;
}

// Differs, in no known way, wherever an operand does.
static struct shape opaque(const struct shapes *shapes, LLVMValueRef instruction)
{
    struct shape shape = shape_uniform;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
            if (operand_shape(shapes, instruction, i)->stride[axis])
                shape.stride[axis] = SHAPE_IRREGULAR;
    return shape;
}

static int64_t add_strides(int64_t sum, int64_t stride, int64_t scale)
{
    if (sum == SHAPE_IRREGULAR || stride == SHAPE_IRREGULAR)
        return SHAPE_IRREGULAR;
    return (int64_t)((uint64_t)sum + (uint64_t)stride * (uint64_t)scale);
}

// sum += term * scale
static void accumulate(struct shape *sum, const struct shape *term, int64_t scale)
{
    sum->likely = add_strides(shape_likely(sum), shape_likely(term), scale);
    unsigned exact_bits = term->exact_bits + (scale ? __builtin_ctzll((uint64_t)scale) : 64);
    if (exact_bits < sum->exact_bits)
        sum->exact_bits = exact_bits;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        sum->stride[axis] = add_strides(sum->stride[axis], term->stride[axis], scale);
        // In `(long)(x + 1) - (long)x` the strides cancel, but a lane where x + 1 wraps still
        // differs.
        if (!sum->stride[axis] && term->stride[axis] && !shape_is_exact(sum))
            sum->stride[axis] = SHAPE_IRREGULAR;
    }
}

static struct shape scaled(const struct shape *term, int64_t scale)
{
    struct shape shape = shape_uniform;
    accumulate(&shape, term, scale);
    return shape;
}

static struct shape only_likely(const struct shapes *shapes, LLVMValueRef instruction,
                                int64_t likely)
{
    struct shape shape = opaque(shapes, instruction);
    shape.likely = likely;
    return shape;
}

// An operation that keeps the low `bits` of its operand's strides, once shifted right.
static struct shape low_bits_kept(const struct shapes *shapes, LLVMValueRef instruction,
                                  unsigned shift, unsigned bits)
{
    struct shape shape = *operand_shape(shapes, instruction, 0);
    int64_t *strides[] = {&shape.stride[0], &shape.stride[1], &shape.stride[2], &shape.likely};
    for (unsigned i = 0; i < AXIS_COUNT + 1; i++)
        if (*strides[i] != SHAPE_IRREGULAR)
            *strides[i] =
                *strides[i] & (((int64_t)1 << shift) - 1) ? SHAPE_IRREGULAR : *strides[i] >> shift;
    if (!shape_is_exact(&shape) && shape.exact_bits < shift + bits)
        bits = shape.exact_bits > shift ? shape.exact_bits - shift : 0;
    shape.exact_bits = bits;
    // Two addresses in one buffer that agree in their low 32 bits are the same address.
    if (bits < 64 && (bits < 32 || !kernel_assumes(shapes->kernel, WEFT_ASSUME_SMALL)))
        return only_likely(shapes, instruction, shape_likely(&shape));
    return shape;
}

static struct shape extension(const struct shapes *shapes, LLVMValueRef instruction)
{
    LLVMValueRef source = LLVMGetOperand(instruction, 0);
    unsigned bits = ir_bits(LLVMTypeOf(source));
    if (bits < 8)
        return opaque(shapes, instruction);
    if (range_cannot_wrap(shapes, source, ir_opcode(instruction) == LLVMSExt))
        bits = 64;
    return low_bits_kept(shapes, instruction, 0, bits);
}

static struct shape address_shape(const struct shapes *shapes, LLVMValueRef gep)
{
    struct shape shape = *operand_shape(shapes, gep, 0);
    struct ir_offsets offsets = ir_gep_offsets(gep);
    for (unsigned i = 0; i < offsets.count; i++) {
        if (ir_bits(LLVMTypeOf(offsets.terms[i].index)) != 64)
            return opaque(shapes, gep);
        accumulate(&shape, shapes_of(shapes, offsets.terms[i].index), offsets.terms[i].scale);
    }
    return shape;
}

// Where the paths differ, the commoner is taken to be the one that moves with the lanes.
static int64_t likelier(int64_t left, int64_t right)
{
    if (left == SHAPE_IRREGULAR || right == SHAPE_IRREGULAR)
        return SHAPE_IRREGULAR;
    return !left || (right > 0 && left < 0) ? right : left;
}

static void meet(struct shape *shape, const struct shape *other)
{
    shape->likely = likelier(shape_likely(shape), shape_likely(other));
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (shape->stride[axis] != other->stride[axis])
            shape->stride[axis] = SHAPE_IRREGULAR;
    if (other->exact_bits < shape->exact_bits)
        shape->exact_bits = other->exact_bits;
}

// Loses the strides along the axes on which `cause` differs.
static void disturb(struct shape *shape, const struct shape *cause)
{
    if (cause->stride[AXIS_LANE])
        shape->likely = shape_likely(shape) ? shape_likely(shape) : SHAPE_IRREGULAR;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (cause->stride[axis])
            shape->stride[axis] = SHAPE_IRREGULAR;
}

static bool lies_within(const struct shapes *shapes, LLVMValueRef value, int64_t highest)
{
    struct range range = range_of(shapes, value);
    return range.low >= 0 && range.high <= highest && range_cannot_wrap(shapes, value, false);
}

// One run of ones is how LLVM spells a truncation that is widened again, and perhaps scaled.
static struct shape masked_shape(const struct shapes *shapes, LLVMValueRef instruction,
                                 uint64_t mask)
{
    uint64_t lowest = mask & -mask;
    if (!mask || (mask + lowest) & mask || lowest > UINT16_MAX || mask < UINT32_MAX)
        return opaque(shapes, instruction);
    unsigned shift = (unsigned)__builtin_ctzll(mask), top = 64 - (unsigned)__builtin_clzll(mask);
    struct shape kept = low_bits_kept(shapes, instruction, shift, top == 64 ? 64 : top - shift);
    return scaled(&kept, (int64_t)lowest);
}

static struct shape bitwise_shape(const struct shapes *shapes, LLVMValueRef instruction,
                                  int64_t constant)
{
    LLVMValueRef source = LLVMGetOperand(instruction, 0);
    unsigned bits = ir_bits(LLVMTypeOf(instruction));
    switch (ir_opcode(instruction)) {
    case LLVMXor:
        // LLVM's spelling of a subtraction from all ones.
        if (constant == -1 || (constant > 0 && !((uint64_t)constant & ((uint64_t)constant + 1)) &&
                               lies_within(shapes, source, constant)))
            return scaled(shapes_of(shapes, source), -1);
        return opaque(shapes, instruction);
    case LLVMAnd:
        return masked_shape(shapes, instruction, (uint64_t)constant);
    default:
        if (constant < 0 || constant >= bits || constant > 62)
            return opaque(shapes, instruction);
        if (range_cannot_wrap(shapes, source, ir_opcode(instruction) == LLVMAShr))
            return low_bits_kept(shapes, instruction, (unsigned)constant, 64);
        return low_bits_kept(shapes, instruction, (unsigned)constant, bits - (unsigned)constant);
    }
}

// Where lane 0 is aligned and the stride is a power of two, one field of bits counts the lanes, and
// they agree in all others. So `lid & 15` is linear in 16 lanes, and `lid >> 4` is the same in
// each.
static void see_lane_field(const struct shapes *shapes, LLVMValueRef instruction,
                           struct shape *shape)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    bool is_shift = opcode == LLVMLShr || opcode == LLVMAShr;
    int64_t constant;
    if (!shape_is_varying(shape) ||
        !(is_shift || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor) ||
        !ir_constant(LLVMGetOperand(instruction, 1), &constant))
        return;
    const struct shape *source = operand_shape(shapes, instruction, 0);
    int64_t stride = source->stride[AXIS_LANE];
    if (stride <= 0 || stride > UINT16_MAX || stride & (stride - 1) || !shape_is_exact(source))
        return;
    int64_t end = stride * shapes->tile.extent[AXIS_LANE], field = end - stride;
    unsigned top = (unsigned)__builtin_ctzll((uint64_t)end),
             bits = ir_bits(LLVMTypeOf(instruction));
    if (top >= bits || range_alignment_bits(shapes, LLVMGetOperand(instruction, 0)) < top)
        return;
    bool keeps = !is_shift && (constant & field) == (opcode == LLVMAnd ? field : 0);
    bool drops = is_shift
                     ? constant >= top && constant < bits
                     : opcode != LLVMXor && (constant & field) == (opcode == LLVMAnd ? 0 : field);
    if (!keeps && !drops)
        return;
    bool is_within_field = opcode == LLVMAnd && constant >= 0 && constant < end;
    *shape = is_within_field ? shape_uniform : opaque(shapes, instruction);
    shape->stride[AXIS_LANE] = keeps ? stride : 0;
}

static struct shape index_shape(const struct shapes *shapes, LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    struct shape shape = *operand_shape(shapes, instruction, 0);
    int64_t constant = 0;
    bool has_constant = LLVMIsABinaryOperator(instruction) &&
                        ir_constant(LLVMGetOperand(instruction, 1), &constant);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
        accumulate(&shape, operand_shape(shapes, instruction, 1), opcode == LLVMSub ? -1 : 1);
        return shape;
    case LLVMMul:
    case LLVMShl:
        if (has_constant)
            return scaled(&shape,
                          opcode == LLVMMul ? constant : (int64_t)((uint64_t)1 << (constant & 63)));
        bool both_likely_uniform =
            !shape_likely(&shape) && !shape_likely(operand_shape(shapes, instruction, 1));
        return only_likely(shapes, instruction, both_likely_uniform ? 0 : SHAPE_IRREGULAR);
    case LLVMAnd:
    case LLVMXor:
    case LLVMLShr:
    case LLVMAShr:
        return has_constant ? bitwise_shape(shapes, instruction, constant)
                            : opaque(shapes, instruction);
    case LLVMZExt:
    case LLVMSExt:
        return extension(shapes, instruction);
    case LLVMPtrToInt:
    case LLVMIntToPtr:
    case LLVMTrunc:
    case LLVMAddrSpaceCast:
    case LLVMFreeze: {
        unsigned from = ir_bits(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
        if (from < ir_bits(LLVMTypeOf(instruction)) || from > 64)
            break;
        return shape;
    }
    case LLVMGetElementPtr:
        return address_shape(shapes, instruction);
    case LLVMSelect:
        shape = *operand_shape(shapes, instruction, 1);
        meet(&shape, operand_shape(shapes, instruction, 2));
        disturb(&shape, operand_shape(shapes, instruction, 0));
        return shape;
    default:
        break;
    }
    return opaque(shapes, instruction);
}

static bool runs_every_lane(const struct shapes *shapes, const struct cfg_block *block)
{
    for (const struct cfg_loop *loop = block->loop; loop; loop = loop->parent)
        if (shapes->divergent_loops[loop->index])
            return false;
    return shapes->scope == SHAPE_FULL_TILE && !shapes->blocks[block->index].influence;
}

// Whether a linear value is a true signed progression, if every lane goes on to use it. `assumed`
// holds the phis on the way, for which that is being proved by induction.
static bool is_progression(const struct shapes *shapes, LLVMValueRef value, struct list *assumed)
{
    if (LLVMIsAPHINode(value) && list_has(assumed, value))
        return true;
    bool is_known = !LLVMIsAInstruction(value) || map_get(&shapes->values, value);
    if ((is_known && shape_is_uniform(shapes_of(shapes, value))) ||
        range_cannot_wrap(shapes, value, true) || speculation_is_signed_clamp(shapes, value))
        return true;
    LLVMOpcode opcode = ir_opcode(value);
    bool is_exact_sum = (opcode == LLVMAdd || opcode == LLVMSub) && LLVMGetNSW(value);
    if (assumed->count > MAX_PROOF_STEPS || !(is_exact_sum || opcode == LLVMPHI))
        return false;
    list_add(assumed, value);
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!is_progression(shapes, LLVMGetOperand(value, i), assumed))
            return false;
    return true;
}

// Equal strides make `==` uniform whatever wraps, and `<` where nothing does. That is how a loop
// from x - r to x + r stays uniform.
static struct shape comparison_shape(struct shapes *shapes, const struct cfg_block *block,
                                     LLVMValueRef comparison)
{
    struct shape shape = opaque(shapes, comparison), cancelled = shape;
    const struct shape *left = operand_shape(shapes, comparison, 0);
    const struct shape *right = operand_shape(shapes, comparison, 1);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (left->stride[axis] == right->stride[axis] && left->stride[axis] != SHAPE_IRREGULAR)
            cancelled.stride[axis] = 0;
    if (!shape_is_exact(left) || !shape_is_exact(right) ||
        !memcmp(shape.stride, cancelled.stride, sizeof shape.stride))
        return shape;
    struct ir_order order = ir_order_of(comparison, 0, true);
    if (order.relation == IR_EQUAL || order.relation == IR_UNEQUAL)
        return cancelled;
    // With `samesign`, an unsigned comparison is also a signed one. Only a branch makes overflow
    // undefined.
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
    bool holds = (order.is_signed || LLVMGetICmpSameSign(comparison)) &&
                 block->successors.count == 2 && LLVMGetCondition(branch) == comparison &&
                 runs_every_lane(shapes, block);
    // runs_every_lane() may yet turn false, and the shape of an early value is never revised.
    holds &= !left->is_early || !right->is_early;
    for (unsigned i = 0; holds && i < 2; i++)
        holds = is_progression(shapes, LLVMGetOperand(comparison, i), &(struct list){0});
    return holds || speculation_count_is_moderate(shapes, block, comparison) ? cancelled : shape;
}

struct list uniformity_steps(const struct shapes *shapes, LLVMValueRef phi)
{
    struct cfg_block *block = cfg_block_of(shapes->cfg, phi);
    struct list steps = {0};
    if (!cfg_is_header(block))
        return steps;
    for (LLVMValueRef value = ir_incoming(phi, block->loop->latch->block); value != phi;) {
        LLVMOpcode opcode = ir_opcode(value);
        if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr)
            return (struct list){0};
        unsigned carried = opcode == LLVMAdd && !operand_shape(shapes, value, 0)->stride[AXIS_LANE];
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            if (i != carried && operand_shape(shapes, value, i)->stride[AXIS_LANE])
                return (struct list){0};
        list_add(&steps, value);
        value = LLVMGetOperand(value, carried);
    }
    return steps;
}

static struct shape phi_shape(const struct shapes *shapes, const struct cfg_block *block,
                              LLVMValueRef phi)
{
    struct shape shape = shape_uniform;
    bool is_first = true, is_complete = true;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (LLVMIsAInstruction(value) && !map_get(&shapes->values, value)) {
            is_complete = false; // the back edge, on the first pass
            continue;
        }
        if (is_first)
            shape = *shapes_of(shapes, value);
        else
            meet(&shape, shapes_of(shapes, value));
        is_first = false;
    }
    if (shapes->blocks[block->index].is_join) {
        struct shape all = irregular(shapes);
        disturb(&shape, &all);
    } else if (!shape_is_exact(&shape) && is_complete && !uniformity_steps(shapes, phi).count) {
        // The lanes' true values can be traced back only through a plain induction variable.
        struct shape moving = shape;
        disturb(&shape, &moving);
    }
    return shape;
}

static bool is_index_type(LLVMTypeRef type)
{
    return ir_is_pointer(type) ||
           (ir_is_integer(type) && ir_bits(type) >= 8 && ir_bits(type) <= 64);
}

static int64_t wrap_stride(int64_t stride, unsigned bits)
{
    return stride == SHAPE_IRREGULAR ? stride
                                     : (int64_t)((uint64_t)stride << (64 - bits)) >> (64 - bits);
}

// Gives each meaning one spelling, so that shapes can be compared.
static void settle(struct shape *shape, LLVMTypeRef type)
{
    bool is_index = is_index_type(type), has_stride = false;
    unsigned bits = is_index ? ir_bits(type) : 64;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t *stride = &shape->stride[axis];
        *stride = wrap_stride(*stride, bits);
        if (*stride && (!is_index || shape_is_varying(shape)))
            *stride = SHAPE_IRREGULAR;
        has_stride |= *stride && *stride != SHAPE_IRREGULAR;
    }
    shape->likely =
        is_index && shape_is_varying(shape) ? wrap_stride(shape->likely, bits) : SHAPE_IRREGULAR;
    if (!has_stride || shape->exact_bits >= bits)
        shape->exact_bits = 64;
}

static bool is_early(const struct shapes *shapes, LLVMValueRef instruction)
{
    if (ir_opcode(instruction) == LLVMLoad) {
        // These two stay the same while a region runs, and all of them can be read.
        LLVMValueRef address = ir_address(instruction), root = ir_pointer_root(address);
        unsigned index = LLVMIsAArgument(root) ? kernel_parameter_index(root) : 0;
        if (shapes->scope == SHAPE_CALLEE ||
            (index != PARAMETER_STATE_IN && index != PARAMETER_ARGUMENT_BLOCK))
            return false;
        if (address == root)
            return true;
        if (ir_opcode(address) != LLVMGetElementPtr || LLVMGetOperand(address, 0) != root)
            return false;
        struct ir_offsets offsets = ir_gep_offsets(address);
        // Code that never runs may index far past a struct argument.
        return !offsets.count &&
               (index == PARAMETER_STATE_IN ||
                (uint64_t)offsets.offset < shapes->kernel->facts.argument_block_size);
    }
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        if (!operand_shape(shapes, instruction, i)->is_early)
            return false;
    return ir_is_arithmetic(instruction);
}

static struct shape instruction_shape(struct shapes *shapes, const struct cfg_block *block,
                                      LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMTypeRef type = LLVMTypeOf(instruction);
    struct shape shape;
    if (opcode == LLVMPHI)
        shape = phi_shape(shapes, block, instruction);
    else if ((opcode != LLVMStore && ir_has_effects(instruction) &&
              !bounds_is_stray_read(instruction)) ||
             map_get(&shapes->changing_loads, instruction))
        shape = irregular(shapes);
    else if (bounds_is_vote(instruction) && shapes->scope != SHAPE_GROUP)
        shape = shape_uniform;
    else if (opcode == LLVMICmp)
        shape = comparison_shape(shapes, block, instruction);
    else if (is_index_type(type) && ir_is_arithmetic(instruction) && ir_operand_count(instruction))
        shape = index_shape(shapes, instruction);
    else
        shape = opaque(shapes, instruction);

    if (ir_is_integer(type) && is_index_type(type))
        see_lane_field(shapes, instruction, &shape);
    if (sub_groups_is_primitive(instruction) && widenable_lanes_agree(shapes, instruction))
        shape.stride[AXIS_LANE] = 0;
    shape.is_early = is_early(shapes, instruction);
    shape.is_far = false;
    for (unsigned i = 0; shape.is_early && i < ir_operand_count(instruction); i++)
        shape.is_far |= operand_shape(shapes, instruction, i)->is_far;
    if (ir_is_arithmetic(instruction) && ir_is_integer(type))
        speculation_refine(shapes, instruction, &shape);
    settle(&shape, type);
    return shape;
}

static bool update(struct shapes *shapes, LLVMValueRef value, struct shape shape)
{
    struct shape *known = map_get(&shapes->values, value);
    if (!known) {
        known = SCRATCH_NEW(struct shape, 1);
        *known = shape;
        map_put(&shapes->values, value, known);
        return true;
    }
    // Shapes only ever get less regular, which ends the iteration.
    int64_t likely = shape_likely(&shape);
    meet(&shape, known);
    shape.likely = !shape_is_varying(known) || known->likely == likely ? likely : SHAPE_IRREGULAR;
    settle(&shape, LLVMTypeOf(value));
    bool changed = memcmp(shape.stride, known->stride, sizeof shape.stride) != 0 ||
                   shape.likely != known->likely || shape.exact_bits != known->exact_bits;
    *known = shape;
    return changed;
}

static struct shape parameter_shape(const struct shapes *shapes, unsigned index)
{
    const struct tile *tile = &shapes->tile;
    unsigned lanes = tile->extent[AXIS_LANE], dimension = index % 3;
    bool is_position = index - dimension == PARAMETER_POSITION;
    struct shape shape = shape_uniform;
    if (shapes->scope == SHAPE_CALLEE ||
        (shapes->scope == SHAPE_GROUP && (is_position || index == PARAMETER_SLOT)))
        return irregular(shapes);
    if (index == PARAMETER_POSITION + tile->lane_dimension || index == PARAMETER_SLOT) {
        shape.stride[AXIS_LANE] = 1;
        shape.stride[AXIS_COLUMN] = lanes;
    }
    if (index == PARAMETER_POSITION + tile->row_dimension)
        shape.stride[AXIS_ROW] = 1;
    if (index == PARAMETER_SLOT)
        shape.stride[AXIS_ROW] = (int64_t)lanes * tile->extent[AXIS_COLUMN];
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (tile->extent[axis] == 1)
            shape.stride[axis] = 0;
    shape.is_far =
        is_position ? shapes->kernel->facts.merged[dimension] : index < PARAMETER_LOCAL_SIZE;
    return shape;
}

static bool visit(struct shapes *shapes, struct cfg_block *block)
{
    bool changed = false;
    EACH_INSTRUCTION (instruction, block->block) {
        const struct shape *known = map_get(&shapes->values, instruction);
        if (!known || !known->is_early) // an early value has no phi behind it, so it is final
            changed |= update(shapes, instruction, instruction_shape(shapes, block, instruction));
    }
    if (block->successors.count > 1 && !shapes->blocks[block->index].is_divergent &&
        !shape_is_uniform(shapes_of(shapes, LLVMGetBasicBlockTerminator(block->block)))) {
        divergence_mark(shapes, block);
        changed = true;
    }
    return changed;
}

static struct shapes *analyse(const struct kernel *kernel, const struct cfg *cfg, struct tile tile,
                              enum shape_scope scope, struct map changing_loads)
{
    struct shapes *shapes = SCRATCH_NEW(struct shapes, 1);
    *shapes = (struct shapes){
        .kernel = kernel,
        .cfg = cfg,
        .tile = tile,
        .scope = scope,
        .changing_loads = changing_loads,
        .blocks = SCRATCH_NEW(struct block_shape, cfg->blocks.count),
        .divergent_loops = SCRATCH_NEW(bool, cfg->loops.count + 1),
    };
    for (unsigned i = 0; i < LLVMCountParams(cfg->function); i++)
        update(shapes, LLVMGetParam(cfg->function, i), parameter_shape(shapes, i));
    speculation_find_indices(shapes);
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (struct cfg_block *, block, cfg->blocks)
            changed |= visit(shapes, block);
        changed &= cfg->loops.count > 0;
    }
    return shapes;
}

struct shapes *uniformity_analyse(const struct kernel *kernel, const struct cfg *cfg,
                                  struct tile tile, enum shape_scope scope)
{
    return analyse(kernel, cfg, tile, scope, (struct map){0});
}

struct shapes *uniformity_of_group(const struct kernel *kernel, const struct cfg *cfg,
                                   struct map changing_loads)
{
    return analyse(kernel, cfg, (struct tile){.extent = {2, 1, 1}}, SHAPE_GROUP, changing_loads);
}

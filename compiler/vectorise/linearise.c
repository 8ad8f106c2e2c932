#include "compiler/vectorise/linearise.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/instructions.h"
#include "compiler/vectorise/values.h"
#include "compiler/vectorise/whole_vectors.h"

// A masked subtree with more instructions than this is skipped when no lane is on.
enum { WORTH_SKIPPING = 12 };
enum { MAX_TEST_DEPTH = 3 };

struct target_block {
    LLVMBasicBlockRef entry; // for jumps, once there is one
    LLVMBasicBlockRef top;   // of a header: where its loop repeats
    LLVMValueRef *masks;     // variables, for a masked block or the header of a divergent loop
    LLVMValueRef flag;       // a variable, for any other block that lanes fall through to
    unsigned weight_before;  // of all earlier blocks
};

struct layout {
    struct emitter *emitter;
    const struct shapes *shapes;
    struct target_block *targets; // by index
    struct map phi_variables;
    LLVMValueRef function;
    bool is_open; // control can reach the builder's position
};

static const struct block_shape *shape_of(const struct layout *layout,
                                          const struct cfg_block *block)
{
    return &layout->shapes->blocks[block->index];
}

// Whether only some of the lanes that wait for `to` may be in `from`.
static bool has_fewer_lanes(const struct layout *layout, const struct cfg_block *from,
                            const struct cfg_block *to)
{
    const struct cfg_block *influence = shape_of(layout, from)->influence;
    return influence && influence->index >= to->parent->index;
}

static bool is_jump(const struct layout *layout, const struct cfg_block *from,
                    const struct cfg_block *to)
{
    if (shape_of(layout, from)->is_divergent || shapes_is_masked(layout->shapes, to) ||
        has_fewer_lanes(layout, from, to))
        return false;
    for (const struct cfg_loop *loop = from->loop; loop && !cfg_loop_has(loop, to);
         loop = loop->parent)
        if (layout->shapes->divergent_loops[loop->index])
            return false;
    return true;
}

static unsigned forward_edges(const struct layout *layout, const struct cfg_block *block,
                              bool counts_jumps)
{
    unsigned count = 0;
    LIST_EACH (const struct cfg_block *, from, block->predecessors)
        count += !cfg_is_back_edge(from, block) && (counts_jumps || !is_jump(layout, from, block));
    return count;
}

static LLVMBasicBlockRef new_block(const struct layout *layout)
{
    return LLVMAppendBasicBlockInContext(ir.context, layout->function, "");
}

static void enter(struct layout *layout, LLVMBasicBlockRef block)
{
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(ir.builder));
    build_enter(block);
    layout->is_open = true;
}

static void jump(struct layout *layout, LLVMBasicBlockRef *target)
{
    if (!layout->is_open)
        return;
    *target = *target ? *target : new_block(layout);
    LLVMBuildBr(ir.builder, *target);
    layout->is_open = false;
}

static LLVMValueRef part_mask(const struct emitter *emitter, const struct mask *mask, unsigned part)
{
    return mask->parts ? mask->parts[part] : emit_all_lanes(emitter);
}

// The variables that a phi needs in each part.
static unsigned phi_width(const struct emitter *emitter, LLVMValueRef phi)
{
    return emit_is_whole(emitter, phi) ? 1 : emit_slot_count(emitter, phi);
}

static LLVMTypeRef phi_type(const struct emitter *emitter, LLVMValueRef phi, unsigned component)
{
    if (emit_is_whole(emitter, phi))
        return emit_whole_type(emitter, LLVMTypeOf(phi));
    return shape_is_varying(emit_shape(emitter, phi))
               ? emit_wide_type(emitter, LLVMTypeOf(phi), component)
               : LLVMTypeOf(phi);
}

static LLVMValueRef phi_input(struct emitter *emitter, LLVMValueRef phi, LLVMValueRef incoming,
                              unsigned part, unsigned component)
{
    if (emit_is_whole(emitter, phi))
        return emit_whole(emitter, incoming, part);
    return shape_is_varying(emit_shape(emitter, phi))
               ? emit_vector(emitter, incoming, part, component)
               : emit_scalar(emitter, incoming, part, NULL);
}

static LLVMValueRef *phi_variables(struct layout *layout, LLVMValueRef phi, unsigned part)
{
    struct emitter *emitter = layout->emitter;
    size_t count = phi_width(emitter, phi);
    LLVMValueRef *variables = map_get(&layout->phi_variables, phi);
    if (!variables) {
        const struct shape *shape = emit_shape(emitter, phi);
        variables = SCRATCH_NEW(LLVMValueRef, count * emitter->parts + 1);
        map_put(&layout->phi_variables, phi, (void *)variables);
        EACH_PART (home, emitter, shape)
            for (unsigned i = 0; i < count; i++)
                variables[home * count + i] = build_variable(phi_type(emitter, phi, i));
    }
    return variables + part * count;
}

static bool has_blended_phis(const struct layout *layout, const struct cfg_block *block)
{
    return shape_of(layout, block)->is_join && !cfg_is_header(block);
}

// The values that leave a loop here are blended for every lane that is on, since one that stays is
// overwritten when it does leave. That spares each iteration a mask of the lanes that leave.
static bool blends_ahead(const struct layout *layout, const struct cfg_block *from,
                         const struct cfg_block *to)
{
    return shape_of(layout, from)->is_divergent && has_blended_phis(layout, to) && from->loop &&
           !cfg_loop_has(from->loop, to);
}

static void assign_phis(struct layout *layout, const struct cfg_block *from,
                        const struct cfg_block *to, const struct mask *edge)
{
    struct emitter *emitter = layout->emitter;
    bool blends = has_blended_phis(layout, to) && edge->parts;
    LLVMValueRef is_taken = NULL;
    if (!blends && edge->may_be_empty && forward_edges(layout, to, true) > 1)
        is_taken = emit_any_part(emitter, edge->parts);
    EACH_PHI (phi, to->block) {
        const struct shape *shape = emit_shape(emitter, phi);
        LLVMValueRef incoming = ir_incoming(phi, from->block);
        EACH_PART (part, emitter, shape)
            for (unsigned i = 0; i < phi_width(emitter, phi); i++) {
                LLVMValueRef variable = phi_variables(layout, phi, part)[i];
                LLVMValueRef value = phi_input(emitter, phi, incoming, part, i);
                LLVMValueRef where = blends ? edge->parts[part] : is_taken;
                if (blends && emit_is_whole(emitter, phi))
                    where = emit_repeat_lanes(where, LLVMGetVectorSize(LLVMTypeOf(phi)));
                if (where)
                    value = build_select(where, value, build_read(variable));
                build_write(variable, value);
            }
    }
}

static void repeat_loop(struct layout *layout, const struct cfg_block *header,
                        const struct mask *edge)
{
    struct target_block *target = &layout->targets[header->index];
    if (!layout->shapes->divergent_loops[header->loop->index]) {
        jump(layout, &target->top);
        return;
    }
    for (unsigned part = 0; part < layout->emitter->parts; part++)
        build_write(target->masks[part], edge->parts[part]);
    LLVMBasicBlockRef done = new_block(layout);
    build_branch(emit_any_part(layout->emitter, edge->parts), target->top, done, BUILD_LIKELY);
    enter(layout, done);
}

// A short masked block runs even for no lane, as when a uniform branch went another way. It must
// not raise a flag then, which would send every waiting lane on.
static void raise_flag(struct layout *layout, const struct cfg_block *from,
                       const struct cfg_block *to)
{
    for (const struct cfg_block *earlier = from->dominator;
         earlier && earlier->index >= to->parent->index; earlier = earlier->dominator)
        if (shape_of(layout, earlier)->reconvergence == to)
            return; // that branch has raised it
    struct emitter *emitter = layout->emitter;
    LLVMValueRef flag = layout->targets[to->index].flag, is_raised = LLVMConstAllOnes(ir.i1);
    if (emitter->mask.may_be_empty && has_fewer_lanes(layout, from, to))
        is_raised =
            build_binary(LLVMOr, build_read(flag), emit_any_part(emitter, emitter->mask.parts));
    build_write(flag, is_raised);
}

static void take_edge(struct layout *layout, const struct cfg_block *from,
                      const struct cfg_block *to, const struct mask *edge)
{
    struct emitter *emitter = layout->emitter;
    struct target_block *target = &layout->targets[to->index];
    if (!blends_ahead(layout, from, to))
        assign_phis(layout, from, to, edge);
    if (cfg_is_back_edge(from, to))
        repeat_loop(layout, to, edge);
    else if (is_jump(layout, from, to))
        jump(layout, &target->entry);
    else if (target->flag)
        raise_flag(layout, from, to);
    else
        for (unsigned part = 0; part < emitter->parts; part++)
            build_write(target->masks[part], build_binary(LLVMOr, build_read(target->masks[part]),
                                                          part_mask(emitter, edge, part)));
}

static void branch_divergently(struct layout *layout, const struct cfg_block *block,
                               LLVMValueRef branch)
{
    struct emitter *emitter = layout->emitter;
    // First, so that the loop's next mask can take the register of this one.
    LIST_EACH (const struct cfg_block *, to, block->successors)
        if (blends_ahead(layout, block, to))
            assign_phis(layout, block, to, &emitter->mask);

    struct mask edges[2];
    for (unsigned side = 0; side < 2; side++) {
        edges[side] = (struct mask){SCRATCH_NEW(LLVMValueRef, emitter->parts), false, true};
        for (unsigned part = 0; part < emitter->parts; part++) {
            LLVMValueRef taken = emit_vector(emitter, LLVMGetCondition(branch), part, 0);
            edges[side].parts[part] =
                build_both(emitter->mask.parts ? emitter->mask.parts[part] : NULL,
                           side ? LLVMBuildNot(ir.builder, taken, "") : taken);
        }
    }
    // Known here, the flag folds away. Set only on the edges, it would depend on their guards.
    const struct cfg_block *meeting = shape_of(layout, block)->reconvergence;
    if (meeting && layout->targets[meeting->index].flag)
        raise_flag(layout, block, meeting);

    const struct cfg_block *targets[2];
    for (unsigned side = 0; side < 2; side++)
        targets[side] = cfg_find(layout->shapes->cfg, LLVMGetSuccessor(branch, side));
    unsigned first = cfg_is_back_edge(block, targets[0]);
    take_edge(layout, block, targets[first], &edges[first]);
    take_edge(layout, block, targets[!first], &edges[!first]);
}

static void branch_uniformly(struct layout *layout, const struct cfg_block *block,
                             LLVMValueRef branch)
{
    LLVMBasicBlockRef sides[] = {new_block(layout), new_block(layout)}, after = NULL;
    LLVMValueRef condition = emit_scalar(layout->emitter, LLVMGetCondition(branch), 0, NULL);
    LLVMValueRef copy = LLVMBuildCondBr(ir.builder, condition, sides[0], sides[1]);
    LLVMSetMetadata(copy, ir_metadata_kind("prof"),
                    LLVMGetMetadata(branch, ir_metadata_kind("prof")));
    for (unsigned side = 0; side < 2; side++) {
        enter(layout, sides[side]);
        take_edge(layout, block, cfg_find(layout->shapes->cfg, LLVMGetSuccessor(branch, side)),
                  &layout->emitter->mask);
        jump(layout, &after);
    }
    if (after)
        enter(layout, after);
}

static void return_value(struct emitter *emitter, LLVMValueRef value)
{
    for (unsigned i = 0; i < ir_component_count(LLVMTypeOf(value)); i++)
        build_write(emitter->results[i], build_select(part_mask(emitter, &emitter->mask, 0),
                                                      emit_vector(emitter, value, 0, i),
                                                      build_read(emitter->results[i])));
}

static void read_phi(struct layout *layout, LLVMValueRef phi, unsigned part)
{
    struct emitter *emitter = layout->emitter;
    LLVMValueRef *slots = emit_is_whole(emitter, phi) ? emit_whole_slot(emitter, phi, part)
                                                      : emit_slots(emitter, phi, part);
    for (unsigned i = 0; i < phi_width(emitter, phi); i++)
        slots[i] = build_read(phi_variables(layout, phi, part)[i]);
}

static void emit_block(struct layout *layout, const struct cfg_block *block)
{
    struct emitter *emitter = layout->emitter;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->block);
    EACH_INSTRUCTION (instruction, block->block) {
        if (LLVMIsAPHINode(instruction)) {
            EACH_PART (part, emitter, emit_shape(emitter, instruction))
                read_phi(layout, instruction, part);
        } else if (instruction != terminator) {
            emit_instruction(emitter, instruction);
        }
    }
    if (shape_of(layout, block)->is_divergent)
        branch_divergently(layout, block, terminator);
    else if (block->successors.count > 1)
        branch_uniformly(layout, block, terminator);
    else if (block->successors.count)
        take_edge(layout, block, block->successors.items[0], &emitter->mask);
    else if (ir_operand_count(terminator))
        return_value(emitter, LLVMGetOperand(terminator, 0));
}

static LLVMValueRef *make_masks(const struct emitter *emitter, const struct mask *initial)
{
    LLVMValueRef *variables = SCRATCH_NEW(LLVMValueRef, emitter->parts);
    LLVMTypeRef type = LLVMTypeOf(emit_all_lanes(emitter));
    for (unsigned part = 0; part < emitter->parts; part++) {
        variables[part] = build_variable(type);
        build_write(variables[part],
                    initial ? part_mask(emitter, initial, part) : LLVMConstNull(type));
    }
    return variables;
}

static struct mask read_masks(const struct emitter *emitter, const LLVMValueRef *variables)
{
    struct mask mask = {.parts = SCRATCH_NEW(LLVMValueRef, emitter->parts)};
    for (unsigned part = 0; part < emitter->parts; part++)
        mask.parts[part] = build_read(variables[part]);
    return mask;
}

// Forgets what earlier visits left for these blocks.
static void reset(struct layout *layout, const struct list *blocks)
{
    struct emitter *emitter = layout->emitter;
    LIST_EACH (const struct cfg_block *, block, *blocks) {
        struct target_block *target = &layout->targets[block->index];
        if (!forward_edges(layout, block, false))
            continue;
        if (shapes_is_masked(layout->shapes, block)) {
            target->masks = make_masks(emitter, NULL);
        } else {
            target->flag = build_variable(ir.i1);
            build_write(target->flag, LLVMConstNull(ir.i1));
        }
        EACH_PHI (phi, block->block)
            EACH_PART (part, emitter, emit_shape(emitter, phi))
                for (unsigned i = 0; i < phi_width(emitter, phi); i++) {
                    LLVMValueRef variable = phi_variables(layout, phi, part)[i];
                    build_write(variable, LLVMGetPoison(LLVMGetAllocatedType(variable)));
                }
    }
}

static void emit_tree(struct layout *layout, const struct cfg_block *block);

static bool is_rare(const struct cfg_block *block)
{
    if (block->predecessors.count != 1 || block->dominator->successors.count != 2)
        return false;
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->dominator->block);
    return ir_stated_odds(branch, LLVMGetSuccessor(branch, 1) == block->block) < 0.01;
}

static bool tests_index(const struct shapes *shapes, LLVMValueRef condition, unsigned depth)
{
    LLVMValueRef terms[2];
    if (ir_logical_terms(condition, true, terms) || ir_logical_terms(condition, false, terms))
        return depth && tests_index(shapes, terms[0], depth - 1) &&
               tests_index(shapes, terms[1], depth - 1);
    return ir_opcode(condition) == LLVMICmp &&
           !shape_is_varying(shapes_of(shapes, LLVMGetOperand(condition, 0))) &&
           !shape_is_varying(shapes_of(shapes, LLVMGetOperand(condition, 1)));
}

// Where a test of an index stops every lane, the address may be far from any mapped page, and a
// masked access there takes a hundred cycles. Such a test is also easy to predict.
static bool guards_access(const struct layout *layout, const struct cfg_block *block)
{
    if (block->predecessors.count != 1 || block->dominator->successors.count != 2 ||
        !tests_index(layout->shapes,
                     LLVMGetCondition(LLVMGetBasicBlockTerminator(block->dominator->block)),
                     MAX_TEST_DEPTH))
        return false;
    EACH_INSTRUCTION (instruction, block->block)
        if (ir_address(instruction))
            return true;
    return false;
}

static bool is_worth_skipping(const struct layout *layout, const struct cfg_block *block)
{
    return is_rare(block) || guards_access(layout, block) ||
           layout->targets[block->subtree_end].weight_before -
                   layout->targets[block->index].weight_before >
               WORTH_SKIPPING;
}

static void emit_child(struct layout *layout, const struct cfg_block *block, struct mask mask)
{
    struct target_block *target = &layout->targets[block->index];
    LLVMValueRef is_reached = NULL;
    LLVMBasicBlockRef after = NULL;
    if (target->masks) {
        mask = read_masks(layout->emitter, target->masks);
        mask.may_be_empty = !is_worth_skipping(layout, block);
        if (!mask.may_be_empty)
            is_reached = emit_any_part(layout->emitter, mask.parts);
    } else if (target->flag) {
        is_reached = build_read(target->flag);
    } else {
        jump(layout, &after);
    }
    if (is_reached) {
        after = new_block(layout);
        target->entry = target->entry ? target->entry : new_block(layout);
        build_branch(is_reached, target->entry, after,
                     is_rare(block) ? BUILD_UNLIKELY : BUILD_EVEN);
    }
    if (target->entry)
        enter(layout, target->entry);
    layout->emitter->mask = mask;
    emit_tree(layout, block);
    if (after) {
        jump(layout, &after);
        enter(layout, after);
    }
}

static void emit_tree(struct layout *layout, const struct cfg_block *block)
{
    struct emitter *emitter = layout->emitter;
    struct target_block *target = &layout->targets[block->index];
    struct mask outside = emitter->mask;
    if (cfg_is_header(block)) {
        bool is_divergent = layout->shapes->divergent_loops[block->loop->index];
        reset(layout, &block->followers);
        if (is_divergent)
            target->masks = make_masks(emitter, &outside);
        jump(layout, &target->top);
        enter(layout, target->top);
        if (is_divergent)
            emitter->mask = read_masks(emitter, target->masks);
    }
    struct mask inside = emitter->mask;
    reset(layout, &block->children);
    emit_block(layout, block);
    LIST_EACH (const struct cfg_block *, child, block->children)
        emit_child(layout, child, inside);
    LIST_EACH (const struct cfg_block *, follower, block->followers)
        emit_child(layout, follower, outside);
}

// Loops and uniform branches weigh enough to be guarded: they must not run for no lane at all.
static unsigned weigh(const struct layout *layout, const struct cfg_block *block)
{
    if (cfg_is_header(block) ||
        (block->successors.count > 1 && !shape_of(layout, block)->is_divergent))
        return WORTH_SKIPPING + 1;
    unsigned weight = 0;
    EACH_INSTRUCTION (instruction, block->block) {
        LLVMOpcode opcode = ir_opcode(instruction);
        if (opcode == LLVMPHI || opcode == LLVMGetElementPtr || LLVMIsATerminatorInst(instruction))
            continue;
        bool is_costly = !ir_is_arithmetic(instruction) || ir_is_division(instruction) ||
                         opcode == LLVMFDiv || ir_calls_intrinsic(instruction, "llvm.sqrt");
        if (opcode == LLVMLoad || opcode == LLVMStore) {
            const struct shape *address = shapes_of(layout->shapes, ir_address(instruction));
            is_costly = address->stride[AXIS_LANE] != (int64_t)ir_size(ir_access_type(instruction));
        }
        weight += is_costly ? WORTH_SKIPPING + 1 : 1;
    }
    return weight;
}

void emit_body(struct emitter *emitter)
{
    const struct cfg *cfg = emitter->shapes->cfg;
    struct layout layout = {
        .emitter = emitter,
        .shapes = emitter->shapes,
        .targets = SCRATCH_NEW(struct target_block, cfg->blocks.count + 1),
        .function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir.builder)),
        .is_open = true,
    };
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        layout.targets[block->index + 1].weight_before =
            layout.targets[block->index].weight_before + weigh(&layout, block);
    emit_tree(&layout, cfg->blocks.items[0]);
    if (!layout.is_open)
        enter(&layout, new_block(&layout));
    build_at_end(LLVMGetInsertBlock(ir.builder));
}

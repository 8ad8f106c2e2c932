#include "compiler/passes/checks/footprint_accesses.h"

#include "compiler/analysis/affine.h"
#include "compiler/builtins/primitives.h"
#include "compiler/passes/checks/footprint_loops.h"

// A guard on what bounds a guard on an address still counts, but no further one.
enum { RELEVANCE_ROUNDS = 3, MAX_DEPTH = 6 };
enum { LOOK_BACK = 64, MAX_DISTANCE = 1 << 30 };

struct walk {
    struct describer *describer;
    struct objects *objects;
    const struct list *accesses;
    struct access_steps *steps;
    struct list *own;      // by block: its entries of `steps`
    struct list *children; // by block: those that it dominates, if an access lies below them
    unsigned unrolled;     // the loops around or before this block that may be unrolled
};

bool describe_can_reach(struct objects *objects, const struct memory_access *access)
{
    struct list roots = pointers_roots(access->address);
    LIST_EACH (LLVMValueRef, root, roots) {
        const struct bounds_object *object = objects_of(objects, root);
        if (!object || object->kind == WEFT_OBJECT_UNKNOWN)
            return false;
    }
    return true;
}

// ---- What is worth describing

static void add_relevant(struct describer *describer, LLVMValueRef start)
{
    struct list work = {0};
    list_add(&work, start);
    LIST_EACH (LLVMValueRef, value, work) {
        if (LLVMIsAConstant(value) || ir_is_floating(LLVMTypeOf(value)) ||
            !map_mark(&describer->relevant, value))
            continue;
        for (unsigned i = 0;
             (ir_is_arithmetic(value) || LLVMIsAPHINode(value)) && i < ir_operand_count(value); i++)
            list_add(&work, LLVMGetOperand(value, i));
    }
}

static bool touches_relevant(const struct describer *describer, LLVMValueRef value, unsigned depth)
{
    if (map_get(&describer->relevant, value) || ir_calls(value, PRIMITIVE_ITEM))
        return true;
    for (unsigned i = 0; depth && ir_is_arithmetic(value) && i < ir_operand_count(value); i++)
        if (touches_relevant(describer, LLVMGetOperand(value, i), depth - 1))
            return true;
    return false;
}

static bool ends_relevant_loop(const struct describer *describer, const struct cfg_block *block)
{
    if (!cfg_leaves_loop(block))
        return false;
    EACH_PHI (phi, block->loop->header->block)
        if (map_get(&describer->relevant, phi))
            return true;
    return false;
}

static void find_relevant(struct describer *describer, const struct list *accesses)
{
    LIST_EACH (const struct memory_access *, access, *accesses) {
        add_relevant(describer, access->address);
        add_relevant(describer, access->bytes);
    }
    for (unsigned round = 0; round < RELEVANCE_ROUNDS; round++)
        LIST_EACH (const struct cfg_block *, block, describer->cfg->blocks) {
            LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
            if (ir_opcode(branch) != LLVMBr || !LLVMIsConditional(branch))
                continue;
            LLVMValueRef condition = LLVMGetCondition(branch);
            if (describer->kernel->variant->checks || LLVMIsAPHINode(condition) ||
                touches_relevant(describer, condition, MAX_DEPTH) ||
                ends_relevant_loop(describer, block))
                add_relevant(describer, condition);
        }
}

// ---- The walk down the dominator tree

static struct weft_step access_step(const struct kernel *kernel, const struct bounds_object *object)
{
    if (object->kind != WEFT_OBJECT_ARGUMENT)
        return (struct weft_step){WEFT_STEP_ARRAY_ACCESS, .number = (int64_t)object->size};
    const struct kernel_argument *argument = &kernel->arguments[object->argument];
    return (struct weft_step){argument->kind == WEFT_ARGUMENT_LOCAL ? WEFT_STEP_LOCAL_ACCESS
                                                                    : WEFT_STEP_BUFFER_ACCESS,
                              .detail = object->argument, .number = argument->offset};
}

// Accesses of a block that are a constant apart, as to the members of a struct, count as one.
struct run {
    struct affine form; // of the lowest
    const struct memory_access *lowest;
    bool can_grow;
    int64_t end;         // of the highest, as the form's constant counts
    struct list members; // struct access_steps
};

// The search for races between commands takes each byte of a run to be accessed by one line.
static bool keeps_exact(const struct run *run, const struct memory_access *access,
                        const struct affine *form)
{
    return access->site.line == run->lowest->site.line &&
           ir_is_atomic(access->instruction) == ir_is_atomic(run->lowest->instruction) &&
           form->constant <= run->end &&
           form->constant + (int64_t)access->site.bytes >= run->form.constant;
}

static bool join(const struct kernel *kernel, struct run *run, const struct memory_access *access,
                 const struct affine *form)
{
    if (access->kinds != run->lowest->kinds || !affine_same_terms(&run->form, form) ||
        (kernel->variant->checks && !keeps_exact(run, access, form)))
        return false;
    if (form->constant < run->form.constant) {
        run->form.constant = form->constant;
        run->lowest = access;
    }
    int64_t end = form->constant + (int64_t)access->site.bytes;
    run->end = end > run->end ? end : run->end;
    return true;
}

static struct list find_runs(const struct walk *walk, const struct cfg_block *block)
{
    struct list runs = {0}, open = {0};
    LIST_EACH (struct access_steps *, steps, walk->own[block->index]) {
        const struct memory_access *access = walk->accesses->items[steps - walk->steps];
        struct run *own = SCRATCH_NEW(struct run, 1), *run = own;
        own->lowest = access;
        own->can_grow = access->site.bytes && access->site.bytes < MAX_DISTANCE &&
                        affine_of(access->address, &(struct affine_rules){0}, &own->form) &&
                        own->form.constant > -MAX_DISTANCE && own->form.constant < MAX_DISTANCE;
        own->end = own->form.constant + (int64_t)access->site.bytes;
        for (unsigned back = 1;
             own->can_grow && run == own && back <= open.count && back <= LOOK_BACK; back++)
            if (join(walk->describer->kernel, open.items[open.count - back], access, &own->form))
                run = open.items[open.count - back];
        if (run == own)
            list_add(&runs, own);
        if (run == own && own->can_grow)
            list_add(&open, own);
        list_add(&run->members, steps);
    }
    return runs;
}

static void describe_caption(struct describer *describer, const struct memory_access *access,
                             unsigned root_count)
{
    unsigned bits = WEFT_CAPTION | (ir_is_atomic(access->instruction) ? WEFT_CAPTION_ATOMIC : 0) |
                    (root_count > 1 ? WEFT_CAPTION_EITHER : 0);
    describe_step(describer,
                  (struct weft_step){WEFT_STEP_CONSTANT, .detail = bits,
                                     .number = access->site.file ? 0 : access->site.line});
}

// Whether every way on from a block's dominator leads to it, as to the end of an `if`. The body of
// `if (a || b)` has several ways in too, and no such promise.
static bool is_unavoidable(const struct cfg_block *join)
{
    struct list work = {0};
    struct map seen = {0};
    list_add_once(&work, &seen, join->dominator);
    LIST_EACH (const struct cfg_block *, block, work) {
        if (!cfg_dominates(join->dominator, block) ||
            ir_opcode(LLVMGetBasicBlockTerminator(block->block)) == LLVMRet)
            return false;
        LIST_EACH (struct cfg_block *, next, block->successors)
            if (next != join)
                list_add_once(&work, &seen, next);
    }
    return true;
}

static void describe_run(const struct walk *walk, const struct run *run)
{
    struct describer *describer = walk->describer;
    const struct memory_access *access = run->lowest;
    uint16_t offset = describe_value(describer, access->address);
    uint16_t bytes = run->can_grow ? describe_constant(describer, run->end - run->form.constant)
                                   : describe_true_value(describer, access->bytes, false);
    struct list roots = pointers_roots(access->address);
    if (describer->kernel->variant->checks)
        describe_caption(describer, access, roots.count);
    unsigned first = describer->program->count;
    LIST_EACH (LLVMValueRef, root, roots) {
        struct weft_step step = access_step(describer->kernel, objects_of(walk->objects, root));
        step.bits = access->kinds;
        step.left = offset;
        step.right = bytes;
        describe_step(describer, step);
    }
    LIST_EACH (struct access_steps *, steps, run->members)
        if (!describer->is_full)
            *steps = (struct access_steps){first, describer->program->count};
}

static void describe_tree(struct walk *walk, const struct cfg_block *block)
{
    struct describer *describer = walk->describer;
    const struct list *children = &walk->children[block->index];
    uint16_t unroll = cfg_is_header(block) ? describe_loop(describer, block->loop) : 0;
    walk->unrolled += unroll != 0;
    struct list runs = find_runs(walk, block);
    LIST_EACH (const struct run *, run, runs)
        describe_run(walk, run);
    for (unsigned i = 0; i < children->count && !describer->is_full; i++) {
        const struct cfg_block *child = children->items[i];
        struct list assumptions = {0};
        bool has_one_way_in = child->predecessors.count == 1 ||
                              (cfg_is_header(child) && child->predecessors.count == 2);
        bool is_sure = has_one_way_in && describe_edge(describer, block, child, &assumptions);
        // What the last child learns lasts only as long as what its parent did.
        bool is_last = i + 1 == children->count;
        struct describer_scope scope =
            is_last ? (struct describer_scope){0} : describe_scope(describer);
        describe_assumptions(describer, &assumptions);
        if (describer->kernel->variant->checks && !is_sure &&
            (has_one_way_in || !is_unavoidable(child)))
            describe_doubt(describer);
        uint16_t skip = walk->unrolled && assumptions.count
                            ? describe_binary(describer, WEFT_STEP_SKIP, 0, 0, 0)
                            : 0;
        describe_tree(walk, child);
        describe_end_span(describer, skip);
        if (!is_last)
            describe_end_scope(describer, scope,
                               (struct weft_step){WEFT_STEP_FORGET, .left = scope.mark});
    }
    describe_end_span(describer, unroll);
    walk->unrolled -= unroll != 0;
}

struct describer *describe_accesses(struct objects *objects, const struct cfg *cfg,
                                    const struct list *accesses, struct access_steps *steps)
{
    struct describer *describer = SCRATCH_NEW(struct describer, 1);
    *describer = (struct describer){.kernel = objects->kernel, .cfg = cfg};
    describe_constant(describer, 0); // what a step's unused operands name
    if (!accesses->count)
        return describer;
    find_relevant(describer, accesses);
    struct walk walk = {describer,
                        objects,
                        accesses,
                        steps,
                        SCRATCH_NEW(struct list, cfg->blocks.count),
                        SCRATCH_NEW(struct list, cfg->blocks.count),
                        0};
    bool *is_needed = SCRATCH_NEW(bool, cfg->blocks.count);
    for (unsigned i = 0; i < accesses->count; i++) {
        const struct cfg_block *block =
            cfg_block_of(cfg, ((const struct memory_access *)accesses->items[i])->instruction);
        list_add(&walk.own[block->index], &steps[i]);
        for (; block && !is_needed[block->index]; block = block->dominator)
            is_needed[block->index] = true;
    }
    LIST_EACH (struct cfg_block *, block, cfg->blocks)
        if (block->dominator && is_needed[block->index])
            list_add(&walk.children[block->dominator->index], block);
    describe_tree(&walk, cfg->blocks.items[0]);
    return describer;
}

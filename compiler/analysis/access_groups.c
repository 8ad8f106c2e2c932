#include "compiler/analysis/access_groups.h"

#include "compiler/analysis/alias.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COMPONENTS = 16, MAX_OPEN_RUNS = 32, MAX_PASSED = 32, MAX_BUFFERED_LOOP = 400 };

struct member {
    LLVMValueRef instruction;
    int64_t offset;
    unsigned position;
};

// Accesses that differ only by constant offsets, and that may all be moved to one place.
struct run {
    struct affine address;
    struct list members;
    struct list passed; // for loads, the stores to other fields that a later member must cross
};

struct finder {
    const struct shapes *shapes;
    struct map groups;
    struct list open; // runs
};

static bool is_load(LLVMValueRef access)
{
    return ir_opcode(access) == LLVMLoad;
}

static LLVMValueRef first_of(const struct run *run)
{
    return ((const struct member *)run->members.items[0])->instruction;
}

static uint64_t element_size(LLVMValueRef access)
{
    return ir_size(ir_element_type(ir_access_type(access)));
}

static bool may_overlap(const struct shapes *shapes, LLVMValueRef access, LLVMValueRef other)
{
    return alias_is_possible(access, other, shapes->scope != SHAPE_CALLEE);
}

static bool is_candidate(const struct shapes *shapes, LLVMValueRef access)
{
    if (!ir_address(access) || !access_can_widen(access) || LLVMGetVolatile(access) ||
        ir_is_pointer(ir_element_type(ir_access_type(access))))
        return false;
    int64_t stride = shape_likely(shapes_of(shapes, ir_address(access)));
    return access_classify(access_of(access), shapes->tile.extent[AXIS_LANE], stride).kind >=
           ACCESS_STRIDED;
}

static int by_offset(const void *left, const void *right)
{
    const struct member *first = *(const struct member *const *)left;
    const struct member *second = *(const struct member *const *)right;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static void bundle_members(struct finder *finder, void *const *members, unsigned count)
{
    struct access_group *group = SCRATCH_NEW(struct access_group, 1);
    const struct member *leader = NULL;
    for (unsigned i = 0; i < count; i++) {
        const struct member *member = members[i];
        if (!leader || (member->position < leader->position) == is_load(member->instruction)) {
            leader = member;
            group->leader = member->instruction;
            group->leader_component = group->components;
        }
        list_add(&group->members, member->instruction);
        group->components += ir_component_count(ir_access_type(member->instruction));
        map_put(&finder->groups, member->instruction, group);
    }
}

static void close_run(struct finder *finder, struct run *run)
{
    struct list *members = &run->members;
    int64_t size = (int64_t)element_size(first_of(run));
    // Members that reach into the next lane's elements would spoil a strided access.
    int64_t stride = shape_likely(shapes_of(finder->shapes, ir_address(first_of(run))));
    int64_t most = stride > 0 && stride / size < MAX_COMPONENTS ? stride / size : MAX_COMPONENTS;
    qsort((void *)members->items, members->count, sizeof *members->items, by_offset);
    for (unsigned start = 0, end; start < members->count; start = end) {
        int64_t first = ((const struct member *)members->items[start])->offset, components = 0;
        for (end = start; end < members->count; end++) {
            const struct member *member = members->items[end];
            unsigned own = ir_component_count(ir_access_type(member->instruction));
            if (end > start &&
                (member->offset != first + components * size || components + own > most))
                break;
            components += own;
        }
        bundle_members(finder, members->items + start, end - start);
    }
}

static bool can_join(const struct shapes *shapes, const struct run *run, LLVMValueRef access,
                     const struct affine *address)
{
    LLVMValueRef first = first_of(run);
    if (!kernel_may(shapes->kernel, WEFT_OPT_ACCESS_GROUPS) || is_load(first) != is_load(access) ||
        element_size(first) != element_size(access) || !affine_same_terms(&run->address, address) ||
        memcmp(shapes_of(shapes, first)->stride, shapes_of(shapes, access)->stride,
               sizeof shapes_of(shapes, first)->stride) != 0)
        return false;
    LIST_EACH (LLVMValueRef, store, run->passed)
        if (!alias_are_other_fields(store, access))
            return false;
    // Stores that overlap must keep their order.
    LIST_EACH (const struct member *, member, run->members) {
        int64_t distance = (int32_t)(address->constant - member->offset);
        if (!is_load(access) && distance < (int64_t)ir_size(ir_access_type(member->instruction)) &&
            -distance < (int64_t)ir_size(ir_access_type(access)))
            return false;
    }
    return true;
}

// Whether a run may stay open past an instruction that is not in it. Its stores will move down, and
// later loads up. `p[i].x += a; p[i].y += b` thus needs one load and one store.
static bool pass(const struct shapes *shapes, struct run *run, LLVMValueRef instruction)
{
    LLVMValueRef first = first_of(run);
    if ((is_load(first) && is_load(instruction) && !ir_is_atomic(instruction)) ||
        !may_overlap(shapes, first, instruction))
        return true;
    if (!ir_address(instruction) || ir_is_atomic(instruction) || LLVMGetVolatile(instruction))
        return false;
    if (is_load(first)) {
        list_add(&run->passed, instruction);
        return run->passed.count <= MAX_PASSED;
    }
    LIST_EACH (const struct member *, member, run->members)
        if (!alias_are_other_fields(member->instruction, instruction))
            return false;
    return true;
}

// Stores that are still open may move down past the run's first load, so its later loads would
// cross them too.
static struct run *open_run(struct finder *finder, LLVMValueRef first, const struct affine *address)
{
    struct run *run = SCRATCH_NEW(struct run, 1);
    run->address = *address;
    LIST_EACH (const struct run *, other, finder->open)
        if (is_load(first) && !is_load(first_of(other)) &&
            may_overlap(finder->shapes, first, first_of(other)))
            LIST_EACH (const struct member *, member, other->members)
                list_add(&run->passed, member->instruction);
    list_add(&finder->open, run);
    return run;
}

static void visit(struct finder *finder, LLVMValueRef instruction, unsigned position)
{
    struct affine address;
    bool is_member = is_candidate(finder->shapes, instruction) &&
                     affine_low_32(ir_address(instruction), &address);
    struct run *joined = NULL;
    unsigned kept = 0;
    for (unsigned i = 0; i < finder->open.count; i++) {
        struct run *run = finder->open.items[i];
        if (is_member && !joined && can_join(finder->shapes, run, instruction, &address))
            joined = run;
        if (run != joined &&
            (!pass(finder->shapes, run, instruction) || finder->open.count - i >= MAX_OPEN_RUNS))
            close_run(finder, run);
        else
            finder->open.items[kept++] = run;
    }
    finder->open.count = kept;
    if (!is_member)
        return;
    if (!joined)
        joined = open_run(finder, instruction, &address);
    struct member *member = SCRATCH_NEW(struct member, 1);
    *member = (struct member){instruction, address.constant, position};
    list_add(&joined->members, member);
}

struct access_type access_group_type(const struct access_group *group)
{
    struct access_type type = access_of(group->leader);
    type.components = group->components;
    return type;
}

const struct access_group *access_group_of(const struct map *groups, LLVMValueRef access)
{
    struct access_group *group = map_get(groups, access);
    if (group)
        return group;
    group = SCRATCH_NEW(struct access_group, 1);
    *group = (struct access_group){.leader = access, .components = access_of(access).components};
    list_add(&group->members, access);
    return group;
}

// Moving iterations' worth at once reorders the access with the rest of its loop. That is safe
// beside an access that stays on the same element, as an update in place does.
static bool is_independent(const struct shapes *shapes, const struct access_group *group,
                           const struct cfg_loop *loop)
{
    unsigned size = 0;
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        EACH_INSTRUCTION (other, ((const struct cfg_block *)shapes->cfg->blocks.items[i])->block) {
            size++;
            bool reads = is_load(other) && !ir_is_atomic(other);
            if ((reads ? is_load(group->leader) : !is_load(other) && !ir_has_effects(other)) ||
                list_has(&group->members, other) || !may_overlap(shapes, group->leader, other))
                continue;
            LLVMValueRef load = reads ? other : group->leader,
                         store = reads ? group->leader : other;
            if (group->members.count > 1 || !is_load(load) || ir_opcode(store) != LLVMStore ||
                ir_address(load) != ir_address(store) ||
                ir_access_type(load) != ir_access_type(store) || !ir_precedes(load, store))
                return false;
        }
    return size <= MAX_BUFFERED_LOOP;
}

// Whether one test for each copy of the access tells how many iterations its lanes have left. Where
// lanes read their own bounds, as in a sparse matrix, they seldom run a whole block together.
static bool can_look_ahead(const struct shapes *shapes, const struct access_group *group)
{
    const struct shape *counter = shapes_of(shapes, group->count.counter);
    const struct shape *bound = shapes_of(shapes, group->count.bound);
    for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++)
        if ((counter->stride[axis] || bound->stride[axis]) &&
            shapes_of(shapes, group->leader)->stride[axis] != SHAPE_IRREGULAR)
            return false;
    return !shape_is_varying(bound) || bound->is_early;
}

static void consider_row_buffer(const struct shapes *shapes, const struct cfg_block *block,
                                struct access_group *group)
{
    const struct cfg_loop *loop = block->loop;
    struct access_type type = access_packed(access_group_type(group));
    unsigned lanes = shapes->tile.extent[AXIS_LANE], iterations = lanes / type.components;
    LLVMValueRef address = ir_address(group->leader);
    int64_t step;
    if (!loop || !kernel_may(shapes->kernel, WEFT_OPT_ROW_BUFFERS) ||
        !cfg_dominates(block, loop->latch) || iterations < 2 || lanes % type.components ||
        access_classify(type, lanes, shape_likely(shapes_of(shapes, address))).kind <
            ACCESS_GATHER ||
        !induction_constant_step(shapes->cfg, loop, address, &step) ||
        step != (int64_t)type.components * type.element_size ||
        !induction_count(shapes->cfg, loop, &group->count) || !can_look_ahead(shapes, group) ||
        !is_independent(shapes, group, loop))
        return;
    group->iterations = iterations;
    group->loop = loop;
}

struct map access_groups_find(const struct shapes *shapes)
{
    struct finder finder = {.shapes = shapes};
    if (shapes->tile.extent[AXIS_LANE] == 1 || shapes->kernel->keeps_vectors ||
        !kernel_assumes(shapes->kernel, WEFT_ASSUME_SMALL))
        return finder.groups;
    LIST_EACH (const struct cfg_block *, block, shapes->cfg->blocks) {
        unsigned position = 0;
        EACH_INSTRUCTION (instruction, block->block)
            if (is_load(instruction) || ir_has_effects(instruction))
                visit(&finder, instruction, position++);
        LIST_EACH (struct run *, run, finder.open)
            close_run(&finder, run);
        finder.open.count = 0;
        EACH_INSTRUCTION (instruction, block->block) {
            struct access_group *group = map_get(&finder.groups, instruction);
            if (group && group->leader == instruction)
                consider_row_buffer(shapes, block, group);
        }
    }
    return finder.groups;
}

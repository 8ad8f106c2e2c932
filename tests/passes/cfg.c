// Dominators, loops, the nesting order, liveness and divergence, on small functions in LLVM's text.
#include "compiler/ir/cfg.h"

#include "compiler/analysis/uniformity.h"
#include "tests/harness/harness.h"

#include <llvm-c/IRReader.h>
#include <string.h>

static struct cfg *cfg;

// In `body`, %v varies between lanes.
static void parse(const char *body)
{
    static LLVMContextRef context;
    context = context ? context : LLVMContextCreate();
    if (ir.module)
        ir_end();
    const char *text = scratch_format("define void @f(i1 %%v, i32 %%n) {\n%s\n}", body);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    LLVMModuleRef module;
    char *message;
    if (LLVMParseIRInContext2(context, buffer, &module, &message))
        harness_abandon("%s", message);
    LLVMDisposeMemoryBuffer(buffer);
    ir_begin(module);
    cfg = cfg_build(LLVMGetFirstFunction(module));
}

static struct cfg_block *block(const char *name)
{
    EACH_BLOCK (candidate, cfg->function)
        if (!strcmp(LLVMGetBasicBlockName(candidate), name))
            return cfg_find(cfg, candidate);
    harness_abandon("no block %s", name);
}

static const struct shapes *analyse(void)
{
    static const struct weft_variant variant;
    static const struct kernel kernel = {.variant = &variant};
    return uniformity_analyse(&kernel, cfg, (struct tile){.extent = {8, 1, 1}}, SHAPE_CALLEE);
}

static const char nested_loops[] = "entry: br label %outer\n"
                                   "outer: br i1 poison, label %before, label %done\n"
                                   "before: br label %inner\n"
                                   "inner: br i1 %v, label %body, label %escape\n"
                                   "body: br i1 poison, label %inner, label %latch\n"
                                   "escape: br label %end\n"
                                   "latch: br label %outer\n"
                                   "done: br label %end\n"
                                   "end: ret void\n"
                                   "dead: br label %end\n";

TEST(finds_dominators)
{
    parse(nested_loops);
    CHECK(block("end")->dominator == block("outer"));
    CHECK(block("latch")->dominator == block("body"));
    CHECK(cfg_dominates(block("inner"), block("escape")));
    CHECK(!cfg_dominates(block("inner"), block("end")));
    CHECK(!block("dead"));
}

TEST(finds_loops_and_their_exits)
{
    parse(nested_loops);
    const struct cfg_loop *inner = block("body")->loop, *outer = block("latch")->loop;
    CHECK(inner->header == block("inner") && inner->latch == block("body"));
    CHECK(outer->header == block("outer") && outer->latch == block("latch"));
    CHECK(inner->parent == outer && inner->depth == 2 && !block("escape")->loop);
    CHECK(inner->exits.count == 2 && list_has(&inner->exits, block("latch")));
    CHECK(outer->exits.count == 2 && list_has(&outer->exits, block("escape")));
}

TEST(orders_blocks_so_that_loops_are_whole)
{
    parse(nested_loops);
    CHECK(list_has(&block("inner")->followers, block("latch")));
    CHECK(list_has(&block("outer")->followers, block("escape")));
    CHECK(block("escape")->index > block("latch")->index);
    LIST_EACH (const struct cfg_block *, from, cfg->blocks)
        LIST_EACH (const struct cfg_block *, to, from->successors)
            CHECK(cfg_is_back_edge(from, to) == (cfg_is_header(to) && to->loop->latch == from));
}

static void note_live(void *context, LLVMValueRef value, struct cfg_block *live)
{
    (void)value;
    list_add(context, live);
}

TEST(a_value_is_live_around_the_loop_that_uses_it)
{
    parse("entry: %x = add i32 %n, 1\n br label %top\n"
          "top: %y = add i32 %x, 1\n br label %latch\n"
          "latch: br i1 %v, label %top, label %end\n"
          "end: ret void\n");
    struct list live = {0};
    struct cfg_liveness liveness = cfg_liveness(cfg, note_live, &live);
    cfg_live_ranges(&liveness, LLVMGetFirstInstruction(block("entry")->block));
    CHECK(live.count == 2 && list_has(&live, block("top")) && list_has(&live, block("latch")));
}

TEST(a_uniform_branch_under_a_divergent_one_makes_no_join)
{
    parse("entry: br i1 %v, label %then, label %end\n"
          "then: br i1 poison, label %left, label %merge\n"
          "left: br label %merge\n"
          "merge: br label %end\n"
          "end: ret void\n");
    const struct shapes *shapes = analyse();
    CHECK(shapes->blocks[0].reconvergence == block("end"));
    CHECK(shapes->blocks[block("end")->index].is_join);
    CHECK(!shapes->blocks[block("merge")->index].is_join);
    CHECK(shapes_is_masked(shapes, block("then")));
    CHECK(!shapes_is_masked(shapes, block("left")) && !shapes_is_masked(shapes, block("end")));
}

TEST(a_divergent_exit_makes_every_loop_that_it_leaves_divergent)
{
    parse(nested_loops);
    const struct shapes *shapes = analyse();
    CHECK(shapes->divergent_loops[block("inner")->loop->index]);
    CHECK(shapes->divergent_loops[block("outer")->loop->index]);
    CHECK(shapes->blocks[block("done")->index].is_join);
}

TEST(a_branch_that_meets_within_an_iteration_leaves_its_loop_uniform)
{
    parse("entry: br label %top\n"
          "top: br i1 %v, label %then, label %latch\n"
          "then: br label %latch\n"
          "latch: br i1 poison, label %top, label %end\n"
          "end: ret void\n");
    CHECK(!analyse()->divergent_loops[0]);
}

// Each workaround for a fault of LLVM's has an input in llvm_bugs/ that goes straight to LLVM's own
// tools. Its test passes while LLVM has the fault, and otherwise says that the workaround can go.
// Nothing is run, so any CPU will do.
#include "tests/harness/harness.h"

#include <limits.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LLC WEFT_LLVM_BINDIR "/llc"
#define OPT WEFT_LLVM_BINDIR "/opt"
#define AVX2 "-mcpu=x86-64-v3"
#define AVX512 "-mcpu=x86-64-v4"

// The limit is on CPU time, so a busy machine cannot look like a loop. Each input needs 0.1 s.
enum { OUT_OF_TIME = 128 + SIGKILL };
static const char limited[] = "ulimit -c 0; ulimit -t 2; exec \"$@\"";

static struct harness_outcome run(const char *tool, const char *flag, const char *input)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, WEFT_SOURCE_DIR "/tests/passes/llvm_bugs/%s.ll", input);
    const char *triple = "-mtriple=x86_64-linux-gnu";
    const char *command[] = {"/bin/sh",
                             "-c",
                             limited,
                             "sh",
                             tool,
                             triple,
                             flag,
                             path,
                             "-o",
                             "-",
                             !strcmp(tool, OPT) ? "-S" : NULL,
                             NULL};
    return harness_command(command, (const char *[]){"LLVM_DISABLE_SYMBOLIZATION=1", NULL});
}

// Any other failure, such as an input that no longer parses, says nothing about the workaround.
static void judge(const char *workaround, struct harness_outcome outcome, bool has_fault)
{
    if (outcome.status)
        CHECK_THAT(has_fault, "the input for %s fails in a new way (%d):\n%s", workaround,
                   outcome.status, outcome.output);
    else
        CHECK_THAT(has_fault, "workaround %s can go:\n%s", workaround, outcome.output);
    free(outcome.output);
}

// `fault` is an extended regular expression, in which `.` matches a newline too.
static void expect_output(const char *workaround, struct harness_outcome outcome, const char *fault)
{
    regex_t pattern;
    if (regcomp(&pattern, fault, REG_EXTENDED | REG_NOSUB))
        harness_abandon("`%s` is no regular expression", fault);
    judge(workaround, outcome, !outcome.status && !regexec(&pattern, outcome.output, 0, NULL, 0));
    regfree(&pattern);
}

static void expect_crash(const char *workaround, struct harness_outcome outcome)
{
    judge(workaround, outcome, outcome.status > 128 && outcome.status != OUT_OF_TIME);
}

static void expect_endless_loop(const char *workaround, struct harness_outcome outcome)
{
    judge(workaround, outcome, outcome.status == OUT_OF_TIME);
}

// ---- Wrong code

TEST(lone_store_is_too_wide)
{
    expect_output("passes/llvm_bugs/lone_stores.c", run(LLC, AVX512, "lone_store"),
                  "vmov(q|lps|sd)\t%xmm0, \\(%rdi\\)");
}

// Nothing comes between the store under the whole mask and the spill.
TEST(spill_drops_the_padding_of_a_mask)
{
    expect_output("passes/llvm_bugs/pad_masks.c", run(LLC, AVX512, "padded_mask"),
                  "\\(%rdi\\) \\{%k1\\}\n\tkmovw\t%k1, [^\n]*Spill\n([^k]*\n)*"
                  "\tkmovw\t[^\n]*Reload\n\tvmovdqu32");
}

TEST(masked_load_moves_past_a_store)
{
    expect_output("pin_masked_loads() in kernel/run_llvm.c",
                  run(OPT, "-passes=instcombine<no-verify-fixpoint>", "masked_load"),
                  "call void @llvm.masked.store.*= call [^\n]*@llvm.masked.load");
}

TEST(fix_irreducible_misses_an_edge)
{
    expect_output("break-crit-edges in kernel/run_llvm.c",
                  run(OPT, "-passes=fix-irreducible", "irreducible"),
                  "br i1 %goes_first, label %first, label %irr.guard");
}

// ---- Crashes and endless loops

TEST(masked_step_never_compiles)
{
    expect_endless_loop("passes/llvm_bugs/masked_steps.c", run(LLC, AVX512, "masked_step"));
}

TEST(long_vector_of_threes_never_compiles)
{
    expect_endless_loop("for vectors of three in cost/tile_plan.c",
                        run(LLC, AVX512, "vectors_of_three"));
}

TEST(narrow_permutation_crashes)
{
    expect_crash("permute()'s widening in vectorise/sub_groups.c", run(LLC, AVX512, "permutation"));
}

TEST(scalariser_crashes_past_the_end)
{
    expect_crash("instsimplify in RUN_LLVM_SCALARISE",
                 run(OPT, "-passes=scalarizer", "scalariser"));
}

// ---- Slow code

TEST(saturating_conversion_is_scalar)
{
    expect_output("passes/finish/conversions.c", run(LLC, AVX512, "saturation"), "vcvttss2si");
}

TEST(gather_loses_its_base)
{
    expect_output("passes/finish/gather_bases.c", run(LLC, AVX512, "gather_base"), "vgatherqps");
}

TEST(mask_is_packed_between_blocks)
{
    expect_output("passes/finish/widen_masks.c", run(LLC, AVX2, "mask_phi"), "vpackssdw");
}

TEST(blend_becomes_a_masked_store)
{
    expect_output("move_unmasked()'s freeze in vectorise/memory/choose_access.c",
                  run(LLC, AVX512, "blend"), "\\(%rdi\\) \\{%k");
}

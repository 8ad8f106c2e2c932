// native_rsqrt starts from the CPU's estimate, which differs between instruction sets.
#include "tests/builtins/evaluate.h"

#include <math.h>

enum { COUNT = 1 << 16, SPECIALS = 6 };

static float inputs[COUNT] = {0.0F, -0.0F, INFINITY, -1, NAN, 0x1p-140F};

static void run(const char *expression, const char *options, float *results)
{
    evaluate(&(struct evaluation){expression, "float", "float", sizeof(float), sizeof(float), COUNT,
                                  .inputs = {inputs}, .options = options},
             results);
}

static void check_bound(const float *results)
{
    for (size_t i = SPECIALS; i < COUNT; i++) {
        double exact = 1 / sqrt((double)inputs[i]), ulp = ldexp(1, ilogb(exact) - 23);
        if (!CHECK_THAT(fabs(results[i] - exact) <= 2 * ulp, "%a gives %a", inputs[i], results[i]))
            break;
    }
}

CHILD_TEST(on_one_instruction_set)
{
    static float first[COUNT], other[COUNT];
    for (size_t i = SPECIALS; i < COUNT; i++)
        inputs[i] = ldexpf(1 + (float)(evaluate_random() >> 41) * 0x1p-23F, (int)(i % 254) - 126);
    run("native_rsqrt(a)", "-weft-width=1", first);
    check_bound(first);
    CHECK(first[0] == INFINITY && first[1] == -INFINITY && first[2] == 0);
    CHECK(isnan(first[3]) && isnan(first[4]) && first[5] >= 0x1.fffp69F);
    static const char *const forms[][2] = {
        {"native_rsqrt(a)", ""},
        {"native_rsqrt(a)", "-weft-width=2"},
        {"native_rsqrt(a)", "-weft-width=32"},
        {"native_rsqrt(a)", "-cl-opt-disable"},
        {"native_rsqrt((float3)(b, c, a)).z", "-weft-width=4"},
    };
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        run(forms[form][0], forms[form][1], other);
        size_t same = SPECIALS;
        while (same < COUNT && other[same] == first[same])
            same++;
        CHECK_THAT(same == COUNT, "%s differs with `%s`", forms[form][0], forms[form][1]);
    }
    run("rsqrt(a)", "-cl-fast-relaxed-math", other);
    check_bound(other);
}

TEST(every_width_gives_the_same_close_result)
{
    harness_check_child("on_one_instruction_set", NULL);
#ifdef __x86_64__
    harness_check_child("on_one_instruction_set", (const char *[]){"WEFT_ISA=avx2", NULL});
    harness_check_child("on_one_instruction_set", (const char *[]){"WEFT_ISA=sse4.2", NULL});
#endif
}

// The instruction set that follows from what an x86-64 CPU and its operating system offer.
#include "support/cpu.h"
#include "tests/harness/harness.h"

#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

static const struct cpuid everything = {~0U, ~0U, ~0U, ~0U, ~0U, ~0U};

static struct cpu describe(struct cpuid id)
{
    unsetenv("WEFT_ISA");
    return cpu_describe_x86_64(&id);
}

#define CHECK_WITHOUT(word, bits, expected)                                                        \
    do {                                                                                           \
        struct cpuid id = everything;                                                              \
        id.word &= ~(uint32_t)(bits);                                                              \
        CHECK_CONTAINS(describe(id).isa, expected);                                                \
    } while (0)

TEST(registers_that_the_system_does_not_save_are_not_used)
{
    CHECK_WITHOUT(saved_state, 0, "avx512");
    for (int bit = 5; bit <= 7; bit++)
        CHECK_WITHOUT(saved_state, 1 << bit, "avx2");
    for (int bit = 1; bit <= 2; bit++)
        CHECK_WITHOUT(saved_state, 1 << bit, "sse4.2");
}

TEST(a_level_needs_all_of_its_features)
{
    CHECK_WITHOUT(structured_b, bit_AVX512VL, "avx2");
    CHECK_WITHOUT(structured_b, bit_BMI2, "sse4.2");
    CHECK_WITHOUT(basic, bit_AVX, "sse4.2");
    CHECK_WITHOUT(basic, bit_FMA, "sse4.2");
    CHECK_WITHOUT(extended, bit_LZCNT, "sse4.2");
}

TEST(extras_come_only_with_their_level)
{
    struct cpuid id = everything;
    id.structured_c = bit_AVX512VNNI;
    CHECK(!strcmp(describe(id).features, "+fast-gather,+avx512vnni"));
    id.saved_state = 7;
    CHECK(!strcmp(describe(id).features, "+fast-gather"));
}

TEST(this_machine_is_read_as_the_compilers_library_reads_it)
{
    struct cpu cpu = describe(cpuid_read());
    CHECK_EQUAL(cpu.has_gather, __builtin_cpu_supports("avx2") != 0);
    CHECK_EQUAL(cpu.has_scatter, __builtin_cpu_supports("avx512vl") != 0);
    CHECK_EQUAL(strstr(cpu.features, "vnni") != NULL, __builtin_cpu_supports("avx512vnni") != 0);
    CHECK(!cpu.lacks && cpu.model);
}

CHILD_TEST(find_no_device)
{
    cl_uint count = 1;
    CHECK_CODE(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_ALL, 0, NULL, &count),
               CL_DEVICE_NOT_FOUND);
    CHECK_EQUAL(count, 0);
}

TEST(a_cpu_that_is_too_old_is_named_as_the_cause)
{
    const char *settings[] = {"OCL_ICD_VENDORS=" DRIVER_ON_OLD_CPU, NULL};
    CHECK(harness_count_output("find_no_device", settings,
                               "kernels need SSE4.2, which this CPU lacks"));
}

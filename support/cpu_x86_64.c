#include "support/cpu.h"
#include "support/settings.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <stdio.h>
#include <string.h>

// Bits of XCR0. An instruction faults unless the system saves its registers, whatever CPUID says.
#define STATE_AVX 0x06U
#define STATE_AVX512 0xe0U

enum level { LEVEL_SSE42, LEVEL_AVX2, LEVEL_AVX512 };

static bool has_all(uint32_t word, uint32_t bits)
{
    return (word & bits) == bits;
}

static const char *lacking_feature(const struct cpuid *id)
{
    static const struct {
        uint32_t bit;
        const char *name;
    } needed[] = {{bit_SSE4_2, "SSE4.2"}, {bit_SSE4_1, "SSE4.1"}, {bit_SSSE3, "SSSE3"},
                  {bit_SSE3, "SSE3"},     {bit_POPCNT, "POPCNT"}, {bit_CMPXCHG16B, "CMPXCHG16B"}};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!has_all(id->basic, needed[i].bit))
            return needed[i].name;
    return NULL;
}

static enum level highest_level(const struct cpuid *id)
{
    if (!has_all(id->saved_state, STATE_AVX) ||
        !has_all(id->basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
        !has_all(id->structured_b, bit_AVX2 | bit_BMI | bit_BMI2) ||
        !has_all(id->extended, bit_LZCNT))
        return LEVEL_SSE42;
    if (!has_all(id->saved_state, STATE_AVX512) ||
        !has_all(id->structured_b,
                 bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL))
        return LEVEL_AVX2;
    return LEVEL_AVX512;
}

static const char *features_of(enum level level, const struct cpuid *id)
{
    static const struct {
        uint32_t bit;
        const char *name;
    } extras[] = {{bit_AVX512VBMI, "avx512vbmi"},
                  {bit_AVX512VBMI2, "avx512vbmi2"},
                  {bit_AVX512VNNI, "avx512vnni"},
                  {bit_AVX512BITALG, "avx512bitalg"},
                  {bit_AVX512VPOPCNTDQ, "avx512vpopcntdq"}};
    static char features[256];
    // Without this LLVM splits every AVX2 gather, and the vectoriser could not choose.
    strcpy(features, level >= LEVEL_AVX2 ? "+fast-gather" : "");
    for (size_t i = 0; level >= LEVEL_AVX512 && i < sizeof extras / sizeof *extras; i++) {
        size_t used = strlen(features);
        if (has_all(id->structured_c, extras[i].bit))
            snprintf(features + used, sizeof features - used, ",+%s", extras[i].name);
    }
    return features;
}

struct cpu cpu_describe_x86_64(const struct cpuid *id)
{
    static const char *const names[] = {"sse4.2", "avx2", "avx512", NULL};
    static const char *const baselines[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};
    enum level level = settings_choice("WEFT_ISA", names, LEVEL_AVX512);
    if (level > highest_level(id))
        level = highest_level(id);
    bool avx2 = level >= LEVEL_AVX2;
    bool avx512 = level >= LEVEL_AVX512;
    return (struct cpu){
        .isa = names[level],
        .triple = "x86_64-unknown-linux-gnu",
        .baseline = baselines[level],
        .features = features_of(level, id),
        .lacks = lacking_feature(id),
        .model = id->signature,
        .vector_bits = 128U << level,
        .vector_registers = avx512 ? 32 : 16,
        .has_fma = avx2,
        .has_half_conversions = avx2,
        .has_masked_memory = avx2,
        .has_mask_registers = avx512,
        .has_gather = avx2,
        .has_scatter = avx512,
    };
}

#endif

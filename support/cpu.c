#include "support/cpu.h"

#include "support/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static struct cpu host;

#if defined(__x86_64__)

#include <cpuid.h>
#include <sys/platform/x86.h>

enum level { LEVEL_SSE42, LEVEL_AVX2, LEVEL_AVX512 };

static char features[256];

static void add_feature(bool present, const char *name)
{
    size_t used = strlen(features);
    if (present)
        snprintf(features + used, sizeof features - used, "%s+%s", used ? "," : "", name);
}

static const char *lacking_feature(void)
{
    const struct {
        bool is_present;
        const char *name;
    } needed[] = {
        {CPU_FEATURE_ACTIVE(SSE4_2), "SSE4.2"}, {CPU_FEATURE_ACTIVE(SSE4_1), "SSE4.1"},
        {CPU_FEATURE_ACTIVE(SSSE3), "SSSE3"},   {CPU_FEATURE_ACTIVE(SSE3), "SSE3"},
        {CPU_FEATURE_ACTIVE(POPCNT), "POPCNT"}, {CPU_FEATURE_ACTIVE(CMPXCHG16B), "CMPXCHG16B"}};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (!needed[i].is_present)
            return needed[i].name;
    return NULL;
}

static enum level host_level(void)
{
    if (!(CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) && CPU_FEATURE_ACTIVE(F16C) &&
          CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT) &&
          CPU_FEATURE_ACTIVE(MOVBE)))
        return LEVEL_SSE42;
    if (!(CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
          CPU_FEATURE_ACTIVE(AVX512CD) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
          CPU_FEATURE_ACTIVE(AVX512VL)))
        return LEVEL_AVX2;
    return LEVEL_AVX512;
}

static void detect(void)
{
    static const char *const names[] = {"sse4.2", "avx2", "avx512", NULL};
    static const char *const baselines[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4"};
    enum level level = settings_choice("WEFT_ISA", names, LEVEL_AVX512);
    if (level > host_level())
        level = host_level();
    bool avx2 = level >= LEVEL_AVX2;
    bool avx512 = level >= LEVEL_AVX512;
    // Without this LLVM splits every AVX2 gather, and the vectoriser could not choose.
    add_feature(avx2, "fast-gather");
    add_feature(avx512 && CPU_FEATURE_ACTIVE(AVX512_VBMI), "avx512vbmi");
    add_feature(avx512 && CPU_FEATURE_ACTIVE(AVX512_VBMI2), "avx512vbmi2");
    add_feature(avx512 && CPU_FEATURE_ACTIVE(AVX512_VNNI), "avx512vnni");
    add_feature(avx512 && CPU_FEATURE_ACTIVE(AVX512_BITALG), "avx512bitalg");
    add_feature(avx512 && CPU_FEATURE_ACTIVE(AVX512_VPOPCNTDQ), "avx512vpopcntdq");
    host = (struct cpu){
        .isa = names[level],
        .triple = "x86_64-unknown-linux-gnu",
        .baseline = baselines[level],
        .features = features,
        .lacks = lacking_feature(),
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

#elif defined(__aarch64__)

#include <sys/auxv.h>

static void detect(void)
{
    host = cpu_describe_aarch64(getauxval(AT_HWCAP));
}

#else
#error "Weft runs on x86-64 and AArch64"
#endif

const struct cpu *cpu_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, detect);
    return &host;
}

uint32_t cpu_model(void)
{
    uint32_t signature = 0;
#ifdef __x86_64__
    uint32_t unused;
    __get_cpuid(1, &signature, &unused, &unused, &unused);
#endif
    return signature;
}

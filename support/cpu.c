#include "support/cpu.h"

#include <pthread.h>

static struct cpu host;

#if defined(__x86_64__)

static void detect(void)
{
    struct cpuid id = cpuid_read();
    host = cpu_describe_x86_64(&id);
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

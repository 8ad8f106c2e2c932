// The two places where weftc takes its own machine for the kernel's. The linker puts these there.
#include "compiler/weftc/lld.h"
#include "support/cpu.h"

#include <gnu/lib-names.h>
#include <string.h>

enum { MOST_ARGUMENTS = 32 };

__typeof__(cpu_get) emulated_cpu __asm__("__wrap_cpu_get");
__typeof__(lld_link) link_for_emulator __asm__("__wrap_lld_link");
__typeof__(lld_link) link_as_given __asm__("__real_lld_link");

// The driver passes on its own WEFT_ISA, which takes away what the emulated CPU lacks.
const struct cpu *emulated_cpu(void)
{
    static struct cpu cpu;
    if (!cpu.isa)
        cpu = cpu_describe_aarch64(~0UL);
    return &cpu;
}

bool link_for_emulator(const char *const *arguments, size_t count, FILE *log)
{
    const char *changed[MOST_ARGUMENTS];
    if (count > MOST_ARGUMENTS)
        return false;
    for (size_t i = 0; i < count; i++)
        changed[i] = strstr(arguments[i], "/" LIBM_SO) ? "/usr/aarch64-linux-gnu/lib/" LIBM_SO
                                                       : arguments[i];
    return link_as_given(changed, count, log);
}

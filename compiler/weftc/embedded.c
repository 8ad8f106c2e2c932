#include "compiler/weftc/embedded.h"

#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name                        \
            "_end: .byte 0\n.popsection");                                                         \
    __attribute__((visibility("hidden"))) extern const char name[], name##_end[]

EMBED(base_header, BASE_HEADER_PATH);
EMBED(intel_header, INTEL_HEADER_PATH);
EMBED(prelude, PRELUDE_PATH);
EMBED(helpers, HELPERS_PATH);

struct bytes embedded_base_header(void)
{
    return (struct bytes){base_header, (uintptr_t)base_header_end - (uintptr_t)base_header};
}

struct bytes embedded_intel_header(void)
{
    return (struct bytes){intel_header, (uintptr_t)intel_header_end - (uintptr_t)intel_header};
}

struct bytes embedded_prelude(void)
{
    return (struct bytes){prelude, (uintptr_t)prelude_end - (uintptr_t)prelude};
}

struct bytes embedded_helpers(void)
{
    return (struct bytes){helpers, (uintptr_t)helpers_end - (uintptr_t)helpers};
}

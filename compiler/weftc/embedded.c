#include "compiler/weftc/embedded.h"

#define EMBED(name, prefix, path)                                                                  \
    __asm__(".pushsection .rodata\n" #name ": .ascii \"" prefix "\"\n.incbin \"" path "\"\n" #name \
            "_end: .byte 0\n.popsection");                                                         \
    __attribute__((visibility("hidden"))) extern const char name[], name##_end[]

// The pragma keeps warnings about the header out of the user's log.
EMBED(base_header, "#pragma clang system_header\\n", BASE_HEADER_PATH);
EMBED(helpers, "", HELPERS_PATH);

struct bytes embedded_base_header(void)
{
    return (struct bytes){base_header, (uintptr_t)base_header_end - (uintptr_t)base_header};
}

struct bytes embedded_helpers(void)
{
    return (struct bytes){helpers, (uintptr_t)helpers_end - (uintptr_t)helpers};
}

#include "compiler/weftc/recent_code.h"

#define SLOTS 4096
#define MOST_BYTES (16 << 20)

// A newcomer takes the slot of whatever was there.
static struct slot {
    struct digest fingerprint;
    LLVMMemoryBufferRef code;
} slots[SLOTS];
static size_t held_bytes;

static LLVMMemoryBufferRef copy_of(LLVMMemoryBufferRef code)
{
    return LLVMCreateMemoryBufferWithMemoryRangeCopy(LLVMGetBufferStart(code),
                                                     LLVMGetBufferSize(code), "");
}

static void empty(struct slot *slot)
{
    if (!slot->code)
        return;
    held_bytes -= LLVMGetBufferSize(slot->code);
    LLVMDisposeMemoryBuffer(slot->code);
    slot->code = NULL;
}

LLVMMemoryBufferRef recent_code_find(struct digest fingerprint)
{
    const struct slot *slot = &slots[fingerprint.words[0] % SLOTS];
    return slot->code && digest_equal(slot->fingerprint, fingerprint) ? copy_of(slot->code) : NULL;
}

void recent_code_add(struct digest fingerprint, LLVMMemoryBufferRef code)
{
    static unsigned next_victim;
    size_t size = LLVMGetBufferSize(code);
    if (size > MOST_BYTES)
        return;
    struct slot *slot = &slots[fingerprint.words[0] % SLOTS];
    empty(slot);
    while (held_bytes + size > MOST_BYTES)
        empty(&slots[next_victim++ % SLOTS]);
    *slot = (struct slot){fingerprint, copy_of(code)};
    held_bytes += size;
}

#include "backend/system/streaming_copy.h"

#include <stdint.h>
#include <string.h>

#ifdef __x86_64__

#include <emmintrin.h>

enum { LINE = 64 };

void streaming_copy(char *target, const char *source, size_t size)
{
    size_t done = -(uintptr_t)target % LINE;
    done = done < size ? done : size;
    memcpy(target, source, done);
    for (; size - done >= LINE; done += LINE)
        for (size_t i = done; i < done + LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(target + i), _mm_loadu_si128((const void *)(source + i)));
    memcpy(target + done, source + done, size - done);
    _mm_sfence();
}

#else

// Arm's cores notice a run of whole lines, and stream it unasked.
void streaming_copy(char *target, const char *source, size_t size)
{
    memcpy(target, source, size);
}

#endif

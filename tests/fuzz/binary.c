// Program binaries, as an application hands them over.
#include "support/binary.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    struct binary binary;
    if (!binary_read(input, &binary))
        fuzz_require(binary.options > input.data &&
                         binary.bitcode.data + binary.bitcode.size < input.data + size,
                     "the parts lie within the binary");

    struct wire_writer written = {0};
    binary_write(&written, &(struct binary){BINARY_LIBRARY, "-w", input});
    fuzz_require(!binary_read(wire_written(&written), &binary) && binary.bitcode.size == size &&
                     !memcmp(binary.bitcode.data, data, size),
                 "a binary reads back");
    if (size >= 2 && data[1]) {
        written.data[data[0] * written.size / 256] ^= (char)data[1];
        fuzz_require(binary_read(wire_written(&written), &binary), "a changed byte is noticed");
    }
    free(written.data);
    return 0;
}

// Program binaries, as an application hands them over.
#include "support/binary.h"
#include "support/digest.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_parts(struct bytes input)
{
    struct binary binary;
    if (!binary_read(input, &binary))
        fuzz_require(binary.options > input.data &&
                         binary.bitcode.data + binary.bitcode.size < input.data + input.size &&
                         binary.type >= BINARY_OBJECT && binary.type <= BINARY_EXECUTABLE,
                     "the parts lie within the binary, whose type is known");
}

// With the right checksum after it, so that the fuzzer need not guess one.
static void check_sealed(struct bytes input)
{
    struct digest checksum = digest_of(input);
    char *sealed = malloc(input.size + sizeof checksum);
    memcpy(mempcpy(sealed, input.data, input.size), &checksum, sizeof checksum);
    check_parts((struct bytes){sealed, input.size + sizeof checksum});
    free(sealed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    check_parts(input);
    check_sealed(input);

    struct binary binary;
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

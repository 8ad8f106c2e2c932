// Gives each file on the command line to a fuzz target, whole and then cut short at every length.
#include "support/file.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int main(int count, char **paths)
{
    fuzz_require(count > 1, "there is a corpus");
    for (int i = 1; i < count; i++) {
        struct wire_writer contents = {0};
        fuzz_require(file_read(paths[i], &contents), "the corpus can be read");
        for (size_t size = contents.size; size; size--) {
            // A copy of its own size lets a sanitizer see a read past its end.
            uint8_t *copy = memcpy(malloc(size), contents.data, size);
            LLVMFuzzerTestOneInput(copy, size);
            free(copy);
        }
        free(contents.data);
    }
    return 0;
}

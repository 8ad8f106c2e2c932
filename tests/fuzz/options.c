// Build and link options.
#include "compiler/program/options.h"
#include "compiler/abi/protocol.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

// No text may reach clang as a flag of its own, such as one that loads a plug-in.
static void check_front_end(const struct options *options)
{
    for (size_t i = 0; i < options->front_end_count; i++) {
        const char *word = options->front_end[i];
        bool takes_value = !strcmp(word, "-D") || !strcmp(word, "-U") || !strcmp(word, "-I");
        fuzz_require(takes_value ? ++i < options->front_end_count
                                 : !strncmp(word, "-cl-", 4) || !strncasecmp(word, "-W", 2),
                     "clang gets only the options of OpenCL");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    for (int linking = 0; linking < 2; linking++) {
        struct options options;
        if (options_parse(text, linking, &options, fuzz_log())) {
            check_front_end(&options);
            fuzz_require(options.modes.width <= WEFT_MAX_WIDTH, "the width is within its limit");
        }
        options_free(&options);
    }
    free(text);
    return 0;
}

#include "compiler/program/options.h"

#include "compiler/abi/extensions.h"
#include "compiler/abi/protocol.h"
#include "compiler/ir/heap.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Program binaries hold this metadata, so its words must keep their meaning.
#define MODES_METADATA "weft.options"
#define FLUSH_WORD "flush-denormals"
#define KEEP_WORD "keep-denormals"

enum { COMPILING = 1, LINKING = 2, FOR_CLANG = 4, FLUSHES = 8 };

static const struct {
    const char *name;
    unsigned use;
} flags[] = {
    {"-cl-denorms-are-zero", COMPILING | LINKING | FLUSHES},
    {"-cl-fast-relaxed-math", COMPILING | LINKING | FOR_CLANG | FLUSHES},
    {"-cl-finite-math-only", COMPILING | LINKING | FOR_CLANG},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILING | FOR_CLANG},
    {"-cl-mad-enable", COMPILING | LINKING | FOR_CLANG},
    {"-cl-no-signed-zeros", COMPILING | LINKING | FOR_CLANG},
    {"-cl-no-signed-zeroes", LINKING}, // as OpenCL 1.2 spelt it
    {"-cl-no-subgroup-ifp", COMPILING | LINKING},
    {"-cl-single-precision-constant", COMPILING | FOR_CLANG},
    {"-cl-strict-aliasing", COMPILING},
    {"-cl-uniform-work-group-size", COMPILING | FOR_CLANG},
    {"-cl-unsafe-math-optimizations", COMPILING | LINKING | FOR_CLANG | FLUSHES},
    {"-w", COMPILING | FOR_CLANG},
    {"-O0", COMPILING},
    {"-O1", COMPILING},
    {"-O2", COMPILING},
    {"-O3", COMPILING},
};

static const char *const bounds_names[] = {"off", "drop", "fail", "guard"};

// Copies the next word to `*storage`, and returns it. Double quotes group and are dropped, and a
// backslash protects a quote or a space. Single quotes group and are kept, for character constants.
static char *next_word(const char **text, char **storage, bool *unclosed)
{
    const char *from = *text;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;
    char *word = *storage;
    char *end = word;
    bool quoted = false;
    for (; *from && (quoted || !isspace((unsigned char)*from)); from++) {
        bool opens = !quoted && *from == '\'' && (end == word || strchr("I=", end[-1]));
        const char *close = opens ? strchr(from + 1, '\'') : NULL;
        if (close) {
            end = mempcpy(end, from, (size_t)(close - from) + 1);
            from = close;
        } else if (*from == '\\' && (from[1] == '"' || from[1] == ' ')) {
            *end++ = *++from;
        } else if (*from == '"') {
            quoted = !quoted;
        } else {
            *end++ = *from;
        }
    }
    *end = '\0';
    *text = from;
    *storage = end + 1;
    *unclosed |= quoted;
    return word;
}

static const char *after(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

// Like the other parse_* functions, returns NULL or what was expected.
static const char *parse_bounds(const char *value, struct modes *modes)
{
    for (unsigned i = 0; i < sizeof bounds_names / sizeof *bounds_names; i++) {
        if (!strcmp(value, bounds_names[i])) {
            modes->bounds = i + 1;
            return NULL;
        }
    }
    return "expected off, drop or fail";
}

static const char *parse_width(const char *value, struct modes *modes)
{
    char *end;
    unsigned long width = strtoul(value, &end, 10);
    if (*end || !width || width > WEFT_MAX_WIDTH || (width & (width - 1)))
        return "expected 1, 2, 4, 8, 16, 32 or 64";
    modes->width = (unsigned)width;
    return NULL;
}

static const char *parse_mode(const char *word, struct modes *modes)
{
    const char *value;
    if ((value = after(word, "-weft-bounds=")))
        return parse_bounds(value, modes);
    if ((value = after(word, "-weft-width=")))
        return parse_width(value, modes);
    if (!strcmp(word, "-g"))
        modes->debug = true;
    else if (!strcmp(word, "-cl-opt-disable"))
        modes->unoptimised = true;
    else if (!strcmp(word, "-cl-kernel-arg-info"))
        modes->argument_info = true;
    else
        return "there is no such option";
    return NULL;
}

static const char *parse_language(const char *value, struct options *options)
{
    static const unsigned versions[] = {100, 110, 120, 200, 300, 310};
    bool is_cxx_2021 = !strcasecmp(value, "CLC++2021");
    options->is_cxx = is_cxx_2021 || !strcasecmp(value, "CLC++") || !strcasecmp(value, "CLC++1.0");
    if (options->is_cxx) {
        options->language = is_cxx_2021 ? 300 : 200;
        return NULL;
    }
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        char name[16];
        snprintf(name, sizeof name, "CL%u.%u", versions[i] / 100, versions[i] / 10 % 10);
        if (!strcasecmp(value, name) && versions[i] <= WEFT_OPENCL_VERSION) {
            options->language = versions[i];
            return NULL;
        }
    }
    return "this device has no such version of OpenCL C or of C++ for OpenCL";
}

static const char *parse_half(const char *value, struct options *options)
{
    static const char *const names[] = {"strict", "chain", "accumulate"};
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++) {
        if (!strcmp(value, names[i])) {
            options->half = i;
            return NULL;
        }
    }
    return "expected strict, chain or accumulate";
}

static void pass_on(struct options *options, const char *word)
{
    options->front_end[options->front_end_count++] = word;
}

static const char *parse_word(const char *word, bool linking, struct options *options)
{
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        if (strcmp(word, flags[i].name) != 0 || !(flags[i].use & (linking ? LINKING : COMPILING)))
            continue;
        if (flags[i].use & FOR_CLANG)
            pass_on(options, word);
        if ((flags[i].use & FLUSHES) && !linking)
            options->modes.denormals = DENORMALS_FLUSH;
        return NULL;
    }
    if (linking && !strcmp(word, "-create-library")) {
        options->create_library = true;
    } else if (linking && !strcmp(word, "-enable-link-options")) {
        options->enable_link_options = true;
    } else if (!linking && after(word, "-cl-std=")) {
        return parse_language(after(word, "-cl-std="), options);
    } else if (!linking && after(word, "-weft-half=")) {
        return parse_half(after(word, "-weft-half="), options);
    } else if (!linking && after(word, "-W") && word[2] && !strchr(word, ',')) {
        pass_on(options, word);
    } else {
        return parse_mode(word, &options->modes);
    }
    return NULL;
}

static char *without_single_quotes(char *path)
{
    size_t length = strlen(path);
    if (length <= 2 || path[0] != '\'' || path[length - 1] != '\'')
        return path;
    path[length - 1] = '\0';
    return path + 1;
}

// -s must stand alone, or it would swallow options such as -spir-std=1.2.
static bool takes_value(const char *word)
{
    return word[0] == '-' && word[1] && (strchr("DUIx", word[1]) || !strcmp(word, "-s"));
}

static const char *parse_value(char letter, char *value, struct options *options)
{
    if (letter == 'x')
        return value && !strcmp(value, "cl") ? NULL : "expected cl";
    if (!value || !*value)
        return letter == 'I'   ? "expected a folder"
               : letter == 's' ? "expected a file's name"
                               : "expected a macro's name";
    if (letter == 's') {
        options->source_name = without_single_quotes(value);
        return NULL;
    }
    pass_on(options, letter == 'I' ? "-I" : letter == 'D' ? "-D" : "-U");
    pass_on(options, letter == 'I' ? without_single_quotes(value) : value);
    return NULL;
}

// -w silences what -Werror would make an error, in either order.
static bool are_warnings_errors(const struct options *options)
{
    bool are_errors = false;
    for (size_t i = 0; i < options->front_end_count; i++) {
        const char *word = options->front_end[i];
        if (!strcmp(word, "-w"))
            return false;
        are_errors = !strcmp(word, "-Werror") || (are_errors && strcmp(word, "-Wno-error") != 0);
    }
    return are_errors;
}

bool options_parse(const char *text, bool linking, struct options *options, FILE *log)
{
    size_t length = strlen(text);
    *options = (struct options){.language = 120};
    if (length > WEFT_MAX_OPTIONS_BYTES) {
        fprintf(log, "error: the options take %zu bytes, and the limit is %d\n", length,
                WEFT_MAX_OPTIONS_BYTES);
        return false;
    }
    char *storage = options->words = heap_allocate(length + 1, 1);
    options->front_end = heap_allocate(length + 1, sizeof(char *));
    text = after(text, "\xef\xbb\xbf") ?: text; // options are read from files too
    bool unclosed = false;
    for (char *word; (word = next_word(&text, &storage, &unclosed));) {
        const char *problem = NULL;
        if (!linking && takes_value(word))
            problem = parse_value(
                word[1], word[2] ? word + 2 : next_word(&text, &storage, &unclosed), options);
        else if (*word)
            problem = parse_word(word, linking, options);
        if (problem || unclosed) {
            fprintf(log, "error: invalid %s option '%s': %s\n", linking ? "link" : "build", word,
                    unclosed ? "a quote is not closed" : problem);
            return false;
        }
    }
    options->warnings_are_errors = are_warnings_errors(options);
    if (options->enable_link_options && !options->create_library) {
        fputs("error: the link option -enable-link-options needs -create-library\n", log);
        return false;
    }
    return true;
}

void options_free(struct options *options)
{
    free(options->front_end);
    free(options->words);
}

static void add_mode(LLVMModuleRef module, const char *word)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMMetadataRef text = LLVMMDStringInContext2(context, word, strlen(word));
    LLVMMetadataRef node = LLVMMDNodeInContext2(context, &text, 1);
    LLVMAddNamedMetadataOperand(module, MODES_METADATA, LLVMMetadataAsValue(context, node));
}

void options_add_modes(LLVMModuleRef module, struct modes modes)
{
    char word[32];
    if (modes.bounds) {
        snprintf(word, sizeof word, "-weft-bounds=%s", bounds_names[modes.bounds - 1]);
        add_mode(module, word);
    }
    if (modes.width) {
        snprintf(word, sizeof word, "-weft-width=%u", modes.width);
        add_mode(module, word);
    }
    if (modes.denormals)
        add_mode(module, modes.denormals == DENORMALS_FLUSH ? FLUSH_WORD : KEEP_WORD);
    if (modes.debug)
        add_mode(module, "-g");
    if (modes.unoptimised)
        add_mode(module, "-cl-opt-disable");
    if (modes.argument_info)
        add_mode(module, "-cl-kernel-arg-info");
}

struct modes options_get_modes(LLVMModuleRef module)
{
    struct modes modes = {0};
    unsigned count = LLVMGetNamedMetadataNumOperands(module, MODES_METADATA);
    LLVMValueRef *nodes = heap_allocate(count, sizeof(LLVMValueRef));
    LLVMGetNamedMetadataOperands(module, MODES_METADATA, nodes);
    for (unsigned i = 0; i < count; i++) {
        unsigned length;
        const char *word = LLVMGetMDString(LLVMGetOperand(nodes[i], 0), &length);
        if (word && !strcmp(word, FLUSH_WORD))
            modes.denormals = DENORMALS_FLUSH;
        else if (word && !strcmp(word, KEEP_WORD))
            modes.denormals = DENORMALS_KEEP;
        else if (word)
            parse_mode(word, &modes);
    }
    free(nodes);
    return modes;
}

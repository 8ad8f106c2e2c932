#include "compiler/weftc/frontend.h"

#include "compiler/abi/extensions.h"
#include "compiler/abi/protocol.h"
#include "compiler/ir/heap.h"
#include "compiler/ir/scratch.h"
#include "compiler/program/names.h"
#include "compiler/weftc/embedded.h"
#include "support/digest.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

// Paths that exist only in the front end's memory.
#define VIRTUAL_ROOT "/<weft>"
#define BASE_HEADER VIRTUAL_ROOT "/opencl-c-base.h"
#define INTEL_HEADER VIRTUAL_ROOT "/intel_subgroups.h"
#define PRELUDE VIRTUAL_ROOT "/prelude.h"

#define INTEL_PREFIX "intel_sub_group_"

#define TEXT_OF(number) #number
#define EXPANDED_TEXT_OF(number) TEXT_OF(number)
#define ENABLE(name, major, minor, patch) ",+" #name
#define DEFINE(name, major, minor, patch) "-D" #name "=1",
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const char enabled[] =
    "-cl-ext=-all" WEFT_LANGUAGE_EXTENSIONS(ENABLE) WEFT_LANGUAGE_FEATURES(ENABLE);
static const char device_version[] = "-D__OPENCL_VERSION__=" EXPANDED_TEXT_OF(WEFT_OPENCL_VERSION);
static const char prelude_path[] = PRELUDE;

// -O2 brings type-based alias information and lifetime markers, though no pass runs.
static const char *const always[] = {
    "-triple", "spir64-unknown-unknown", "-O2", "-disable-llvm-passes", "-disable-llvm-verifier",
    "-nostdsysteminc", "-nobuiltininc", "-include", prelude_path, "-fdeclare-opencl-builtins",
    "-cl-kernel-arg-info", "-ffp-contract=on", "-ferror-limit", "50", "-gno-column-info",
    "-Wno-unknown-warning-option", enabled, device_version, "-D__WEFT__=1",
    // Clang defines only the extensions that it knows, and some only from OpenCL C 2.0.
    WEFT_LANGUAGE_EXTENSIONS(DEFINE)};

static const char *const features[] = {WEFT_LANGUAGE_FEATURES(DEFINE)};

// Nothing would run the destructors of static objects, and no library describes types. A loop that
// never ends, and a function that ends with no `return`, mean what they do in C.
static const char *const for_cxx[] = {"-x",
                                      "clcpp",
                                      "-fc++-static-destructors=none",
                                      "-fno-rtti",
                                      "-fno-finite-loops",
                                      "-fno-strict-return"};

// Clang has made errors of these since version 15. Other drivers warn, and programs depend on that.
static const char *const lenient[] = {
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=return-mismatch",
    "-Wno-error=parentheses",
    "-Wno-error=c++11-narrowing-const-reference",
    "-Wno-error=missing-template-arg-list-after-template-kw",
    "-Wno-error=strict-primary-template-shadow",
};

struct arguments {
    const char **words;
    size_t count;
};

static void add_all(struct arguments *arguments, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        arguments->words[arguments->count++] = words[i];
}

static void add(struct arguments *arguments, const char *word)
{
    add_all(arguments, &word, 1);
}

static void add_language(struct arguments *arguments, const struct options *options)
{
    unsigned language = options->language;
    if (options->is_cxx) {
        add_all(arguments, for_cxx, COUNT_OF(for_cxx));
        add(arguments, language == 200 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021");
    } else {
        add(arguments, "-xcl");
        add(arguments, language == 100   ? "-cl-std=CL1.0"
                       : language == 110 ? "-cl-std=CL1.1"
                       : language == 120 ? "-cl-std=CL1.2"
                       : language == 200 ? "-cl-std=CL2.0"
                                         : "-cl-std=CL3.0");
    }
    if (language >= 300)
        add_all(arguments, features, COUNT_OF(features));
    if (WEFT_OPENCL_VERSION >= 310)
        add(arguments, "-DCL_VERSION_3_1=310");
    if (language == 310) {
        add(arguments, "-U__OPENCL_C_VERSION__");
        add(arguments, "-D__OPENCL_C_VERSION__=310");
    }
    if (!strstr(enabled, "+__opencl_c_images"))
        add(arguments, "-U__IMAGE_SUPPORT__");
}

static struct arguments choose_arguments(const struct frontend_job *job)
{
    const struct options *options = job->options;
    size_t most = COUNT_OF(always) + COUNT_OF(features) + COUNT_OF(for_cxx) + COUNT_OF(lenient) +
                  options->front_end_count + 32;
    struct arguments arguments = {heap_allocate(most, sizeof(char *)), 0};
    add_all(&arguments, always, COUNT_OF(always));
    add_language(&arguments, options);
    if (!options->warnings_are_errors)
        add_all(&arguments, lenient, COUNT_OF(lenient));
    if (options->modes.debug) {
        add(&arguments, "-debug-info-kind=limited");
        add(&arguments, "-dwarf-version=5");
    } else {
        add(&arguments, "-debug-info-kind=line-tables-only");
        add(&arguments, "-fdebug-compilation-dir=.");
    }
    if (job->header_count)
        add(&arguments, "-I" CLANG_HEADER_FOLDER);
    add_all(&arguments, options->front_end, options->front_end_count);
    add(&arguments, "-I.");
    const char *slash = options->source_name ? strrchr(options->source_name, '/') : NULL;
    if (slash)
        add(&arguments,
            scratch_format("-I%.*s/", (int)(slash - options->source_name), options->source_name));
    add(&arguments, "-main-file-name");
    add(&arguments, job->shown_name ? job->shown_name : job->source.path);
    return arguments;
}

// A program is often several files joined, each with its own byte-order mark, and clang skips only
// the first. Drops those that are outside string literals, and returns the size that is left.
static size_t drop_marks(char *text, size_t whole)
{
    size_t size = 0;
    bool quoted = false;
    for (size_t i = 0; i < whole; i++) {
        if (!quoted && text[i] == '\xef' && !strncmp(text + i, "\xef\xbb\xbf", 3)) {
            i += 2;
            continue;
        }
        quoted = text[i] != '\n' && quoted != (text[i] == '"');
        text[size++] = text[i];
    }
    // Some Windows tools end a file with Ctrl-Z.
    return size && text[size - 1] == '\x1a' ? size - 1 : size;
}

// A copy without marks, after `start`. Its text is to free().
static struct clang_file clean_copy(const char *start, struct clang_file file)
{
    size_t size = strlen(start);
    char *text = heap_allocate(size + file.size + 1, 1);
    size += drop_marks(memcpy(stpcpy(text, start), file.text, file.size), file.size);
    text[size] = '\0';
    return (struct clang_file){file.path, text, size};
}

// Renames the source without moving it, so that #include looks where it otherwise would.
static const char *line_directive(const char *name)
{
    if (!name)
        return "";
    char *escaped = SCRATCH_NEW(char, 4 * strlen(name) + 1);
    for (size_t i = 0; name[i]; i++)
        snprintf(escaped + 4 * i, 5, "\\%03o", (unsigned char)name[i]);
    return scratch_format("#line 1 \"%s\"\n", escaped);
}

struct visitor {
    struct dependencies *dependencies;
    void *seen; // a tsearch() tree of paths
    const char *source_path;
};

static int compare_paths(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void visit(void *argument, const char *path)
{
    struct visitor *visitor = argument;
    if (!strncmp(path, VIRTUAL_ROOT, strlen(VIRTUAL_ROOT)) || !strcmp(path, visitor->source_path) ||
        tfind(path, &visitor->seen, compare_paths))
        return;
    (void)tsearch(strdup(path), &visitor->seen, compare_paths);
    struct digest digest = digest_of_path(path);
    wire_put_text(&visitor->dependencies->list, path);
    wire_put_raw(&visitor->dependencies->list, &digest, sizeof digest);
    visitor->dependencies->count++;
}

// Reports name arrays and arguments. Other names would only slow each later step.
static void drop_names(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block)) {
            LLVMSetValueName2(LLVMBasicBlockAsValue(block), "", 0);
            for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
                 instruction = LLVMGetNextInstruction(instruction))
                if (!LLVMIsAAllocaInst(instruction))
                    LLVMSetValueName2(instruction, "", 0);
        }
    }
}

#define OWN_HEADERS 3

// The application's embedded headers, then our own, with Intel's functions last.
static struct clang_file *gather_headers(const struct frontend_job *job)
{
    struct clang_file *headers = heap_allocate(job->header_count + OWN_HEADERS, sizeof *headers);
    for (size_t i = 0; i < job->header_count; i++)
        headers[i] = clean_copy("", job->headers[i]);
    struct bytes base = embedded_base_header(), prelude = embedded_prelude();
    headers[job->header_count] = (struct clang_file){BASE_HEADER, base.data, base.size};
    headers[job->header_count + 1] = (struct clang_file){PRELUDE, prelude.data, prelude.size};
    headers[job->header_count + 2] = (struct clang_file){INTEL_HEADER, "", 0};
    return headers;
}

struct attempt {
    LLVMModuleRef module; // NULL after an error
    char *log;            // to free(); NULL if memory ran out
};

static struct attempt attempt_to_compile(struct session *session, struct clang_job clang)
{
    struct attempt attempt = {0};
    size_t log_size;
    clang.log = open_memstream(&attempt.log, &log_size);
    if (clang.log) {
        attempt.module = clang_compile(&clang, session->context);
        fclose(clang.log);
    }
    return attempt;
}

// A call may fail without them, or settle for one of the program's own overloads.
static bool may_miss_intel_functions(struct attempt attempt)
{
    static const char *const prefixes[] = {INTEL_PREFIX, NULL};
    if (!attempt.module)
        return !attempt.log || strstr(attempt.log, INTEL_PREFIX);
    for (LLVMValueRef function = LLVMGetFirstFunction(attempt.module); function;
         function = LLVMGetNextFunction(function))
        if (!strncmp(names_symbol(function), "_Z", 2) && names_start(function, prefixes))
            return true;
    return false;
}

// Declaring Intel's sub-group functions takes as long as all the rest of a small program, so only a
// program that has missed them gets them. One whose own clash with them does without. `intel`
// starts empty.
static LLVMModuleRef compile(struct session *session, struct clang_job clang,
                             struct clang_file *intel)
{
    struct attempt kept = attempt_to_compile(session, clang);
    if (may_miss_intel_functions(kept)) {
        struct bytes text = embedded_intel_header();
        *intel = (struct clang_file){intel->path, text.data, text.size};
        struct attempt second = attempt_to_compile(session, clang);
        bool is_better = second.module || !kept.module;
        struct attempt dropped = is_better ? kept : second;
        kept = is_better ? second : kept;
        if (dropped.module)
            LLVMDisposeModule(dropped.module);
        free(dropped.log);
    }
    fputs(kept.log ? kept.log : "", session->log);
    free(kept.log);
    return kept.module;
}

LLVMModuleRef frontend_compile(struct session *session, const struct frontend_job *job)
{
    if (job->source.size > WEFT_MAX_SOURCE_BYTES) {
        fprintf(session->log, "error: the source takes %zu bytes, and the limit is %d\n",
                job->source.size, WEFT_MAX_SOURCE_BYTES);
        return NULL;
    }
    struct arguments arguments = choose_arguments(job);
    struct visitor visitor = {job->dependencies, NULL, job->source.path};
    struct clang_file *headers = gather_headers(job);
    struct clang_job clang = {
        .arguments = arguments.words,
        .argument_count = arguments.count,
        .is_cxx = job->options->is_cxx,
        .source = clean_copy(line_directive(job->shown_name), job->source),
        .headers = headers,
        .header_count = job->header_count + OWN_HEADERS,
        .visit = visit,
        .visitor = &visitor,
        .clean = drop_marks,
    };
    LLVMModuleRef module = compile(session, clang, &headers[clang.header_count - 1]);
    if (module && !session->keeps_names)
        drop_names(module);

    for (size_t i = 0; i < job->header_count; i++)
        free((void *)headers[i].text);
    free(headers);
    free((void *)clang.source.text);
    free(arguments.words);
    tdestroy(visitor.seen, free);
    return module;
}

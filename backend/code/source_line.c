#include "backend/build/build.h"
#include "backend/code/code_object.h"
#include "compiler/abi/protocol.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LONGEST_LINE 200
#define BLANKS " \t"
#define LINE_ENDS "\r\n"

// What the compiler calls a line, which `#line` changes.
struct numbering {
    unsigned long line;
    bool is_wanted_file;
};

// A report has the name from a directive, after the working folder unless it is absolute.
static bool ends_path(const char *name, size_t length, const char *path)
{
    size_t path_length = strlen(path);
    if (length > path_length)
        return false;
    const char *tail = path + path_length - length;
    return !strncmp(tail, name, length) && (tail == path || tail[-1] == '/');
}

// `text` follows a '#'. A preprocessor's output leaves out the word "line".
static void follow_directive(const char *text, const char *file, struct numbering *next)
{
    text += strspn(text, BLANKS);
    text += strncmp(text, "line", 4) ? 0 : 4;
    text += strspn(text, BLANKS);
    if (*text < '0' || *text > '9')
        return;
    char *rest;
    next->line = strtoul(text, &rest, 10);
    rest += strspn(rest, BLANKS);
    if (*rest == '"')
        next->is_wanted_file = ends_path(rest + 1, strcspn(rest + 1, "\"" LINE_ENDS), file);
}

// NULL if several lines of code have that number, since a wrong quotation misleads.
static char *copy_line(const char *text, bool is_that_file, const char *file, uint32_t line)
{
    const char *found = NULL;
    struct numbering next = {1, is_that_file};
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    while (*text) {
        text += strspn(text, BLANKS);
        size_t length = strcspn(text, LINE_ENDS);
        bool has_number = next.line++ == line && next.is_wanted_file;
        if (*text == '#') {
            follow_directive(text + 1, file, &next);
        } else if (has_number && length && strncmp(text, "//", 2) != 0) {
            if (found)
                return NULL;
            found = text;
        }
        text += length;
        text += text[0] == '\r' && text[1] == '\n' ? 2 : *text != '\0';
    }
    if (!found)
        return NULL;
    size_t length = strcspn(found, LINE_ENDS);
    return strndup(found, length < LONGEST_LINE ? length : LONGEST_LINE);
}

static char *read_included(const char *path)
{
    struct stat status;
    struct wire_writer contents = {0};
    if (!stat(path, &status) && S_ISREG(status.st_mode) && file_read(path, &contents))
        return contents.data;
    free(contents.data);
    return NULL;
}

char *code_source_line(const struct code *code, const char *file, uint32_t line)
{
    const struct built_program *program = code_object_of(code)->kernel->program;
    if (!line)
        return NULL;
    file = file ? file : WEFT_SOURCE_NAME;
    bool is_own = !strcmp(file, WEFT_SOURCE_NAME);
    char *source = is_own ? NULL : read_included(file);
    bool is_included = source != NULL;
    // Otherwise it is in the program's own text, which `#line` may give another name.
    if (!source && !program->source)
        source = build_recall_source(program);
    const char *whole = source ? source : program->source;
    char *text = whole ? copy_line(whole, is_own || is_included, file, line) : NULL;
    free(source);
    return text;
}

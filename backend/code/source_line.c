#include "backend/build/build.h"
#include "backend/code/code_object.h"
#include "compiler/abi/protocol.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LONGEST_LINE 200

static char *copy_line(const char *text, uint32_t line)
{
    for (; line > 1; line--) {
        text += strcspn(text, "\r\n");
        if (!*text)
            return NULL;
        text += text[0] == '\r' && text[1] == '\n' ? 2 : 1;
    }
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    text += strspn(text, " \t");
    size_t length = strcspn(text, "\r\n");
    return length ? strndup(text, length < LONGEST_LINE ? length : LONGEST_LINE) : NULL;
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
    bool is_own = !file || !strcmp(file, WEFT_SOURCE_NAME);
    if (!line)
        return NULL;
    if (is_own && program->source)
        return copy_line(program->source, line);
    char *source = is_own ? build_recall_source(program) : read_included(file);
    char *text = source ? copy_line(source, line) : NULL;
    free(source);
    return text;
}

#include "backend/check/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_add(struct wire_writer *text, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *room = wire_extend(text, size);
    if (room) {
        vsnprintf(room, size, format, again);
        text->size--;
    }
    va_end(again);
    va_end(arguments);
}

// The bytes of the printable UTF-8 character that `at` starts with, or 0.
static int character_length(const unsigned char *at)
{
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    if (*at < 0x80)
        return (*at >= ' ' && *at != 0x7f) || *at == '\t';
    int length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    uint32_t point = *at & (0x7fu >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (at[i] & 0x3f);
    }
    bool is_surrogate = point >= 0xd800 && point < 0xe000;
    return point >= lowest[length] && point <= 0x10ffff && !is_surrogate ? length : 0;
}

static void add_characters(struct wire_writer *text, const char *at, bool escapes)
{
    while (*at) {
        int length = character_length((const unsigned char *)at);
        if (!length)
            text_add(text, "?");
        else if (escapes && (*at == '"' || *at == '\\' || *at == '\t'))
            text_add(text, "\\%c", *at == '\t' ? 't' : *at);
        else
            text_add(text, "%.*s", length, at);
        at += length ? length : 1;
    }
}

void text_add_plain(struct wire_writer *text, const char *foreign)
{
    add_characters(text, foreign, false);
}

void text_add_json(struct wire_writer *text, const char *foreign)
{
    text_add(text, "\"");
    add_characters(text, foreign, true);
    text_add(text, "\"");
}

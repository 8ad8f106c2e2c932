// Reads and writes the part of the Itanium C++ mangling that OpenCL C's overloads use.
#include "compiler/builtins/signature.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SUBSTITUTIONS 32

static const char *const element_codes[] = {
    [ELEMENT_CHAR] = "c",  [ELEMENT_UCHAR] = "h", [ELEMENT_SHORT] = "s",  [ELEMENT_USHORT] = "t",
    [ELEMENT_INT] = "i",   [ELEMENT_UINT] = "j",  [ELEMENT_LONG] = "l",   [ELEMENT_ULONG] = "m",
    [ELEMENT_HALF] = "Dh", [ELEMENT_FLOAT] = "f", [ELEMENT_DOUBLE] = "d", [ELEMENT_BOOL] = "b",
    [ELEMENT_VOID] = "v",
};

struct parser {
    const char *text;
    struct signature_type seen[MAX_SUBSTITUTIONS];
    unsigned seen_count;
};

static bool accept(struct parser *parser, const char *token)
{
    size_t length = strlen(token);
    if (strncmp(parser->text, token, length) != 0)
        return false;
    parser->text += length;
    return true;
}

static unsigned long parse_number(struct parser *parser)
{
    if (!isdigit((unsigned char)*parser->text))
        return 0;
    char *end = NULL;
    unsigned long number = strtoul(parser->text, &end, 10);
    parser->text = end;
    return number;
}

static bool parse_name(struct parser *parser, char name[static SIGNATURE_MAX_NAME])
{
    size_t length = parse_number(parser);
    if (length == 0 || length >= SIGNATURE_MAX_NAME || strnlen(parser->text, length) < length)
        return false;
    memcpy(name, parser->text, length);
    name[length] = '\0';
    parser->text += length;
    return true;
}

static bool parse_element(struct parser *parser, struct signature_type *type)
{
    for (unsigned i = 0; i < ELEMENT_NAMED; i++) {
        if (accept(parser, element_codes[i])) {
            *type = (struct signature_type){.element = i, .width = 1};
            return true;
        }
    }
    return false;
}

// Later parameters refer to each compound type by its position.
static bool remember(struct parser *parser, const struct signature_type *type)
{
    if (parser->seen_count == MAX_SUBSTITUTIONS)
        return false;
    parser->seen[parser->seen_count++] = *type;
    return true;
}

static bool parse_substitution(struct parser *parser, struct signature_type *type)
{
    unsigned index = 0;
    char digit = *parser->text;
    if (isdigit((unsigned char)digit) || isupper((unsigned char)digit)) {
        index = 1 + (unsigned)(digit <= '9' ? digit - '0' : digit - 'A' + 10);
        parser->text++;
    }
    if (!accept(parser, "_") || index >= parser->seen_count)
        return false;
    *type = parser->seen[index];
    return true;
}

static bool parse_value_type(struct parser *parser, struct signature_type *type)
{
    if (accept(parser, "S"))
        return parse_substitution(parser, type);
    if (accept(parser, "U7_Atomic"))
        return parse_element(parser, type) && remember(parser, type);
    if (accept(parser, "Dv")) {
        unsigned long width = parse_number(parser);
        if (width < 2 || width > 16 || !accept(parser, "_") || !parse_element(parser, type))
            return false;
        type->width = (unsigned)width;
        return remember(parser, type);
    }
    if (parse_element(parser, type))
        return true;
    char name[SIGNATURE_MAX_NAME];
    *type = (struct signature_type){.element = ELEMENT_NAMED, .width = 1};
    return parse_name(parser, name) && remember(parser, type);
}

static bool parse_type(struct parser *parser, struct signature_type *type)
{
    if (!accept(parser, "P"))
        return parse_value_type(parser, type);
    if (accept(parser, "U3AS") && *parser->text)
        parser->text++;
    parser->text += strspn(parser->text, "rVK");
    if (!parse_value_type(parser, type) || type->is_pointer)
        return false;
    // What a pointer points to is always qualified, though private memory leaves no mark.
    if (!remember(parser, type))
        return false;
    type->is_pointer = true;
    return remember(parser, type);
}

bool signature_parse(const char *mangled_name, struct signature *signature)
{
    struct parser parser = {.text = mangled_name};
    *signature = (struct signature){0};
    if (!accept(&parser, "_Z") || !parse_name(&parser, signature->name))
        return false;
    if (strcmp(parser.text, "v") == 0)
        return true;
    for (; *parser.text; signature->count++) {
        if (signature->count == SIGNATURE_MAX_PARAMETERS ||
            !parse_type(&parser, &signature->parameters[signature->count]))
            return false;
    }
    return signature->count > 0;
}

bool signature_mangle_scalar(const struct signature *signature,
                             char mangled_name[static SIGNATURE_MAX_MANGLED])
{
    char *end = mangled_name + snprintf(mangled_name, SIGNATURE_MAX_MANGLED, "_Z%zu%s",
                                        strlen(signature->name), signature->name);
    for (unsigned i = 0; i < signature->count; i++) {
        const struct signature_type *type = &signature->parameters[i];
        if (type->element > ELEMENT_DOUBLE)
            return false;
        end = stpcpy(stpcpy(end, type->is_pointer ? "P" : ""), element_codes[type->element]);
    }
    return true;
}

unsigned signature_width(const struct signature *signature)
{
    unsigned width = 1;
    for (unsigned i = 0; i < signature->count; i++) {
        if (signature->parameters[i].width > width)
            width = signature->parameters[i].width;
    }
    return width;
}

bool signature_uses_groups(const char *mangled_name)
{
    static const char *const words[] = {"get_local_", "local_size", "group", "barrier"};
    struct signature signature;
    if (!signature_parse(mangled_name, &signature))
        return false;
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        if (strstr(signature.name, words[i]))
            return true;
    }
    return false;
}

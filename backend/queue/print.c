// The format is parsed here. The C library only ever sees one conversion that this file composed,
// and formats real numbers in the C locale.
#include "backend/queue/print.h"

#include "compiler/abi/print.h"

#include <locale.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The most that one call prints, and so the greatest field width and precision.
#define MAX_TEXT (1 << 20)

static const char flag_letters[] = "-+ #0";

struct conversion {
    char flags[sizeof flag_letters];
    int width;
    int precision; // negative when there is none
    unsigned vector_width;
    unsigned integer_size;
    char letter;
};

struct values {
    const char *next;
    const char *end;
};

// Counts what does not fit, so that a first pass can measure the text.
struct text {
    char *bytes;
    size_t capacity;
    size_t length;
};

static atomic_bool has_unflushed_output;

static char *text_end(const struct text *text)
{
    return text->length < text->capacity ? text->bytes + text->length : NULL;
}

static size_t text_room(const struct text *text)
{
    return text->length < text->capacity ? text->capacity - text->length : 0;
}

static void text_append(struct text *text, const char *bytes, size_t length)
{
    if (length < text_room(text))
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static int parse_count(const char **format)
{
    int count = 0;
    for (; **format >= '0' && **format <= '9'; ++*format) {
        if (count <= MAX_TEXT)
            count = count * 10 + (**format - '0');
    }
    return count;
}

static unsigned parse_integer_size(const char **format)
{
    static const struct {
        const char *letters;
        unsigned size;
    } modifiers[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}};
    for (size_t i = 0; i < sizeof modifiers / sizeof modifiers[0]; i++) {
        size_t length = strlen(modifiers[i].letters);
        if (strncmp(*format, modifiers[i].letters, length) == 0) {
            *format += length;
            return modifiers[i].size;
        }
    }
    return sizeof(int32_t);
}

// Reads what follows a '%'.
static bool parse_conversion(const char **format, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = -1, .vector_width = 1};
    for (size_t count = 0; **format && strchr(flag_letters, **format); ++*format) {
        if (!strchr(conversion->flags, **format))
            conversion->flags[count++] = **format;
    }
    conversion->width = parse_count(format);
    if (**format == '.') {
        ++*format;
        conversion->precision = parse_count(format);
    }
    if (**format == 'v') {
        ++*format;
        conversion->vector_width = (unsigned)parse_count(format);
    }
    conversion->integer_size = parse_integer_size(format);
    conversion->letter = **format;
    if (!conversion->letter)
        return false;
    ++*format;
    return conversion->width <= MAX_TEXT && conversion->precision <= MAX_TEXT &&
           conversion->vector_width > 0;
}

// The elements of the next value, or NULL when there is none.
static const char *take_value(struct values *values, struct weft_print_value *header)
{
    if ((size_t)(values->end - values->next) < sizeof *header)
        return NULL;
    memcpy(header, values->next, sizeof *header);
    const char *elements = values->next + sizeof *header;
    size_t size = (size_t)header->element_size * header->element_count;
    size += -size % WEFT_PRINT_ALIGNMENT;
    if (header->element_size == 0 || header->element_size > sizeof(uint64_t) ||
        size > (size_t)(values->end - elements))
        return NULL;
    values->next = elements + size;
    return elements;
}

// Like snprintf with the conversion's flags, width and precision, and one value.
#define APPEND_FIELD(text, conversion, suffix, value)                                              \
    do {                                                                                           \
        char spec[sizeof "%*.*lld" + sizeof flag_letters];                                         \
        (void)snprintf(spec, sizeof spec, "%%%s*.*%s", (conversion)->flags, suffix);               \
        int length = snprintf(text_end(text), text_room(text), spec, (conversion)->width,          \
                              (conversion)->precision, value);                                     \
        (text)->length += length < 0 ? MAX_TEXT + 1 : (size_t)length;                              \
    } while (0)

static uint64_t extend(uint64_t bits, unsigned size, bool is_signed)
{
    unsigned spare = 64 - 8 * size;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static void append_integer(struct text *text, const struct conversion *conversion, uint64_t bits,
                           unsigned size)
{
    bool is_signed = conversion->letter == 'd' || conversion->letter == 'i';
    if (conversion->vector_width == 1 && conversion->integer_size < size)
        size = conversion->integer_size;
    const char suffix[] = {'l', 'l', conversion->letter, '\0'};
    APPEND_FIELD(text, conversion, suffix, (long long)extend(bits, size, is_signed));
}

static void append_float(struct text *text, const struct conversion *conversion, uint64_t bits,
                         unsigned size)
{
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    const char suffix[] = {conversion->letter, '\0'};
    // Only here, where nothing can fault and leave one of the host's threads in this locale.
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) {
        text->length += MAX_TEXT + 1;
        return;
    }
    locale_t previous = uselocale(plain);
    APPEND_FIELD(text, conversion, suffix, size == sizeof narrow ? narrow : wide);
    uselocale(previous);
    freelocale(plain);
}

static void append_string(struct text *text, const struct conversion *conversion, uint64_t bits)
{
    const char *string = NULL;
    memcpy((void *)&string, &bits, sizeof string);
    APPEND_FIELD(text, conversion, "s", string ? string : "(null)");
}

static void append_pointer(struct text *text, const struct conversion *conversion, uint64_t bits)
{
    char digits[sizeof "0x" + 2 * sizeof bits];
    (void)snprintf(digits, sizeof digits, "0x%016llx", (unsigned long long)bits);
    APPEND_FIELD(text, conversion, "s", digits);
}

static bool append_element(struct text *text, const struct conversion *conversion,
                           const struct weft_print_value *header, uint64_t bits)
{
    bool is_float = header->kind == WEFT_PRINT_FLOAT;
    if (is_float && strchr("aAeEfFgG", conversion->letter))
        append_float(text, conversion, bits, header->element_size);
    else if (!is_float && strchr("diouxX", conversion->letter))
        append_integer(text, conversion, bits, header->element_size);
    else if (!is_float && conversion->letter == 'c')
        APPEND_FIELD(text, conversion, "c", (unsigned char)bits);
    else if (!is_float && conversion->letter == 'p')
        append_pointer(text, conversion, bits);
    else if (header->kind == WEFT_PRINT_POINTER && conversion->letter == 's')
        append_string(text, conversion, bits);
    else
        return false;
    return true;
}

static bool append_value(struct text *text, const struct conversion *conversion,
                         struct values *values)
{
    struct weft_print_value header;
    const char *elements = take_value(values, &header);
    if (!elements || header.element_count != conversion->vector_width)
        return false;
    for (size_t i = 0; i < header.element_count && text->length <= MAX_TEXT; i++) {
        uint64_t bits = 0;
        memcpy(&bits, elements + i * header.element_size, header.element_size);
        if (i > 0)
            text_append(text, ",", 1);
        if (!append_element(text, conversion, &header, bits))
            return false;
    }
    return true;
}

static bool compose(struct text *text, const char *format, struct values values)
{
    while (*format && text->length <= MAX_TEXT) {
        size_t plain = strcspn(format, "%");
        text_append(text, format, plain);
        format += plain;
        if (!*format)
            break;
        format++;
        struct conversion conversion;
        if (!parse_conversion(&format, &conversion))
            return false;
        if (conversion.letter == '%')
            text_append(text, "%", 1);
        else if (!append_value(text, &conversion, &values))
            return false;
    }
    return text->length <= MAX_TEXT;
}

static bool write_text(const struct text *text)
{
    bool is_written = fwrite(text->bytes, 1, text->length, stdout) == text->length;
    atomic_store_explicit(&has_unflushed_output, true, memory_order_release);
    return is_written;
}

static bool print(const char *format, struct values values)
{
    char line[1024];
    struct text text = {.bytes = line, .capacity = sizeof line};
    if (!compose(&text, format, values))
        return false;
    if (text.length < text.capacity)
        return write_text(&text);
    struct text longer = {.bytes = malloc(text.length + 1), .capacity = text.length + 1};
    bool is_printed = longer.bytes && compose(&longer, format, values) &&
                      longer.length < longer.capacity && write_text(&longer);
    free(longer.bytes);
    return is_printed;
}

int32_t print_values(const char *format, const void *values, uint64_t size)
{
    const char *start = size ? values : "";
    return print(format, (struct values){.next = start, .end = start + size}) ? 0 : -1;
}

void print_flush(void)
{
    // The flag is cleared under the stream's lock, so nobody finds it clear before the flush is
    // done.
    if (!atomic_load_explicit(&has_unflushed_output, memory_order_acquire))
        return;
    flockfile(stdout);
    (void)fflush(stdout);
    atomic_store_explicit(&has_unflushed_output, false, memory_order_release);
    funlockfile(stdout);
}

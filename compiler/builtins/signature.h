// The name and parameter types of a built-in, read from its mangled name.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SIGNATURE_MAX_PARAMETERS 8
#define SIGNATURE_MAX_NAME 64
#define SIGNATURE_MAX_MANGLED 128

enum signature_element {
    ELEMENT_CHAR,
    ELEMENT_UCHAR,
    ELEMENT_SHORT,
    ELEMENT_USHORT,
    ELEMENT_INT,
    ELEMENT_UINT,
    ELEMENT_LONG,
    ELEMENT_ULONG,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_BOOL,
    ELEMENT_VOID,
    ELEMENT_NAMED, // an enumeration, image, sampler, event or struct
};

// spir64's address spaces.
enum signature_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC };

// For a pointer, `element` and `width` describe what it points to.
struct signature_type {
    enum signature_element element;
    unsigned width; // 1 for a scalar
    bool is_pointer;
};

struct signature {
    char name[SIGNATURE_MAX_NAME];
    unsigned count;
    struct signature_type parameters[SIGNATURE_MAX_PARAMETERS];
};

// False for a name that no overloaded built-in could have.
bool signature_parse(const char *mangled_name, struct signature *signature);

// Mangles the form in which every vector is a scalar and every pointer is private. False when a
// parameter is not a number or a pointer to one.
bool signature_mangle_scalar(const struct signature *signature,
                             char mangled_name[static SIGNATURE_MAX_MANGLED]);

// The greatest width of any parameter.
unsigned signature_width(const struct signature *signature);

static inline bool signature_is_integer(enum signature_element element)
{
    return element <= ELEMENT_ULONG;
}

static inline bool signature_is_float(enum signature_element element)
{
    return element >= ELEMENT_HALF && element <= ELEMENT_DOUBLE;
}

static inline bool signature_is_signed(enum signature_element element)
{
    return signature_is_integer(element) && element % 2 == 0;
}

// The bytes in one number.
static inline unsigned signature_size(enum signature_element element)
{
    return signature_is_integer(element) ? 1U << (element / 2) : 2U << (element - ELEMENT_HALF);
}

// Whether the built-in needs the work-item's group: its ids, its size, a barrier or local memory.
bool signature_uses_groups(const char *mangled_name);

#include "compiler/builtins/expand/expand.h"

#include "compiler/builtins/expand/rules.h"

#include <string.h>

static const struct rule *const families[] = {rules_item,     rules_arithmetic, rules_relational,
                                              rules_convert,  rules_memory,     rules_atomic,
                                              rules_sub_group};

static const char *skip_one_of(const char *text, const char *const *choices)
{
    for (; *choices; choices++) {
        if (strncmp(text, *choices, strlen(*choices)) == 0)
            return text + strlen(*choices);
    }
    return text;
}

static bool name_matches(const char *pattern, const char *name)
{
    size_t stem = strcspn(pattern, "*");
    if (strncmp(pattern, name, stem) != 0)
        return false;
    const char *rest = name + stem;
    if (pattern[stem] == '*') {
        rest = skip_one_of(rest, (const char *const[]){"2", "3", "4", "8", "16", NULL});
        rest = skip_one_of(rest, (const char *const[]){"_sat", "_explicit", NULL});
        rest = skip_one_of(rest, (const char *const[]){"_rte", "_rtz", "_rtp", "_rtn", NULL});
    }
    return *rest == '\0';
}

static bool parameter_matches(char letter, const struct signature *signature, unsigned index)
{
    const struct signature_type *type = &signature->parameters[index];
    if (letter == '.')
        return true;
    if (type->element > ELEMENT_DOUBLE || type->is_pointer != (letter == 'p'))
        return false;
    switch (letter) {
    case 'f':
        return signature_is_float(type->element);
    case 'i':
        return signature_is_integer(type->element);
    case '=':
        return type->element == signature->parameters[0].element;
    default:
        return true;
    }
}

static bool parameters_match(const char *letters, const struct signature *signature)
{
    bool is_optional = false;
    for (unsigned i = 0; i < signature->count; i++, letters++) {
        if (*letters == '|') {
            is_optional = true;
            letters++;
        }
        if (!*letters || !parameter_matches(*letters, signature, i))
            return false;
    }
    return is_optional || *letters == '\0' || *letters == '|';
}

static const struct rule *find_rule(const char *mangled_name, struct signature *signature)
{
    if (!signature_parse(mangled_name, signature))
        return NULL;
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
        for (const struct rule *rule = families[i]; rule->name; rule++) {
            if (name_matches(rule->name, signature->name) &&
                parameters_match(rule->parameters, signature))
                return rule;
        }
    }
    return NULL;
}

bool expand_provides(const char *mangled_name)
{
    struct signature signature;
    return strcmp(mangled_name, "printf") == 0 || find_rule(mangled_name, &signature);
}

bool expand_calls(LLVMValueRef function, const char *mangled_name)
{
    struct signature signature;
    const struct rule *rule = find_rule(mangled_name, &signature);
    for (LLVMValueRef call; (call = site_next_call(function));) {
        struct site site;
        site_open(&site, call, &signature);
        if (!site_close(&site, rule ? rule->expand(&site, rule) : rules_printf(&site)))
            return false;
    }
    return true;
}

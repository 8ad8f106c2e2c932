#include "backend/check/suppressions.h"

#include "backend/check/finding_formats.h"
#include "support/file.h"
#include "support/log.h"
#include "support/settings.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define ANY_KIND (-1)

struct rule {
    int kind;            // an enum finding_kind, or ANY_KIND
    const char *pattern; // in `contents`
};

// Both are constant once the file is read.
static struct wire_writer contents, rules;

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static int find_kind(const char *tag)
{
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (!strcmp(tag, finding_kind_tag(kind)))
            return kind;
    return ANY_KIND;
}

static void add_rule(char *line, const char *path, unsigned number)
{
    line[strcspn(line, "#")] = '\0';
    struct rule rule = {ANY_KIND, NULL};
    char *colon = strchr(line, ':');
    if (colon) {
        *colon = '\0';
        rule.kind = find_kind(trim(line));
    }
    rule.pattern = trim(colon ? colon + 1 : line);
    if (colon && (rule.kind == ANY_KIND || !*rule.pattern))
        log_failure("ignoring line %u of %s: expected NAME or KIND:NAME, with a kind such as %s",
                    number, path, finding_kind_tag(FINDING_DATA_RACE));
    else if (*rule.pattern)
        wire_put_raw(&rules, &rule, sizeof rule);
}

static void read_rules(void)
{
    const char *path = settings_text("WEFT_CHECK_SUPPRESSIONS");
    if (!path)
        return;
    if (!file_read(path, &contents)) {
        log_failure("ignoring WEFT_CHECK_SUPPRESSIONS=%s: %m", path);
        return;
    }
    unsigned number = 0;
    for (char *rest = contents.data; rest;)
        add_rule(strsep(&rest, "\n"), path, ++number);
}

void suppressions_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_rules);
}

static bool covers(const struct rule *rule, const struct finding *finding)
{
    if (rule->kind != ANY_KIND && rule->kind != (int)finding->kind)
        return false;
    for (int i = 0; i < 2; i++) {
        const struct code *code = finding->places[i].code;
        if (code && !fnmatch(rule->pattern, code->info->name, 0))
            return true;
    }
    return !fnmatch(rule->pattern, finding->kernel, 0);
}

bool suppressions_cover(const struct finding *finding)
{
    suppressions_load();
    const struct rule *list = (const struct rule *)rules.data;
    for (size_t i = 0; i < rules.size / sizeof *list; i++)
        if (covers(&list[i], finding))
            return true;
    return false;
}

#include "support/settings.h"

#include "support/log.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *settings_text(const char *name)
{
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

long settings_integer(const char *name, long lowest, long highest, long fallback)
{
    const char *text = settings_text(name);
    if (!text)
        return fallback;
    char *end;
    long value = strtol(text, &end, 10);
    if (!*end && value >= lowest && value <= highest)
        return value;
    log_failure("ignoring %s=%s: expected a whole number from %ld to %ld", name, text, lowest,
                highest);
    return fallback;
}

int settings_choice(const char *name, const char *const *choices, int fallback)
{
    const char *text = settings_text(name);
    if (!text)
        return fallback;
    char expected[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (!strcmp(text, choices[i]))
            return i;
        size_t used = strlen(expected);
        snprintf(expected + used, sizeof expected - used, "%s%s", i ? ", " : "", choices[i]);
    }
    log_failure("ignoring %s=%s: expected one of %s", name, text, expected);
    return fallback;
}

static _Atomic int checks = -1;

static void read_check(void)
{
    checks = (int)settings_integer("WEFT_CHECK", 0, 1, 0);
}

bool settings_check(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (checks < 0)
        pthread_once(&once, read_check);
    return checks;
}

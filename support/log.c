#include "support/log.h"

#include "support/settings.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool enabled;

static void read_setting(void)
{
    enabled = settings_integer("WEFT_LOG", 0, 1, 0);
}

bool log_enabled(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    return enabled;
}

__attribute__((format(printf, 1, 0))) static void print(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return;
    fprintf(stderr, "weft: %s\n", text);
    free(text);
}

void log_failure(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
}

void log_note(const char *format, ...)
{
    if (!log_enabled())
        return;
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments);
    va_end(arguments);
}

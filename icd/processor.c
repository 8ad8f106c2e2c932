#include "icd/processor.h"

#include "backend/system/machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct processor processor = {.name = "CPU"};

static uint32_t vendor_id_of(const char *vendor)
{
    static const struct {
        const char *vendor;
        uint32_t id;
    } vendors[] = {{"GenuineIntel", 0x8086}, {"AuthenticAMD", 0x1022}, {"0x41", 0x13b5}};
    for (size_t i = 0; i < sizeof vendors / sizeof *vendors; i++) {
        if (!strcmp(vendor, vendors[i].vendor))
            return vendors[i].id;
    }
    return 0;
}

static void read_field(char *line)
{
    char *value = strstr(line, ": ");
    if (!value)
        return;
    value += 2;
    size_t length = strcspn(value, "\n");
    while (length && value[length - 1] == ' ')
        length--;
    value[length] = '\0';
    if (strstr(line, "model name") == line)
        snprintf(processor.name, sizeof processor.name, "%s", value);
    else if (strstr(line, "vendor_id") == line || strstr(line, "CPU implementer") == line)
        processor.vendor_id = vendor_id_of(value);
    else if (strstr(line, "cpu MHz") == line)
        processor.megahertz = (uint32_t)strtoul(value, NULL, 10);
}

// The first CPU's entry is enough, and reading them all takes long on a large machine.
static void read_first_entry(void)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 1)
        read_field(line);
    free(line);
    fclose(file);
}

static void read_top_frequency(void)
{
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "re");
    if (!file)
        return;
    char kilohertz[32];
    if (fgets(kilohertz, sizeof kilohertz, file))
        processor.megahertz = (uint32_t)(strtoul(kilohertz, NULL, 10) / 1000);
    fclose(file);
}

static void describe(void)
{
    read_first_entry();
    read_top_frequency();
    long line_size = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
    processor.cache_line_size = line_size > 0 ? (uint32_t)line_size : 64;
    processor.cache_size = machine_last_cache_size();
}

const struct processor *processor_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &processor;
}

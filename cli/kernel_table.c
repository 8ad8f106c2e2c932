#include "cli/kernel_table.h"

#include "cli/paths.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Makes room for the item at `count`.
static void *grow(void *items, size_t count, size_t size)
{
    void *grown = realloc(items, (count + 1) * size);
    if (!grown)
        err(EXIT_FAILURE, "cannot make the table");
    return grown;
}

static char **read_lines(const char *folder, uint64_t key)
{
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64 ".variant", key);
    FILE *file = fopen(path_join(folder, name).text, "re");
    char **lines = NULL;
    for (size_t count = 0;; count++) {
        lines = (char **)grow((void *)lines, count, sizeof *lines);
        lines[count] = NULL;
        if (!file || fscanf(file, " %m[^\n]", &lines[count]) != 1)
            break;
    }
    if (file)
        fclose(file);
    return lines;
}

static struct variant *variant_for(struct kernel_table *table, const char *folder, uint64_t key)
{
    for (size_t i = table->variant_count; i-- > 0;)
        if (table->variants[i].key == key)
            return &table->variants[i];
    table->variants = grow(table->variants, table->variant_count, sizeof *table->variants);
    table->variants[table->variant_count] = (struct variant){key, .lines = read_lines(folder, key)};
    return &table->variants[table->variant_count++];
}

static void read_launches(struct kernel_table *table, const char *folder)
{
    FILE *file = fopen(path_join(folder, "launches").text, "re");
    if (!file) // no kernel has run
        return;
    for (char line[64], *rest; fgets(line, sizeof line, file);) {
        struct variant *variant = variant_for(table, folder, strtoull(line, &rest, 16));
        variant->launches++;
        variant->nanoseconds += strtoull(rest, NULL, 10);
    }
    fclose(file);
}

static void add_to_row(struct kernel_table *table, const struct variant *variant)
{
    const char *name = variant->lines[0] ? variant->lines[0] : "(unknown)";
    size_t index = 0;
    while (index < table->row_count && strcmp(table->rows[index].name, name) != 0)
        index++;
    if (index == table->row_count) {
        table->rows = grow(table->rows, table->row_count++, sizeof *table->rows);
        table->rows[index] = (struct kernel_row){name, .busiest = variant};
    }
    struct kernel_row *row = &table->rows[index];
    row->launches += variant->launches;
    row->nanoseconds += variant->nanoseconds;
    if (variant->nanoseconds > row->busiest->nanoseconds)
        row->busiest = variant;
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const struct kernel_row *left = left_row, *right = right_row;
    return (left->nanoseconds < right->nanoseconds) - (left->nanoseconds > right->nanoseconds);
}

struct kernel_table kernel_table_read(const char *folder)
{
    struct kernel_table table = {0};
    read_launches(&table, folder);
    for (size_t i = 0; i < table.variant_count; i++)
        add_to_row(&table, &table.variants[i]);
    if (table.row_count)
        qsort(table.rows, table.row_count, sizeof *table.rows, compare_rows);
    return table;
}

void kernel_table_free(struct kernel_table *table)
{
    for (size_t i = 0; i < table->variant_count; i++) {
        for (char **line = table->variants[i].lines; *line; line++)
            free(*line);
        free((void *)table->variants[i].lines);
    }
    free(table->variants);
    free(table->rows);
}

// weft profile: runs a program, lists its kernels by time, and joins the traces of its processes.
#include "cli/kernel_table.h"
#include "cli/paths.h"
#include "cli/program.h"
#include "cli/subcommands.h"

#include <dirent.h>
#include <err.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define BUILD_EVENT "{\"ph\":\"X\",\"cat\":\"build\",\"name\":\""
#define DURATION "\"dur\":"
#define PROGRAM_BUILD "a program"
#define TRACE_CUT 156 // a name of this length in the trace may be the start of a longer one
#define MOST_WORDS 80

// ---- The trace. The driver writes an event on each line, and cuts long names short.

struct joined_trace {
    FILE *file;
    bool has_events;
    struct kernel_table *table;
    double build_microseconds; // from source to a program
};

static void count_build(struct joined_trace *trace, const char *name)
{
    size_t length = strcspn(name, "\"");
    const char *duration = strstr(name, DURATION);
    double microseconds = duration ? strtod(duration + strlen(DURATION), NULL) : 0;
    if (!strncmp(name, PROGRAM_BUILD "\"", length + 1))
        trace->build_microseconds += microseconds;
    for (size_t i = 0; i < trace->table->row_count; i++) {
        struct kernel_row *row = &trace->table->rows[i];
        if (!strncmp(row->name, name, length) && (!row->name[length] || length >= TRACE_CUT))
            row->compile_microseconds += microseconds;
    }
}

static void add_events(struct joined_trace *trace, const char *path)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        char *end = strrchr(line, '}');
        if (!end)
            continue;
        end[1] = '\0';
        fprintf(trace->file, "%s\n%s", trace->has_events ? "," : "", line);
        trace->has_events = true;
        if (!strncmp(line, BUILD_EVENT, strlen(BUILD_EVENT)))
            count_build(trace, line + strlen(BUILD_EVENT));
    }
    free(line);
    if (file)
        fclose(file);
}

static void join_traces(struct joined_trace *trace, const char *scratch)
{
    DIR *folder = opendir(scratch);
    if (!folder)
        err(EXIT_FAILURE, "cannot read %s", scratch);
    fputs("[", trace->file);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!fnmatch("*.json", entry->d_name, 0))
            add_events(trace, path_join(scratch, entry->d_name).text);
    fputs("\n]\n", trace->file);
    closedir(folder);
}

// ---- The table

static void print_table(const struct kernel_table *table)
{
    uint64_t total = 0;
    for (size_t i = 0; i < table->row_count; i++)
        total += table->rows[i].nanoseconds;
    fprintf(stderr, "%12s %7s %9s %12s %11s  %s\n", "time (ms)", "share", "launches", "each (us)",
            "compile (ms)", "kernel");
    for (const struct kernel_row *row = table->rows; row < table->rows + table->row_count; row++) {
        double time = (double)row->nanoseconds;
        fprintf(stderr, "%12.3f %6.1f%% %9" PRIu64 " %12.1f %12.1f  %s\n", time / 1e6,
                total ? 100 * time / (double)total : 0, row->launches,
                time / 1e3 / (double)row->launches, row->compile_microseconds / 1e3, row->name);
    }
}

// The cache has code and no account of it, so the compiler is asked again. Returns its status.
static int print_regions(const struct variant *variant, const char *scratch)
{
    char **lines = variant->lines;
    if (!lines[0] || !lines[1])
        return EXIT_FAILURE;
    struct path compiler = path_beside_program("weftc"), binary = path_join(scratch, lines[1]);
    char *words[MOST_WORDS] = {compiler.text, binary.text, "--report", "--kernel", lines[0]};
    for (size_t count = 5; lines[count - 3] && count + 1 < MOST_WORDS; count++)
        words[count] = lines[count - 3];
    return program_run(words, fileno(stderr));
}

int subcommand_profile(const struct invocation *invocation)
{
    const char *name =
        invocation->files[FLAG_TRACE] ? invocation->files[FLAG_TRACE] : DEFAULT_TRACE;
    program_offer_only_weft();
    FILE *output = path_open_output(name);
    const char *scratch = path_make_scratch();
    program_set("WEFT_PROFILE", scratch);
    program_set("WEFT_TRACE", path_join(scratch, "%p.json").text);
    int status = program_run(invocation->operands, -1);

    struct kernel_table table = kernel_table_read(scratch);
    struct joined_trace trace = {output, .table = &table};
    join_traces(&trace, scratch);
    path_close_output(output, name);
    fprintf(stderr, "weft: %zu kernel%s ran, and building programs took %.1f ms\n", table.row_count,
            table.row_count == 1 ? "" : "s", trace.build_microseconds / 1e3);
    if (table.row_count) {
        print_table(&table);
        fputs("\nweft: how each was vectorised\n", stderr);
    }
    // A signal, such as the terminal's, ends the list.
    for (size_t i = 0; i < table.row_count; i++)
        if (print_regions(table.rows[i].busiest, scratch) > STATUS_SIGNALLED)
            break;
    fprintf(stderr, "\nweft: open %s at https://ui.perfetto.dev\n", name);
    kernel_table_free(&table);
    return status;
}

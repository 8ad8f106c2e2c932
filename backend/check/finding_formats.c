#include "backend/check/finding_formats.h"

#include "backend/check/text.h"
#include "compiler/abi/protocol.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WORK_ITEM "%" PRIu64 ", %" PRIu64 ", %" PRIu64

static const struct {
    const char *words, *tag;
} kinds[] = {
    [FINDING_DATA_RACE] = {"data race", "data-race"},
    [FINDING_COMMAND_RACE] = {"race between commands", "command-race"},
    [FINDING_UNINITIALISED] = {"uninitialised value", "uninitialised"},
    [FINDING_STRAY_ACCESS] = {"stray access", "stray-access"},
    [FINDING_DIVERGENT_BARRIER] = {"divergent barrier", "divergent-barrier"},
};

const char *finding_kind_words(enum finding_kind kind)
{
    return kinds[kind].words;
}

const char *finding_kind_tag(enum finding_kind kind)
{
    return kinds[kind].tag;
}

// NULL for the program's own text.
static const char *file_of(const struct finding_place *place)
{
    return place->file && strcmp(place->file, WEFT_SOURCE_NAME) != 0 ? place->file : NULL;
}

// To free(), or NULL.
static char *source_of(const struct finding_place *place)
{
    return place->code ? code_source_line(place->code, place->file, place->line) : NULL;
}

// ---- Words

struct palette {
    const char *heading, *name, *source, *reset;
};

static void add_painted(struct wire_writer *text, const char *colour, const char *foreign,
                        const struct palette *palette)
{
    text_add(text, "%s", colour);
    text_add_plain(text, foreign);
    text_add(text, "%s", palette->reset);
}

static void add_heading(struct wire_writer *text, const struct finding *finding,
                        const struct palette *palette)
{
    text_add(text, "weft: ");
    add_painted(text, palette->heading, kinds[finding->kind].words, palette);
    if (finding->kind != FINDING_COMMAND_RACE) {
        text_add(text, " in kernel ");
        add_painted(text, palette->name, finding->kernel, palette);
    }
    if (finding->object) {
        text_add(text, finding->kind == FINDING_UNINITIALISED ? ", from " : ": ");
        add_painted(text, palette->name, finding->object, palette);
    }
    if (finding->has_offset)
        text_add(text, ", at offset %" PRId64, finding->offset);
    text_add(text, "\n");
}

static void add_line(struct wire_writer *text, const struct finding_place *place,
                     const struct palette *palette)
{
    text_add(text, "    line %u", place->line);
    if (file_of(place)) {
        text_add(text, " of ");
        text_add_plain(text, place->file);
    }
    char *source = source_of(place);
    if (source) {
        text_add(text, ": ");
        add_painted(text, palette->source, source, palette);
    }
    free(source);
    text_add(text, "\n");
}

static void add_place(struct wire_writer *text, const struct finding_place *place,
                      const struct palette *palette)
{
    const uint64_t *id = place->work_item;
    text_add(text, "  ");
    text_add_plain(text, place->action);
    if (place->has_work_item)
        text_add(text, " by work-item (" WORK_ITEM ")", id[0], id[1], id[2]);
    text_add(text, "\n");
    if (place->line)
        add_line(text, place, palette);
}

void finding_add_words(struct wire_writer *text, const struct finding *finding, bool in_colour)
{
    static const struct palette palettes[] = {{"", "", "", ""},
                                              {"\033[1;31m", "\033[1m", "\033[36m", "\033[0m"}};
    add_heading(text, finding, &palettes[in_colour]);
    for (int i = 0; i < 2; i++)
        if (finding->places[i].action)
            add_place(text, &finding->places[i], &palettes[in_colour]);
    if (finding->note) {
        text_add(text, "  ");
        text_add_plain(text, finding->note);
        text_add(text, "\n");
    }
}

// ---- JSON

// One that is not its object's first. A NULL value is left out.
static void add_member(struct wire_writer *text, const char *name, const char *value)
{
    if (!value)
        return;
    text_add(text, ", \"%s\": ", name);
    text_add_json(text, value);
}

static void add_place_object(struct wire_writer *text, const struct finding_place *place)
{
    const uint64_t *id = place->work_item;
    text_add(text, "{\"action\": ");
    text_add_json(text, place->action);
    add_member(text, "kernel", place->code ? place->code->info->name : NULL);
    if (place->has_work_item)
        text_add(text, ", \"work_item\": [" WORK_ITEM "]", id[0], id[1], id[2]);
    add_member(text, "file", file_of(place));
    if (place->line)
        text_add(text, ", \"line\": %u", place->line);
    char *source = source_of(place);
    add_member(text, "source", source);
    free(source);
    text_add(text, "}");
}

void finding_add_json(struct wire_writer *text, const struct finding *finding, const char *id)
{
    text_add(text, "{\"id\": \"%s\"", id);
    add_member(text, "kind", kinds[finding->kind].tag);
    add_member(text, "summary", kinds[finding->kind].words);
    add_member(text, "kernel", finding->kernel);
    add_member(text, "object", finding->object);
    if (finding->has_offset)
        text_add(text, ", \"offset\": %" PRId64, finding->offset);
    add_member(text, "note", finding->note);
    text_add(text, ", \"places\": [");
    for (int i = 0, count = 0; i < 2; i++) {
        if (!finding->places[i].action)
            continue;
        text_add(text, "%s", count++ ? ", " : "");
        add_place_object(text, &finding->places[i]);
    }
    text_add(text, "]}");
}

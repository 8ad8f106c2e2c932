// A finding in words, for people, and in JSON.
#pragma once

#include "backend/check/finding.h"
#include "support/wire.h"

// Such as "data race", which a report starts with.
const char *finding_kind_words(enum finding_kind kind);

// Such as "data-race", for JSON and for suppressions.
const char *finding_kind_tag(enum finding_kind kind);

void finding_add_words(struct wire_writer *text, const struct finding *finding, bool in_colour);

// An object, on one line.
void finding_add_json(struct wire_writer *text, const struct finding *finding, const char *id);

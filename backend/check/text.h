// Text that grows in a wire_writer. It ends with a zero byte that is not counted, unless the writer
// has failed.
#pragma once

#include "support/wire.h"

void text_add(struct wire_writer *text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// The application's text, with a question mark for whatever could steer a terminal.
void text_add_plain(struct wire_writer *text, const char *foreign);

// The same as a JSON string, with its quotes.
void text_add_json(struct wire_writer *text, const char *foreign);

// Flat records for the weftc protocol, the cache and program binaries. A failure sticks, so check
// `failed` once, at the end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const char *data;
    size_t size;
};

// Starts as all zero. The owner frees `data`.
struct wire_writer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed; // memory ran out
};

// Appends `size` zero bytes and returns them, or NULL.
void *wire_extend(struct wire_writer *writer, size_t size);
void wire_put_raw(struct wire_writer *writer, const void *data, size_t size);
void wire_put_number(struct wire_writer *writer, uint64_t number);
// Its size, its data and a zero byte, so that it can be read in place as text.
void wire_put_bytes(struct wire_writer *writer, struct bytes bytes);
void wire_put_text(struct wire_writer *writer, const char *text);

static inline struct bytes wire_written(const struct wire_writer *writer)
{
    return (struct bytes){writer->data, writer->size};
}

// Once it has failed, it gives zeros and empty text. What it returns points into the record.
struct wire_reader {
    struct bytes rest;
    bool failed;
};

void wire_get_raw(struct wire_reader *reader, void *data, size_t size);
uint64_t wire_get_number(struct wire_reader *reader);
// A number that fails the reader when it is above `highest`.
uint64_t wire_get_bounded(struct wire_reader *reader, uint64_t highest);
// The length of a list. It is small enough to allocate for, since each item takes 8 bytes or more.
size_t wire_get_count(struct wire_reader *reader);
struct bytes wire_get_bytes(struct wire_reader *reader);
const char *wire_get_text(struct wire_reader *reader);

// One record over a stream socket, in parts that arrive joined. Neither raises SIGPIPE.
bool wire_send(int socket, const struct bytes *parts, size_t count);
// Appends the record to `record`.
bool wire_receive(int socket, struct wire_writer *record);

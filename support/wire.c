#include "support/wire.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define LARGEST_RECORD (UINT64_C(4) << 30)

static void *reserve(struct wire_writer *writer, size_t size)
{
    if (writer->failed || size > LARGEST_RECORD - writer->size) {
        writer->failed = true;
        return NULL;
    }
    if (!writer->data || writer->size + size > writer->capacity) {
        size_t capacity = writer->size * 2 + size + 256;
        char *data = realloc(writer->data, capacity);
        if (!data) {
            writer->failed = true;
            return NULL;
        }
        writer->data = data;
        writer->capacity = capacity;
    }
    writer->size += size;
    return writer->data + writer->size - size;
}

void *wire_extend(struct wire_writer *writer, size_t size)
{
    void *room = reserve(writer, size);
    return room ? memset(room, 0, size) : NULL;
}

void wire_put_raw(struct wire_writer *writer, const void *data, size_t size)
{
    void *room = reserve(writer, size);
    if (room && size)
        memcpy(room, data, size);
}

void wire_put_number(struct wire_writer *writer, uint64_t number)
{
    wire_put_raw(writer, &number, sizeof number);
}

void wire_put_bytes(struct wire_writer *writer, struct bytes bytes)
{
    wire_put_number(writer, bytes.size);
    wire_put_raw(writer, bytes.data, bytes.size);
    wire_extend(writer, 1);
}

void wire_put_text(struct wire_writer *writer, const char *text)
{
    wire_put_bytes(writer, (struct bytes){text, strlen(text)});
}

static const char *take(struct wire_reader *reader, size_t size)
{
    if (reader->failed || size > reader->rest.size) {
        reader->failed = true;
        return NULL;
    }
    const char *data = reader->rest.data;
    reader->rest = (struct bytes){data + size, reader->rest.size - size};
    return data;
}

void wire_get_raw(struct wire_reader *reader, void *data, size_t size)
{
    const char *found = take(reader, size);
    if (found)
        memcpy(data, found, size);
    else
        memset(data, 0, size);
}

uint64_t wire_get_number(struct wire_reader *reader)
{
    uint64_t number;
    wire_get_raw(reader, &number, sizeof number);
    return number;
}

uint64_t wire_get_bounded(struct wire_reader *reader, uint64_t highest)
{
    uint64_t number = wire_get_number(reader);
    if (number <= highest)
        return number;
    reader->failed = true;
    return 0;
}

size_t wire_get_count(struct wire_reader *reader)
{
    return wire_get_bounded(reader, reader->rest.size / sizeof(uint64_t));
}

struct bytes wire_get_bytes(struct wire_reader *reader)
{
    size_t size = wire_get_bounded(reader, reader->rest.size);
    const char *data = take(reader, size + 1);
    if (data && !data[size])
        return (struct bytes){data, size};
    reader->failed = true;
    return (struct bytes){"", 0};
}

const char *wire_get_text(struct wire_reader *reader)
{
    return wire_get_bytes(reader).data;
}

static bool send_all(int socket, const char *data, size_t size)
{
    while (size) {
        ssize_t sent = send(socket, data, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        data += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, char *data, size_t size)
{
    while (size) {
        ssize_t received = recv(socket, data, size, MSG_WAITALL);
        if (received < 0 && errno == EINTR)
            continue;
        if (received <= 0)
            return false;
        data += received;
        size -= (size_t)received;
    }
    return true;
}

bool wire_send(int socket, const struct bytes *parts, size_t count)
{
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    bool sent = send_all(socket, (const char *)&size, sizeof size);
    for (size_t i = 0; sent && i < count; i++)
        sent = send_all(socket, parts[i].data, parts[i].size);
    return sent;
}

bool wire_receive(int socket, struct wire_writer *record)
{
    uint64_t size;
    if (!receive_all(socket, (char *)&size, sizeof size))
        return false;
    char *room = reserve(record, size);
    return room && receive_all(socket, room, size);
}

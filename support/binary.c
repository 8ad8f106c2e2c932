#include "support/binary.h"

#include "support/digest.h"

#include <string.h>

#define FORMAT_VERSION 1

static const char tag[8] = {'W', 'E', 'F', 'T', 'P', 'R', 'O', 'G'};

void binary_write(struct wire_writer *empty_writer, const struct binary *binary)
{
    wire_put_raw(empty_writer, tag, sizeof tag);
    wire_put_number(empty_writer, FORMAT_VERSION);
    wire_put_number(empty_writer, binary->type);
    wire_put_text(empty_writer, binary->options);
    wire_put_bytes(empty_writer, binary->bitcode);
    struct digest checksum = digest_of(wire_written(empty_writer));
    wire_put_raw(empty_writer, &checksum, sizeof checksum);
}

bool binary_is_tagged(struct bytes bytes)
{
    return bytes.size >= sizeof tag && !memcmp(bytes.data, tag, sizeof tag);
}

const char *binary_read(struct bytes bytes, struct binary *binary)
{
    if (!binary_is_tagged(bytes))
        return "it is not a Weft program binary";
    struct wire_reader reader = {.rest = {bytes.data + sizeof tag, bytes.size - sizeof tag}};
    if (wire_get_number(&reader) > FORMAT_VERSION)
        return "its format is that of a newer Weft";
    uint64_t type = wire_get_number(&reader);
    binary->options = wire_get_text(&reader);
    binary->bitcode = wire_get_bytes(&reader);
    struct bytes covered = {bytes.data, bytes.size - reader.rest.size};
    struct digest checksum;
    wire_get_raw(&reader, &checksum, sizeof checksum);
    if (reader.failed)
        return "it is cut short or damaged";
    if (!digest_equal(checksum, digest_of(covered)))
        return "its checksum does not match";
    if (type < BINARY_OBJECT || type > BINARY_EXECUTABLE)
        return "its type is unknown";
    binary->type = (enum binary_type)type;
    return NULL;
}

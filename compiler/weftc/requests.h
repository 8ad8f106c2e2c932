// Answers one request of abi/protocol.h.
#pragma once

#include "compiler/abi/protocol.h"
#include "compiler/weftc/session.h"
#include "support/wire.h"

// Reads the rest of `request`, and when all goes well writes what follows the log in the reply.
enum weft_status requests_answer(struct session *session, uint64_t kind,
                                 struct wire_reader *request, struct wire_writer *answer);

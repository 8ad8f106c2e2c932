// The driver's side of weftc: starts it when needed, and keeps it for later requests.
#pragma once

#include "compiler/abi/protocol.h"
#include "support/digest.h"

// Differs between builds of weftc and between instruction sets. Starts nothing.
struct digest weftc_client_identity(void);

// Sends a request whose body is `parts`, and fills the empty `reply`. When weftc cannot answer, the
// reply is a failure whose log says why. Returns false when memory ran out.
// `subject` names what the application waits for. With NULL, the work is done in the background.
bool weftc_client_ask(enum weft_request kind, const char *subject, const struct bytes *parts,
                      size_t count, struct wire_writer *reply);

// Stops every weftc process that is idle.
void weftc_client_dismiss(void);

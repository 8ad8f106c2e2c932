#include "compiler/weftc/session.h"

#include "compiler/ir/scratch.h"
#include "support/clock.h"

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *argument)
{
    struct session *session = argument;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    fprintf(session->log, "error: %s\n", text);
    LLVMDisposeMessage(text);
    session->failed = true;
}

void session_start(struct session *session, FILE *log)
{
    *session =
        (struct session){.context = LLVMContextCreate(), .log = log, .step_start = clock_now()};
    LLVMContextSetDiagnosticHandler(session->context, on_diagnostic, session);
}

void session_end(struct session *session)
{
    LLVMContextDispose(session->context);
    scratch_release();
}

void session_step(struct session *session, const char *name)
{
    if (!session->timed)
        return;
    uint64_t now = clock_now();
    fprintf(session->log, "%9.2f ms  %s\n", (double)(now - session->step_start) / 1e6, name);
    session->step_start = now;
}

#include "backend/check/findings.h"

#include "support/log.h"

void findings_report(const struct finding *finding)
{
    log_failure("%s in kernel %s: %s, lines %u and %u",
                finding->kind == FINDING_DATA_RACE ? "data race" : "uninitialised value",
                finding->kernel, finding->object, finding->places[0].line, finding->places[1].line);
}

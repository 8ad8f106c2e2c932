// weft run: becomes a program.
#include "cli/program.h"
#include "cli/subcommands.h"

int subcommand_run(const struct invocation *invocation)
{
    program_offer_only_weft();
    program_become(invocation->operands);
}

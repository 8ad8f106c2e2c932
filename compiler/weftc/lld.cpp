#include "lld.h"

#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf)

bool lld_link(const char *const *arguments, size_t count, FILE *log)
{
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    lld::Result result =
        lld::lldMain({arguments, count}, stream, stream, {{lld::Gnu, &lld::elf::link}});
    if (result.retCode != 0)
        fwrite(messages.data(), 1, messages.size(), log);
    return result.retCode == 0;
}

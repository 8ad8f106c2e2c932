#include "lld.h"

#include <lld/Common/Driver.h>
#include <llvm/Plugins/PassPlugin.h>

LLD_HAS_DRIVER(elf)

// What the build puts in place of each target but this CPU's.
extern "C" void lld_no_target()
{
}

// lld and clang both ask for the Polly plug-in, which is not linked in.
llvm::PassPluginLibraryInfo getPollyPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "none", "", [](llvm::PassBuilder &) {}};
}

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

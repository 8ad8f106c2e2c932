#include "lld.h"

#include <lld/Common/Driver.h>
#include <llvm/Support/MemoryBuffer.h>

LLD_HAS_DRIVER(elf)

LLVMMemoryBufferRef lld_link(const char *const *arguments, size_t count, FILE *log)
{
    std::string image;
    std::string messages;
    llvm::raw_string_ostream output(image);
    llvm::raw_string_ostream errors(messages);
    lld::Result result =
        lld::lldMain({arguments, count}, output, errors, {{lld::Gnu, &lld::elf::link}});
    if (result.retCode == 0)
        return llvm::wrap(llvm::MemoryBuffer::getMemBufferCopy(image).release());
    fwrite(messages.data(), 1, messages.size(), log);
    return nullptr;
}

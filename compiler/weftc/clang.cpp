#include "clang.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace
{

class WatchedDisk : public llvm::vfs::ProxyFileSystem
{
  public:
    explicit WatchedDisk(const clang_job &job)
        : ProxyFileSystem(llvm::vfs::getRealFileSystem()), job(job)
    {
    }

    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override
    {
        job.visit(job.visitor, path.str().c_str());
        return ProxyFileSystem::status(path);
    }

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
    openFileForRead(const llvm::Twine &path) override
    {
        job.visit(job.visitor, path.str().c_str());
        return ProxyFileSystem::openFileForRead(path);
    }

  private:
    const clang_job &job;
};

std::unique_ptr<llvm::MemoryBuffer> view(const clang_file &file)
{
    return llvm::MemoryBuffer::getMemBuffer({file.text, file.size}, file.path);
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> file_system(const clang_job &job)
{
    auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    for (size_t i = 0; i < job.header_count; i++)
        memory->addFile(job.headers[i].path, 0, view(job.headers[i]));
    auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
        llvm::makeIntrusiveRefCnt<WatchedDisk>(job));
    both->pushOverlay(memory);
    return both;
}

std::unique_ptr<llvm::Module> compile(const clang_job &job, llvm::LLVMContext &context,
                                      llvm::raw_ostream &log)
{
    auto invocation = std::make_shared<clang::CompilerInvocation>();
    clang::DiagnosticOptions plain;
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), plain,
                                         new clang::TextDiagnosticPrinter(log, plain));
    if (!clang::CompilerInvocation::CreateFromArgs(*invocation, {job.arguments, job.argument_count},
                                                   diagnostics))
        return nullptr;
    invocation->getFrontendOpts().Inputs = {{job.source.path, clang::Language::OpenCL}};
    invocation->getPreprocessorOpts().addRemappedFile(job.source.path, view(job.source).release());

    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(file_system(job));
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(log);
    clang::EmitLLVMOnlyAction action(&context);
    return compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
}

} // namespace

LLVMModuleRef clang_compile(const clang_job *job, LLVMContextRef context)
{
    std::string text;
    llvm::raw_string_ostream log(text);
    std::unique_ptr<llvm::Module> module = compile(*job, *llvm::unwrap(context), log);
    fwrite(text.data(), 1, text.size(), job->log);
    return llvm::wrap(module.release());
}

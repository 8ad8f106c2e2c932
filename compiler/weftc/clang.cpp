#include "clang.h"
#include "clang_files.h"

#include <clang/Basic/Builtins.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace
{

// Clang declares a built-in only when the look-up of its name finds nothing, so a program's own
// overload would hide all the others. This action watches the tokens, and puts the built-ins beside
// the program's overloads just before such a name is looked up.
class CompileWithOverloads : public clang::EmitLLVMOnlyAction
{
  public:
    using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

  private:
    using Functions = llvm::SmallVector<clang::FunctionDecl *>;

    void ExecuteAction() override
    {
        getCompilerInstance().getPreprocessor().setTokenWatcher([this](const clang::Token &token) {
            if (sema().getLangOpts().CPlusPlus)
                watch_cxx(token);
            else
                watch(token);
        });
        EmitLLVMOnlyAction::ExecuteAction();
    }

    // The parser reads the token after a name before it looks the name up. It also reads the end of
    // a parameter list before it declares the function, which must not meet the added built-ins: a
    // static function may have the parameters of one.
    void watch(const clang::Token &token)
    {
        if (!added.empty() && token.is(clang::tok::r_paren) && !sema().getCurFunctionDecl()) {
            for (clang::FunctionDecl *builtin : added)
                sema().IdResolver.RemoveDecl(builtin);
            added.clear();
        }
        if (last_name && last_name->getFETokenInfo())
            add_builtins(last_name, token.getLocation());
        last_name = token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
    }

    // C++ has overloads of its own, so the built-ins join the global namespace for good, once the
    // program has a function of their name there.
    void watch_cxx(const clang::Token &token)
    {
        if (token.isNot(clang::tok::identifier) || joined.contains(token.getIdentifierInfo()))
            return;
        clang::IdentifierInfo *name = token.getIdentifierInfo();
        clang::TranslationUnitDecl *global = sema().Context.getTranslationUnitDecl();
        Functions own;
        for (clang::NamedDecl *declaration : global->lookup(name))
            if (clang::FunctionDecl *function = declaration->getUnderlyingDecl()->getAsFunction())
                own.push_back(function);
        if (own.empty() || is_clangs_own(name))
            return;
        joined.insert(name);
        clang::LookupResult builtins(sema(), name, {}, clang::Sema::LookupOrdinaryName);
        sema().LookupBuiltin(builtins);
        for (clang::NamedDecl *builtin : builtins)
            if (is_distinct(builtin->getAsFunction(), own))
                global->addDecl(builtin);
    }

    bool is_distinct(const clang::FunctionDecl *builtin, const Functions &own)
    {
        return llvm::none_of(own,
                             [&](auto *other) { return have_same_parameters(builtin, other); });
    }

    // The functions that the name stands for, if the newest is the program's.
    Functions own_functions(clang::IdentifierInfo *name)
    {
        Functions functions;
        for (clang::NamedDecl *declaration : sema().IdResolver.decls(name)) {
            if (llvm::isa<clang::TagDecl, clang::FieldDecl, clang::LabelDecl>(declaration))
                continue;
            auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
            if (!function || (functions.empty() ? function->isImplicit()
                                                : block_of(function) != block_of(functions[0])))
                break;
            functions.push_back(function);
        }
        return functions;
    }

    // Null at file scope.
    clang::Scope *block_of(clang::FunctionDecl *function)
    {
        clang::Scope *scope = sema().getCurScope();
        while (scope && !scope->isDeclScope(function))
            scope = scope->getParent();
        return scope == sema().TUScope ? nullptr : scope;
    }

    bool have_same_parameters(const clang::FunctionDecl *left, const clang::FunctionDecl *right)
    {
        return llvm::equal(left->parameters(), right->parameters(), [this](auto *one, auto *other) {
            return sema().Context.hasSameType(one->getType().getUnqualifiedType(),
                                              other->getType().getUnqualifiedType());
        });
    }

    // A plain `float min(float, float)` is no overload: the program has taken the name for itself.
    bool replaces_builtin(const clang::FunctionDecl *own, const clang::LookupResult &builtins)
    {
        return !own->hasAttr<clang::OverloadableAttr>() &&
               llvm::any_of(builtins, [&](clang::NamedDecl *builtin) {
                   return have_same_parameters(builtin->getAsFunction(), own);
               });
    }

    // To look up one of these, such as to_global(), would declare it a second time.
    bool is_clangs_own(clang::IdentifierInfo *name)
    {
        unsigned id = name->getBuiltinID();
        return id && !sema().Context.BuiltinInfo.isPredefinedLibFunction(id);
    }

    void add_builtins(clang::IdentifierInfo *name, clang::SourceLocation place)
    {
        if (is_clangs_own(name))
            return;
        Functions own = own_functions(name);
        clang::LookupResult builtins(sema(), name, place, clang::Sema::LookupOrdinaryName);
        if (own.empty() || !sema().LookupBuiltin(builtins) ||
            llvm::any_of(own, [&](auto *function) { return replaces_builtin(function, builtins); }))
            return;
        clang::Scope *block = block_of(own[0]);
        for (clang::NamedDecl *declaration : builtins) {
            clang::FunctionDecl *builtin = declaration->getAsFunction();
            if (!is_distinct(builtin, own))
                continue;
            sema().IdResolver.AddDecl(builtin);
            if (block)
                block->AddDecl(builtin);
            else
                added.push_back(builtin);
        }
    }

    clang::Sema &sema()
    {
        return getCompilerInstance().getSema();
    }

    clang::IdentifierInfo *last_name = nullptr;     // the previous token, if it was a name
    Functions added;                                // at file scope; a block removes its own
    llvm::DenseSet<clang::IdentifierInfo *> joined; // in C++
};

std::unique_ptr<llvm::MemoryBuffer> view(const clang_file &file)
{
    return llvm::MemoryBuffer::getMemBuffer({file.text, file.size}, file.path);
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
    invocation->getFrontendOpts().Inputs = {
        {job.source.path, job.is_cxx ? clang::Language::OpenCLCXX : clang::Language::OpenCL}};
    invocation->getPreprocessorOpts().addRemappedFile(job.source.path, view(job.source).release());

    clang::CompilerInstance compiler(invocation);
    compiler.setVirtualFileSystem(clang_files(job));
    compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
    compiler.setVerboseOutputStream(log);
    CompileWithOverloads action(&context);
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

#include "clang_files.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

namespace
{

namespace vfs = llvm::vfs;
using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

class HeaderInMemory : public vfs::File
{
  public:
    HeaderInMemory(vfs::Status found, const clang_file &file) : found(std::move(found)), file(file)
    {
    }

    llvm::ErrorOr<vfs::Status> status() override
    {
        return found;
    }

    llvm::ErrorOr<Buffer> getBuffer(const llvm::Twine &name, int64_t, bool, bool) override
    {
        return llvm::MemoryBuffer::getMemBuffer({file.text, file.size}, name.str());
    }

    std::error_code close() override
    {
        return {};
    }

  private:
    vfs::Status found;
    const clang_file &file;
};

class HeaderOnDisk : public vfs::File
{
  public:
    HeaderOnDisk(std::unique_ptr<vfs::File> file, std::string path, const clang_job &job)
        : file(std::move(file)), path(std::move(path)), job(job)
    {
    }

    llvm::ErrorOr<vfs::Status> status() override
    {
        llvm::ErrorOr<vfs::Status> found = file->status();
        return found ? vfs::Status::copyWithNewName(*found, path) : found;
    }

    // Clang refuses a file whose size has changed, so spaces make up for what cleaning drops.
    llvm::ErrorOr<Buffer> getBuffer(const llvm::Twine &name, int64_t size, bool, bool) override
    {
        llvm::ErrorOr<Buffer> read = file->getBuffer(name, size);
        if (!read)
            return read;
        std::string text = (*read)->getBuffer().str();
        size_t whole = text.size();
        text.resize(job.clean(text.data(), whole));
        text.resize(whole, ' ');
        return llvm::MemoryBuffer::getMemBufferCopy(text, name);
    }

    std::error_code close() override
    {
        return file->close();
    }

  private:
    std::unique_ptr<vfs::File> file;
    std::string path;
    const clang_job &job;
};

// "./a/../../x.h" becomes "../x.h", and so does that path within CLANG_HEADER_FOLDER.
std::string plain_name(llvm::StringRef path)
{
    llvm::SmallString<128> name(path.consume_front(CLANG_HEADER_FOLDER) ? "./" : "");
    name += path;
    llvm::sys::path::remove_dots(name, true);
    return name.str().str();
}

vfs::Status make_status(llvm::sys::fs::file_type type, size_t size)
{
    return {"", vfs::getNextVirtualUniqueID(), {}, 0, 0, size, type, llvm::sys::fs::all_read};
}

class Files : public vfs::ProxyFileSystem
{
  public:
    explicit Files(const clang_job &job) : ProxyFileSystem(vfs::getRealFileSystem()), job(job)
    {
        for (const clang_file &file : llvm::ArrayRef(job.headers, job.header_count)) {
            std::string name = plain_name(file.path);
            headers.insert(
                {name, {&file, make_status(llvm::sys::fs::file_type::regular_file, file.size)}});
            for (llvm::StringRef folder = name; !folder.empty();)
                folders.insert(folder = llvm::sys::path::parent_path(folder));
        }
    }

    llvm::ErrorOr<vfs::Status> status(const llvm::Twine &twine) override
    {
        std::string path = twine.str(), name = plain_name(path);
        auto header = headers.find(name);
        llvm::ErrorOr<vfs::Status> found = header != headers.end()
                                               ? header->second.status
                                               : ProxyFileSystem::status(path_on_disk(path));
        if (!found && folders.contains(name))
            found = make_status(llvm::sys::fs::file_type::directory_file, 0);
        return found ? vfs::Status::copyWithNewName(*found, path) : found;
    }

    llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &twine) override
    {
        std::string path = twine.str();
        auto header = headers.find(plain_name(path));
        if (header != headers.end())
            return std::make_unique<HeaderInMemory>(*status(path), *header->second.file);
        auto file = ProxyFileSystem::openFileForRead(path_on_disk(path));
        if (!file)
            return file;
        return std::make_unique<HeaderOnDisk>(std::move(*file), path, job);
    }

  private:
    struct Header {
        const clang_file *file;
        vfs::Status status; // the same by any path, for `#pragma once`
    };

    // The disk may lack a folder that holds headers in memory, and "folder/.." leaves it unseen.
    std::string path_on_disk(std::string path)
    {
        size_t up = path.find("/..");
        std::string folder = plain_name(path.substr(0, up));
        if (up != std::string::npos && !llvm::StringRef(path).starts_with(CLANG_HEADER_FOLDER) &&
            !folder.empty() && folders.contains(folder))
            path = path[0] == '/' ? plain_name(path) : "./" + plain_name(path);
        job.visit(job.visitor, path.c_str());
        return path;
    }

    const clang_job &job;
    llvm::StringMap<Header> headers; // by plain name; the first of each
    llvm::StringSet<> folders;       // those that lead to them
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> clang_files(const clang_job &job)
{
    return llvm::makeIntrusiveRefCnt<Files>(job);
}

// The files that clang sees: the disk, with a job's headers laid over it.
#pragma once

#include "clang.h"

#include <llvm/Support/VirtualFileSystem.h>

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> clang_files(const clang_job &job);

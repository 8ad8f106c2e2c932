// While some of a launch's bytes have failed, the driver has to know exactly which it reads and
// writes.
//
// Needs the kernel with its checks. In a variant that tracks, leaves a call to the driver before
// each access that may be to a buffer or an image.
//
//     out[i] = in[i];
//     // becomes
//     track(&in[i], 4, READ); x = in[i]; track(&out[i], 4, WRITE); out[i] = x;
#include "compiler/ir/build.h"
#include "compiler/kernel/check_report.h"
#include "compiler/passes/checks/accesses.h"
#include "compiler/passes/checks/passes.h"

#include <stddef.h>

static bool may_be_in_buffer(LLVMValueRef address)
{
    struct list roots = pointers_roots(address);
    LIST_EACH (LLVMValueRef, root, roots)
        if (ir_space(root) != IR_PRIVATE && ir_space(root) != IR_LOCAL &&
            !LLVMIsAGlobalVariable(root))
            return true;
    return false;
}

void pass_track_accesses(struct kernel *kernel)
{
    if (!kernel->variant->tracks)
        return;
    EACH_FUNCTION (function) {
        struct list accesses = accesses_find(function);
        LIST_EACH (const struct memory_access *, access, accesses) {
            if (!may_be_in_buffer(access->address))
                continue;
            build_before(access->instruction);
            LLVMValueRef arguments[] = {
                LLVMBuildPointerCast(ir.builder, access->address, ir.pointer, ""), access->bytes,
                build_i32(access->kinds)};
            bounds_call_hook(offsetof(struct weft_hooks, track), arguments,
                             sizeof arguments / sizeof *arguments);
        }
    }
}

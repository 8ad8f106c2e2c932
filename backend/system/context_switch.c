#include "backend/system/context_switch.h"

#include <signal.h>
#include <ucontext.h>

#define FUNCTION(name)                                                                             \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name ":\n"

#if defined(__x86_64__)

// clang-format off
__asm__(".text\n.p2align 4\n"
        FUNCTION(context_call)
        ".cfi_startproc\n"
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "push %rbx\n"
        "push %r12\n"
        "push %r13\n"
        "push %r14\n"
        "push %r15\n"
        "push %r9\n"
        "mov %rbp, (%r9)\n"
        "test %r8, %r8\n"
        "cmovnz %r8, %rsp\n"
        "call *%rcx\n"
        "xor %eax, %eax\n"
        "1:\n"
        "mov -48(%rbp), %r9\n"
        "movq $0, (%r9)\n"
        "lea -40(%rbp), %rsp\n"
        "pop %r15\n"
        "pop %r14\n"
        "pop %r13\n"
        "pop %r12\n"
        "pop %rbx\n"
        "pop %rbp\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size context_call, . - context_call\n"
        FUNCTION(context_escape)
        "mov %rdi, %rbp\n"
        "mov $1, %eax\n"
        "jmp 1b\n"
        ".size context_escape, . - context_escape\n");
// clang-format on

#define DEFAULT_MXCSR 0x1f80U
#define MXCSR_FLUSH 0x8040U // results, and inputs too
#define MXCSR_FLAGS 0x3fU
#define PAGE_FAULT 14
#define PAGE_FAULT_ON_WRITE 2

void context_escape_after_signal(void *signal_context, void *way_out)
{
    greg_t *registers = ((ucontext_t *)signal_context)->uc_mcontext.gregs;
    registers[REG_RDI] = (greg_t)way_out;
    registers[REG_RIP] = (greg_t)context_escape;
}

const char *context_faulting_access(const void *signal_context)
{
    const greg_t *registers = ((const ucontext_t *)signal_context)->uc_mcontext.gregs;
    if (registers[REG_TRAPNO] != PAGE_FAULT)
        return "access";
    return registers[REG_ERR] & PAGE_FAULT_ON_WRITE ? "write" : "read";
}

uint64_t context_enter_float_mode(bool flush_denormals)
{
    unsigned saved = __builtin_ia32_stmxcsr();
    unsigned wanted = DEFAULT_MXCSR | (flush_denormals ? MXCSR_FLUSH : 0);
    if ((saved & ~MXCSR_FLAGS) != wanted)
        __builtin_ia32_ldmxcsr(wanted);
    return saved;
}

void context_leave_float_mode(uint64_t saved)
{
    if (__builtin_ia32_stmxcsr() != saved)
        __builtin_ia32_ldmxcsr((unsigned)saved);
}

#elif defined(__aarch64__)

// clang-format off
__asm__(".text\n.p2align 4\n"
        FUNCTION(context_call)
        ".cfi_startproc\n"
        "stp x29, x30, [sp, #-176]!\n"
        "mov x29, sp\n"
        ".cfi_def_cfa x29, 176\n"
        ".cfi_offset x29, -176\n"
        ".cfi_offset x30, -168\n"
        "stp x19, x20, [sp, #16]\n"
        "stp x21, x22, [sp, #32]\n"
        "stp x23, x24, [sp, #48]\n"
        "stp x25, x26, [sp, #64]\n"
        "stp x27, x28, [sp, #80]\n"
        "stp d8, d9, [sp, #96]\n"
        "stp d10, d11, [sp, #112]\n"
        "stp d12, d13, [sp, #128]\n"
        "stp d14, d15, [sp, #144]\n"
        "str x5, [sp, #160]\n"
        "str x29, [x5]\n"
        "cmp x4, #0\n"
        "csel x4, x4, x29, ne\n"
        "mov sp, x4\n"
        "blr x3\n"
        "mov w0, #0\n"
        "1:\n"
        "ldr x5, [x29, #160]\n"
        "str xzr, [x5]\n"
        "mov sp, x29\n"
        "ldp x19, x20, [sp, #16]\n"
        "ldp x21, x22, [sp, #32]\n"
        "ldp x23, x24, [sp, #48]\n"
        "ldp x25, x26, [sp, #64]\n"
        "ldp x27, x28, [sp, #80]\n"
        "ldp d8, d9, [sp, #96]\n"
        "ldp d10, d11, [sp, #112]\n"
        "ldp d12, d13, [sp, #128]\n"
        "ldp d14, d15, [sp, #144]\n"
        "ldp x29, x30, [sp], #176\n"
        ".cfi_def_cfa sp, 0\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size context_call, . - context_call\n"
        FUNCTION(context_escape)
        "hint #38\n" // bti jc, since a signal may come between an indirect branch and its target
        "mov x29, x0\n"
        "mov w0, #1\n"
        "b 1b\n"
        ".size context_escape, . - context_escape\n");
// clang-format on

void context_escape_after_signal(void *signal_context, void *way_out)
{
    mcontext_t *machine = &((ucontext_t *)signal_context)->uc_mcontext;
    machine->regs[0] = (uintptr_t)way_out;
    machine->pc = (uintptr_t)context_escape;
}

#define SYNDROME_CLASS(syndrome) ((syndrome) >> 26 & 0x3f)
#define DATA_ABORT 0x24
#define DATA_ABORT_ON_WRITE 0x40

// The registers are followed by a list of records. After a fault, one holds its syndrome.
const char *context_faulting_access(const void *signal_context)
{
    const unsigned char *next = ((const ucontext_t *)signal_context)->uc_mcontext.__reserved;
    for (;;) {
        const struct esr_context *record = (const struct esr_context *)next;
        if (!record->head.size)
            return "access";
        if (record->head.magic == ESR_MAGIC && SYNDROME_CLASS(record->esr) == DATA_ABORT)
            return record->esr & DATA_ABORT_ON_WRITE ? "write" : "read";
        next += record->head.size;
    }
}

#define FPCR_FLUSH (UINT64_C(1) << 24)

uint64_t context_enter_float_mode(bool flush_denormals)
{
    uint64_t wanted = flush_denormals ? FPCR_FLUSH : 0;
    uint64_t control;
    uint64_t status;
    __asm__ volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(control), "=r"(status));
    if (control != wanted)
        __asm__ volatile("msr fpcr, %0" : : "r"(wanted));
    return control << 32 | status;
}

void context_leave_float_mode(uint64_t saved)
{
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    if (control != saved >> 32)
        __asm__ volatile("msr fpcr, %0" : : "r"(saved >> 32));
    __asm__ volatile("msr fpsr, %0" : : "r"(saved & UINT32_MAX));
}

#else
#error "Weft runs on x86-64 and AArch64"
#endif

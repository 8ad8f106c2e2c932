#include "compiler/target/target.h"

#include "compiler/target/frame_sizes.h"
#include "support/cpu.h"
#include "support/log.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static LLVMTargetMachineRef create_machine(LLVMCodeGenOptLevel level)
{
    const struct cpu *cpu = cpu_get();
    LLVMTargetRef description;
    char *error;
    if (LLVMGetTargetFromTriple(cpu->triple, &description, &error)) {
        log_failure("this LLVM cannot generate code for %s: %s", cpu->triple, error);
        exit(EXIT_FAILURE);
    }
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(description, cpu->triple, cpu->baseline, cpu->features, level,
                                LLVMRelocPIC, LLVMCodeModelSmall);
    // AArch64 would use it for unoptimised code, and it knows few of OpenCL's vector types.
    LLVMSetTargetMachineGlobalISel(machine, false);
    frame_sizes_enable(machine);
    return machine;
}

static const char *permutation_of(const struct cpu *cpu)
{
    if (!strcmp(cpu->isa, "avx512"))
        return "llvm.x86.avx512.permvar.si.512";
    return strcmp(cpu->isa, "avx2") ? NULL : "llvm.x86.avx2.permd";
}

const struct target *target_get(void)
{
    static struct target target;
    if (target.machine)
        return &target;
    // In weftc, all of them is the one that it was linked with.
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    const struct cpu *cpu = cpu_get();
    LLVMTargetMachineRef machine = create_machine(LLVMCodeGenLevelDefault);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    target = (struct target){
        .machine = machine,
        .layout = LLVMCopyStringRepOfTargetData(layout),
        .triple = cpu->triple,
        .vector_bits = cpu->vector_bits,
        .vector_registers = cpu->vector_registers,
        .has_fma = cpu->has_fma,
        .has_half_conversions = cpu->has_half_conversions,
        .has_masked_memory = cpu->has_masked_memory,
        .has_mask_registers = cpu->has_mask_registers,
        .has_gather = cpu->has_gather,
        .has_scatter = cpu->has_scatter,
        .permutation = permutation_of(cpu),
    };
    LLVMDisposeTargetData(layout);
    return &target;
}

struct target_estimate target_rsqrt_estimate(unsigned lanes)
{
    static const char *const fine[] = {"llvm.x86.avx512.rsqrt14.ps.128",
                                       "llvm.x86.avx512.rsqrt14.ps.256",
                                       "llvm.x86.avx512.rsqrt14.ps.512"};
    const struct cpu *cpu = cpu_get();
    if (!strcmp(cpu->isa, "avx512"))
        return (struct target_estimate){fine[lanes / 8], 14};
    if (strcmp(cpu->isa, "avx2") != 0 && strcmp(cpu->isa, "sse4.2") != 0)
        return (struct target_estimate){0};
    return (struct target_estimate){
        lanes == 8 ? "llvm.x86.avx.rsqrt.ps.256" : "llvm.x86.sse.rsqrt.ps", 11};
}

static void set_attribute(LLVMValueRef function, const char *name, const char *value)
{
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context, name, strlen(name), value, strlen(value)));
}

void target_prepare_function(LLVMValueRef function)
{
    const struct cpu *cpu = cpu_get();
    char bits[16];
    snprintf(bits, sizeof bits, "%u", cpu->vector_bits);
    set_attribute(function, "target-cpu", cpu->baseline);
    set_attribute(function, "target-features", cpu->features);
    set_attribute(function, "prefer-vector-width", bits);
    set_attribute(function, "min-legal-vector-width", bits);
    set_attribute(function, "probe-stack", "inline-asm");
    // LLVM's refinement of an estimate misses the bound of relaxed division once denormals flush.
    set_attribute(function, "reciprocal-estimates", "!div,!vec-div");
}

static LLVMTargetMachineRef unoptimising_machine(void)
{
    static LLVMTargetMachineRef machine;
    if (!machine)
        machine = create_machine(LLVMCodeGenLevelNone);
    return machine;
}

// The register allocator searches the blocks of each live range for a region to split it around.
// In a generated kernel with thousands of branches, that is most of the time, and it is quadratic.
static const char *splitting_budget(LLVMModuleRef module)
{
    enum { MANY_BLOCKS = 3000 };
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (LLVMCountBasicBlocks(function) > MANY_BLOCKS)
            return "-grow-region-complexity-budget=100";
    return "-grow-region-complexity-budget=10000"; // LLVM's default
}

LLVMMemoryBufferRef target_emit(LLVMModuleRef module, enum target_format format, bool optimise,
                                char **error)
{
    const struct target *target = target_get();
    LLVMTargetMachineRef machine = optimise ? target->machine : unoptimising_machine();
    // Out-of-order CPUs gain nothing from the scheduler, which takes a fifth of the time and undoes
    // the interleaving of parts. This is set each time, because lld resets LLVM's options.
    // Below its "huge" number of blocks, CodeGenPrepare starts again after each change.
    LLVMParseCommandLineOptions(4,
                                (const char *[]){"weftc", "-enable-misched=false",
                                                 "-cgpp-huge-func=100", splitting_budget(module)},
                                "");
    LLVMCodeGenFileType type = format == TARGET_OBJECT ? LLVMObjectFile : LLVMAssemblyFile;
    LLVMMemoryBufferRef output;
    char *message;
    if (!LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &output))
        return output;
    *error = strdup(message);
    LLVMDisposeMessage(message);
    return NULL;
}

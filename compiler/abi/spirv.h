// The one list of what a SPIR-V module may use. The device queries report it, and the reader
// refuses the rest. Each row names the OpenCL extension or feature that it needs, if any.
#pragma once

#include "compiler/abi/extensions.h"

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <string.h>

// X(minor) for each version 1.minor.
#define WEFT_SPIRV_VERSIONS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6)
#define WEFT_SPIRV_LAST_MINOR 6

#define WEFT_SPIRV_INSTRUCTION_SET "OpenCL.std"

#define WEFT_SPIRV_CAPABILITIES(X)                                                                 \
    X(Addresses, "")                                                                               \
    X(AtomicFloat16AddEXT, "cl_ext_float_atomics")                                                 \
    X(AtomicFloat16MinMaxEXT, "cl_ext_float_atomics")                                              \
    X(AtomicFloat32AddEXT, "cl_ext_float_atomics")                                                 \
    X(AtomicFloat32MinMaxEXT, "cl_ext_float_atomics")                                              \
    X(AtomicFloat64AddEXT, "cl_ext_float_atomics")                                                 \
    X(AtomicFloat64MinMaxEXT, "cl_ext_float_atomics")                                              \
    X(BitInstructions, "cl_khr_extended_bit_ops")                                                  \
    X(DotProduct, "cl_khr_integer_dot_product")                                                    \
    X(DotProductInput4x8Bit, "cl_khr_integer_dot_product")                                         \
    X(DotProductInput4x8BitPacked, "cl_khr_integer_dot_product")                                   \
    X(ExpectAssumeKHR, "")                                                                         \
    X(FPFastMathModeINTEL, "")                                                                     \
    X(Float16, "cl_khr_fp16")                                                                      \
    X(Float16Buffer, "")                                                                           \
    X(Float64, "cl_khr_fp64")                                                                      \
    X(GenericPointer, "__opencl_c_generic_address_space")                                          \
    X(GroupNonUniform, "cl_khr_subgroup_non_uniform_vote")                                         \
    X(GroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic")                         \
    X(GroupNonUniformBallot, "cl_khr_subgroup_ballot")                                             \
    X(GroupNonUniformClustered, "cl_khr_subgroup_clustered_reduce")                                \
    X(GroupNonUniformRotateKHR, "cl_khr_subgroup_rotate")                                          \
    X(GroupNonUniformShuffle, "cl_khr_subgroup_shuffle")                                           \
    X(GroupNonUniformShuffleRelative, "cl_khr_subgroup_shuffle_relative")                          \
    X(GroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote")                                     \
    X(GroupUniformArithmeticKHR, "__opencl_c_work_group_collective_functions")                     \
    X(Groups, "__opencl_c_work_group_collective_functions")                                        \
    X(Image1D, "__opencl_c_images")                                                                \
    X(ImageBasic, "__opencl_c_images")                                                             \
    X(ImageBuffer, "__opencl_c_images")                                                            \
    X(ImageReadWrite, "__opencl_c_read_write_images")                                              \
    X(Int16, "")                                                                                   \
    X(Int64, "")                                                                                   \
    X(Int64Atomics, "cl_khr_int64_base_atomics")                                                   \
    X(Int8, "")                                                                                    \
    X(Kernel, "")                                                                                  \
    X(Linkage, "")                                                                                 \
    X(LiteralSampler, "__opencl_c_images")                                                         \
    X(MemoryAccessAliasingINTEL, "")                                                               \
    X(OptNoneINTEL, "")                                                                            \
    X(Sampled1D, "__opencl_c_images")                                                              \
    X(SampledBuffer, "__opencl_c_images")                                                          \
    X(SubgroupBufferBlockIOINTEL, "cl_intel_subgroups")                                            \
    X(SubgroupDispatch, "__opencl_c_subgroups")                                                    \
    X(SubgroupShuffleINTEL, "cl_intel_subgroups")                                                  \
    X(UniformDecoration, "")                                                                       \
    X(UnstructuredLoopControlsINTEL, "")                                                           \
    X(Vector16, "")

// By number, since Debian 12's header has no names for them.
#define WEFT_SPIRV_NEWER_CAPABILITIES(X)                                                           \
    X(6144 /* ArithmeticFenceEXT */, "")                                                           \
    X(6146 /* GlobalVariableDecorationsINTEL */, "cl_intel_global_variable_access")                \
    X(6187 /* GlobalVariableHostAccessINTEL */, "cl_intel_global_variable_access")                 \
    X(6441 /* CacheControlsINTEL */, "")

#define WEFT_SPIRV_EXTENSIONS(X)                                                                   \
    X(SPV_EXT_arithmetic_fence, "")                                                                \
    X(SPV_EXT_optnone, "")                                                                         \
    X(SPV_EXT_relaxed_printf_string_address_space, "")                                             \
    X(SPV_EXT_shader_atomic_float16_add, "cl_ext_float_atomics")                                   \
    X(SPV_EXT_shader_atomic_float_add, "cl_ext_float_atomics")                                     \
    X(SPV_EXT_shader_atomic_float_min_max, "cl_ext_float_atomics")                                 \
    X(SPV_INTEL_arithmetic_fence, "")                                                              \
    X(SPV_INTEL_cache_controls, "")                                                                \
    X(SPV_INTEL_fp_fast_math_mode, "")                                                             \
    X(SPV_INTEL_global_variable_decorations, "cl_intel_global_variable_access")                    \
    X(SPV_INTEL_global_variable_host_access, "cl_intel_global_variable_access")                    \
    X(SPV_INTEL_memory_access_aliasing, "")                                                        \
    X(SPV_INTEL_optnone, "")                                                                       \
    X(SPV_INTEL_subgroups, "cl_intel_subgroups")                                                   \
    X(SPV_INTEL_unstructured_loop_controls, "")                                                    \
    X(SPV_KHR_bit_instructions, "cl_khr_extended_bit_ops")                                         \
    X(SPV_KHR_expect_assume, "")                                                                   \
    X(SPV_KHR_integer_dot_product, "cl_khr_integer_dot_product")                                   \
    X(SPV_KHR_linkonce_odr, "")                                                                    \
    X(SPV_KHR_no_integer_wrap_decoration, "")                                                      \
    X(SPV_KHR_non_semantic_info, "")                                                               \
    X(SPV_KHR_subgroup_rotate, "cl_khr_subgroup_rotate")                                           \
    X(SPV_KHR_uniform_group_instructions, "__opencl_c_work_group_collective_functions")

#define WEFT_SPIRV_OFFERED_NAME(name, major, minor, patch) #name,

static inline bool weft_spirv_is_offered(const char *needs)
{
    static const char *const offered[] = {"", WEFT_EXTENSIONS(WEFT_SPIRV_OFFERED_NAME)
                                                  WEFT_LANGUAGE_FEATURES(WEFT_SPIRV_OFFERED_NAME)};
    for (size_t i = 0; i < sizeof offered / sizeof *offered; i++)
        if (!strcmp(offered[i], needs))
            return true;
    return false;
}

// The one list of what the device offers. The device queries report it, and the front end defines
// exactly these macros. Each list calls X(name, major, minor, patch) for each entry.
#pragma once

// Extensions that OpenCL C can test for.
#define WEFT_LANGUAGE_EXTENSIONS(X)                                                                \
    X(cl_ext_float_atomics, 1, 0, 0)                                                               \
    X(cl_intel_required_subgroup_size, 1, 0, 0)                                                    \
    X(cl_intel_subgroups, 1, 0, 0)                                                                 \
    X(cl_intel_subgroups_char, 1, 0, 0)                                                            \
    X(cl_intel_subgroups_long, 1, 0, 0)                                                            \
    X(cl_intel_subgroups_short, 1, 0, 0)                                                           \
    X(cl_khr_3d_image_writes, 1, 0, 0)                                                             \
    X(cl_khr_byte_addressable_store, 1, 0, 0)                                                      \
    X(cl_khr_depth_images, 1, 0, 0)                                                                \
    X(cl_khr_expect_assume, 1, 0, 0)                                                               \
    X(cl_khr_extended_bit_ops, 1, 0, 0)                                                            \
    X(cl_khr_fp16, 1, 0, 0)                                                                        \
    X(cl_khr_fp64, 1, 0, 0)                                                                        \
    X(cl_khr_global_int32_base_atomics, 1, 0, 0)                                                   \
    X(cl_khr_global_int32_extended_atomics, 1, 0, 0)                                               \
    X(cl_khr_image2d_from_buffer, 1, 0, 0)                                                         \
    X(cl_khr_int64_base_atomics, 1, 0, 0)                                                          \
    X(cl_khr_int64_extended_atomics, 1, 0, 0)                                                      \
    X(cl_khr_integer_dot_product, 2, 0, 0)                                                         \
    X(cl_khr_local_int32_base_atomics, 1, 0, 0)                                                    \
    X(cl_khr_local_int32_extended_atomics, 1, 0, 0)                                                \
    X(cl_khr_srgb_image_writes, 1, 0, 0)                                                           \
    X(cl_khr_subgroup_ballot, 1, 0, 0)                                                             \
    X(cl_khr_subgroup_clustered_reduce, 1, 0, 0)                                                   \
    X(cl_khr_subgroup_extended_types, 1, 0, 0)                                                     \
    X(cl_khr_subgroup_non_uniform_arithmetic, 1, 0, 0)                                             \
    X(cl_khr_subgroup_non_uniform_vote, 1, 0, 0)                                                   \
    X(cl_khr_subgroup_rotate, 1, 0, 0)                                                             \
    X(cl_khr_subgroup_shuffle, 1, 0, 0)                                                            \
    X(cl_khr_subgroup_shuffle_relative, 1, 0, 0)

// Extensions of the API alone.
#define WEFT_API_EXTENSIONS(X)                                                                     \
    X(cl_ext_buffer_device_address, 1, 0, 2)                                                       \
    X(cl_ext_cxx_for_opencl, 1, 0, 0)                                                              \
    X(cl_intel_devicelib_assert, 1, 0, 0)                                                          \
    X(cl_intel_global_variable_access, 1, 0, 0)                                                    \
    X(cl_intel_unified_shared_memory, 1, 1, 0)                                                     \
    X(cl_khr_command_buffer, 0, 9, 8)                                                              \
    X(cl_khr_command_buffer_mutable_dispatch, 0, 9, 5)                                             \
    X(cl_khr_device_uuid, 1, 0, 0)                                                                 \
    X(cl_khr_icd, 2, 0, 0)                                                                         \
    X(cl_khr_il_program, 1, 0, 0)                                                                  \
    X(cl_khr_spirv_linkonce_odr, 1, 0, 0)                                                          \
    X(cl_khr_spirv_no_integer_wrap_decoration, 1, 0, 0)                                            \
    X(cl_khr_spirv_queries, 1, 0, 0)                                                               \
    X(cl_khr_suggested_local_work_size, 1, 0, 0)                                                   \
    X(cl_weft_failure, 1, 0, 0)                                                                    \
    X(cl_weft_indirect_launch, 1, 0, 0)                                                            \
    X(cl_weft_pool_control, 1, 0, 0)                                                               \
    X(cl_weft_read_view, 1, 0, 0)

#define WEFT_EXTENSIONS(X) WEFT_LANGUAGE_EXTENSIONS(X) WEFT_API_EXTENSIONS(X)

// The optional features of OpenCL C 3.0.
#define WEFT_LANGUAGE_FEATURES(X)                                                                  \
    X(__opencl_c_3d_image_writes, 3, 0, 0)                                                         \
    X(__opencl_c_atomic_order_acq_rel, 3, 0, 0)                                                    \
    X(__opencl_c_atomic_order_seq_cst, 3, 0, 0)                                                    \
    X(__opencl_c_atomic_scope_all_devices, 3, 0, 0)                                                \
    X(__opencl_c_atomic_scope_device, 3, 0, 0)                                                     \
    X(__opencl_c_ext_fp16_global_atomic_add, 3, 0, 0)                                              \
    X(__opencl_c_ext_fp16_global_atomic_load_store, 3, 0, 0)                                       \
    X(__opencl_c_ext_fp16_global_atomic_min_max, 3, 0, 0)                                          \
    X(__opencl_c_ext_fp16_local_atomic_add, 3, 0, 0)                                               \
    X(__opencl_c_ext_fp16_local_atomic_load_store, 3, 0, 0)                                        \
    X(__opencl_c_ext_fp16_local_atomic_min_max, 3, 0, 0)                                           \
    X(__opencl_c_ext_fp32_global_atomic_add, 3, 0, 0)                                              \
    X(__opencl_c_ext_fp32_global_atomic_min_max, 3, 0, 0)                                          \
    X(__opencl_c_ext_fp32_local_atomic_add, 3, 0, 0)                                               \
    X(__opencl_c_ext_fp32_local_atomic_min_max, 3, 0, 0)                                           \
    X(__opencl_c_ext_fp64_global_atomic_add, 3, 0, 0)                                              \
    X(__opencl_c_ext_fp64_global_atomic_min_max, 3, 0, 0)                                          \
    X(__opencl_c_ext_fp64_local_atomic_add, 3, 0, 0)                                               \
    X(__opencl_c_ext_fp64_local_atomic_min_max, 3, 0, 0)                                           \
    X(__opencl_c_fp64, 3, 0, 0)                                                                    \
    X(__opencl_c_generic_address_space, 3, 0, 0)                                                   \
    X(__opencl_c_images, 3, 0, 0)                                                                  \
    X(__opencl_c_int64, 3, 0, 0)                                                                   \
    X(__opencl_c_integer_dot_product_input_4x8bit, 3, 0, 0)                                        \
    X(__opencl_c_integer_dot_product_input_4x8bit_packed, 3, 0, 0)                                 \
    X(__opencl_c_program_scope_global_variables, 3, 0, 0)                                          \
    X(__opencl_c_read_write_images, 3, 0, 0)                                                       \
    X(__opencl_c_subgroups, 3, 0, 0)                                                               \
    X(__opencl_c_work_group_collective_functions, 3, 0, 0)

// __OPENCL_VERSION__: the device's version, as 100 * major + 10 * minor.
#define WEFT_OPENCL_VERSION 310

// CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, and the limit on all of a program's variables together.
#define WEFT_MAX_VARIABLE_BYTES (64ULL << 20)
#define WEFT_MAX_VARIABLE_BLOCK_BYTES (1ULL << 30)

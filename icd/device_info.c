// clGetDeviceInfo. A capability follows from the lists in compiler/abi/extensions.h, so the two
// cannot disagree.
#include "compiler/abi/extensions.h"
#include "compiler/abi/kernel.h"
#include "compiler/abi/launch.h"
#include "icd/command_buffer.h"
#include "icd/device.h"
#include "icd/offer.h"
#include "icd/processor.h"
#include "icd/program_il.h"
#include "memory/allocation.h"
#include "support/cpu.h"

#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define IMAGES "__opencl_c_images"
#define SUB_GROUPS "__opencl_c_subgroups"
#define USM "cl_intel_unified_shared_memory"

#define FULL_FLOAT_CONFIG                                                                          \
    (CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO |                 \
     CL_FP_ROUND_TO_INF | CL_FP_FMA)
#define ALL_FLOAT_ATOMICS                                                                          \
    (CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |              \
     CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |           \
     CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT)
#define FULL_USM_ACCESS                                                                            \
    (CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |        \
     CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |                                            \
     CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL)

#define UINT sizeof(cl_uint)
#define ULONG sizeof(cl_ulong) // also size_t and bit fields

// An answer that is one number. It is 0 unless the device offers `needs`.
static const struct {
    cl_device_info name;
    size_t size;
    cl_ulong value;
    const char *needs;
} constants[] = {
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT, 3, NULL},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, ULONG, WEFT_MAX_GROUP_SIZE, NULL},
    {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, ULONG, 32, NULL},
    {CL_DEVICE_ADDRESS_BITS, UINT, 64, NULL},
    // The compiler fills the lanes with work-items, so scalar code is as fast as any.
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT, 1, NULL},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT, 1, NULL},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT, 1, NULL},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT, 1, NULL},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT, 1, NULL},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, UINT, 1, "cl_khr_fp64"},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT, 1, "cl_khr_fp16"},
    {CL_DEVICE_SINGLE_FP_CONFIG, ULONG, FULL_FLOAT_CONFIG | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
     NULL},
    {CL_DEVICE_DOUBLE_FP_CONFIG, ULONG, FULL_FLOAT_CONFIG, "cl_khr_fp64"},
    {CL_DEVICE_HALF_FP_CONFIG, ULONG, CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST,
     "cl_khr_fp16"},

    {CL_DEVICE_IMAGE_SUPPORT, UINT, CL_TRUE, IMAGES},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT, DEVICE_MAX_IMAGE_ARGUMENTS, IMAGES},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT, DEVICE_MAX_IMAGE_ARGUMENTS, IMAGES},
    {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, UINT, DEVICE_MAX_IMAGE_ARGUMENTS,
     "__opencl_c_read_write_images"},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, ULONG, DEVICE_IMAGE2D_MAX_SIZE, IMAGES},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, ULONG, DEVICE_IMAGE2D_MAX_SIZE, IMAGES},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, ULONG, DEVICE_IMAGE3D_MAX_SIZE, IMAGES},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, ULONG, DEVICE_IMAGE3D_MAX_SIZE, IMAGES},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, ULONG, DEVICE_IMAGE3D_MAX_SIZE, IMAGES},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, ULONG, DEVICE_IMAGE_MAX_BUFFER_SIZE, IMAGES},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, ULONG, DEVICE_IMAGE_MAX_ARRAY_SIZE, IMAGES},
    {CL_DEVICE_MAX_SAMPLERS, UINT, DEVICE_MAX_SAMPLERS, IMAGES},
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, UINT, DEVICE_IMAGE_ALIGNMENT, "cl_khr_image2d_from_buffer"},
    {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, UINT, DEVICE_IMAGE_ALIGNMENT,
     "cl_khr_image2d_from_buffer"},

    {CL_DEVICE_MAX_PARAMETER_SIZE, ULONG, DEVICE_MAX_PARAMETER_SIZE, NULL},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT, (cl_ulong)ALLOCATION_ALIGNMENT * 8, NULL},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT, ALLOCATION_ALIGNMENT, NULL},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, UINT, CL_READ_WRITE_CACHE, NULL},
    {CL_DEVICE_MAX_CONSTANT_ARGS, UINT, DEVICE_MAX_CONSTANT_ARGUMENTS, NULL},
    {CL_DEVICE_LOCAL_MEM_TYPE, UINT, CL_GLOBAL, NULL},
    {CL_DEVICE_LOCAL_MEM_SIZE, ULONG, DEVICE_LOCAL_MEMORY_SIZE, NULL},
    {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, ULONG, WEFT_MAX_VARIABLE_BYTES,
     "__opencl_c_program_scope_global_variables"},
    {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, ULONG, WEFT_MAX_VARIABLE_BYTES,
     "__opencl_c_program_scope_global_variables"},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, ULONG, DEVICE_PRINTF_BUFFER_SIZE, NULL},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, UINT, CL_FALSE, NULL},
    {CL_DEVICE_HOST_UNIFIED_MEMORY, UINT, CL_TRUE, NULL},
    {CL_DEVICE_ENDIAN_LITTLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_AVAILABLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_COMPILER_AVAILABLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_LINKER_AVAILABLE, UINT, CL_TRUE, NULL},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, UINT, CL_TRUE, NULL},
    {CL_DEVICE_EXECUTION_CAPABILITIES, ULONG, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL, NULL},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, ULONG,
     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, NULL},

    {CL_DEVICE_SVM_CAPABILITIES, ULONG,
     CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
         CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS,
     NULL},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, UINT, 0, NULL},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, UINT, 0, NULL},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, UINT, 0, NULL},
    {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ULONG,
     CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
         CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
         CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
     NULL},
    {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ULONG,
     CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
         CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM |
         CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE |
         CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES,
     NULL},
    {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, UINT, CL_TRUE, NULL},
    {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, UINT, CL_TRUE,
     "__opencl_c_work_group_collective_functions"},
    {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, UINT, CL_TRUE, "__opencl_c_generic_address_space"},
    {CL_DEVICE_MAX_NUM_SUB_GROUPS, UINT, WEFT_MAX_GROUP_SIZE / WEFT_MIN_SUB_GROUP_SIZE, SUB_GROUPS},
    {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, UINT, CL_FALSE, NULL},

    {CL_DEVICE_PIPE_SUPPORT, UINT, CL_FALSE, NULL},
    {CL_DEVICE_MAX_PIPE_ARGS, UINT, 0, NULL},
    {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, UINT, 0, NULL},
    {CL_DEVICE_PIPE_MAX_PACKET_SIZE, UINT, 0, NULL},
    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, ULONG, 0, NULL},
    {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ULONG, 0, NULL},
    {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, UINT, 0, NULL},
    {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT, 0, NULL},
    {CL_DEVICE_MAX_ON_DEVICE_QUEUES, UINT, 0, NULL},
    {CL_DEVICE_MAX_ON_DEVICE_EVENTS, UINT, 0, NULL},

    {CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, ULONG,
     CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
         CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
     "cl_khr_integer_dot_product"},
    {CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, ULONG, ALL_FLOAT_ATOMICS, "cl_ext_float_atomics"},
    {CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, ULONG, ALL_FLOAT_ATOMICS, "cl_ext_float_atomics"},
    {CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, ULONG, ALL_FLOAT_ATOMICS, "cl_ext_float_atomics"},
    {CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR, ULONG,
     CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
         CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR,
     NULL},
    {CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, ULONG,
     CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, NULL},
    {CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, ULONG, 0, NULL},
    {CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR, ULONG, COMMAND_BUFFER_MUTABLE_FIELDS, NULL},
    {CL_DEVICE_LUID_VALID_KHR, UINT, CL_FALSE, NULL},
    {CL_DEVICE_LUID_KHR, CL_LUID_SIZE_KHR, 0, NULL},
    {CL_DEVICE_NODE_MASK_KHR, UINT, 0, NULL},
    {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, ULONG, FULL_USM_ACCESS, USM},
    {CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, ULONG, FULL_USM_ACCESS, USM},
    {CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, ULONG, FULL_USM_ACCESS, USM},
    {CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, ULONG, FULL_USM_ACCESS, USM},
    {CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL, ULONG, FULL_USM_ACCESS, USM},
};

static cl_int constant_info(struct icd_info info, cl_device_info name)
{
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++) {
        if (constants[i].name != name)
            continue;
        cl_ulong value =
            !constants[i].needs || offer_has(constants[i].needs) ? constants[i].value : 0;
        return constants[i].size == UINT ? icd_info_uint(info, (cl_uint)value)
                                         : icd_info_ulong(info, value);
    }
    return icd_info_unknown("device", name);
}

static cl_int native_width(struct icd_info info, unsigned element_bits, const char *needs)
{
    unsigned width = cpu_get()->vector_bits / element_bits;
    return icd_info_uint(info, needs && !offer_has(needs) ? 0 : width < 16 ? width : 16);
}

static cl_int device_name(struct icd_info info)
{
    char name[192];
    snprintf(name, sizeof name, "Weft on %s (%s)", processor_get()->name, cpu_get()->isa);
    return icd_info_string(info, name);
}

// The same from one process to the next, and different for each thing that it describes.
static cl_int uuid_of(struct icd_info info, const char *text, uint64_t seed)
{
    XXH128_canonical_t uuid;
    XXH128_canonicalFromHash(&uuid, XXH3_128bits_withSeed(text, strlen(text), seed));
    uuid.digest[6] = (uuid.digest[6] & 0x0f) | 0x80; // version 8: defined by its maker
    uuid.digest[8] = (uuid.digest[8] & 0x3f) | 0x80;
    return icd_info_bytes(info, uuid.digest, CL_UUID_SIZE_KHR);
}

static cl_int machine_info(struct icd_info info, cl_device_id device, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_NAME:
        return device_name(info);
    case CL_DEVICE_VENDOR_ID:
        return icd_info_uint(info, processor_get()->vendor_id);
    case CL_DEVICE_UUID_KHR:
        return uuid_of(
            info, processor_get()->name,
            device->parent ? (uint64_t)device->workers.first << 32 | device->workers.count : 0);
    case CL_DRIVER_UUID_KHR:
        return uuid_of(info, "Weft " WEFT_VERSION, 0);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return icd_info_uint(info, processor_get()->megahertz);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return icd_info_uint(info, processor_get()->cache_line_size);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return icd_info_ulong(info, processor_get()->cache_size);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return icd_info_ulong(info, machine_memory_size());
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:

        return icd_info_ulong(info, device_max_allocation());
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return icd_info_ulong(info, device_max_allocation() < DEVICE_CONSTANT_BUFFER_SIZE
                                        ? device_max_allocation()
                                        : DEVICE_CONSTANT_BUFFER_SIZE);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return icd_info_size(info, device_timer_resolution());
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return icd_info_bytes(info, &(cl_device_integer_dot_product_acceleration_properties_khr){0},
                              sizeof(cl_device_integer_dot_product_acceleration_properties_khr));
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
        return native_width(info, 8, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
        return native_width(info, 16, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        return native_width(info, 32, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
        return native_width(info, 64, NULL);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
        return native_width(info, 64, "cl_khr_fp64");
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
        return native_width(info, 32, "cl_khr_fp16");
    default:
        return constant_info(info, name);
    }
}

static cl_int language_versions(struct icd_info info)
{
    static const cl_name_version versions[] = {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                               {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                               {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                               {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
                                               {CL_MAKE_VERSION(3, 1, 0), "OpenCL C"}};
    size_t count = 0;
    while (count < sizeof versions / sizeof *versions && versions[count].version <= offer_version())
        count++;
    return icd_info_bytes(info, versions, count * sizeof *versions);
}

static cl_int version_info(struct icd_info info, cl_device_id device, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_VENDOR:
        return icd_info_string(info, OFFER_VENDOR);
    case CL_DRIVER_VERSION:
        return icd_info_string(info, WEFT_VERSION);
    case CL_DEVICE_PROFILE:
        return icd_info_string(info, "FULL_PROFILE");
    case CL_DEVICE_VERSION:
        return offer_version_text(info);
    case CL_DEVICE_NUMERIC_VERSION:
        return icd_info_uint(info, offer_version());
    case CL_DEVICE_OPENCL_C_VERSION:
        return icd_info_string(info, "OpenCL C 1.2 Weft");
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return language_versions(info);
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
        return icd_info_uint(info, CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_OPENCL_C_FEATURES:
        return offer_features(info);
    case CL_DEVICE_EXTENSIONS:
        return offer_extension_names(info);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return offer_extensions(info);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return icd_info_string(info, "v0000-01-01-00"); // none, in the required format
    case CL_DEVICE_BUILT_IN_KERNELS:
        return icd_info_string(info, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return icd_info_bytes(info, NULL, 0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_SPIRV_CAPABILITIES:
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
    case CL_DEVICE_SPIRV_EXTENSIONS:
        return program_il_device_info(info, name);
    default:
        return machine_info(info, device, name);
    }
}

static cl_int partition_ways(struct icd_info info, cl_device_id device)
{
    static const cl_device_partition_property ways[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                        CL_DEVICE_PARTITION_BY_COUNTS,
                                                        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};
    if (device->workers.count < 2)
        return icd_info_pointer(info, NULL);
    return icd_info_bytes(info, ways, (device_affinity_domains(device) ? 3 : 2) * sizeof *ways);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const size_t item_sizes[] = {WEFT_MAX_GROUP_SIZE, WEFT_MAX_GROUP_SIZE,
                                        WEFT_MAX_GROUP_SIZE};
    if (!icd_is(device, ICD_DEVICE))
        return icd_invalid(device, ICD_DEVICE);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_DEVICE_TYPE:
        return icd_info_ulong(info, device_type());
    case CL_DEVICE_PLATFORM:
        return icd_info_pointer(info, platform_get());
    case CL_DEVICE_PARENT_DEVICE:
        return icd_info_pointer(info, device->parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(device));
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return icd_info_uint(info, device->workers.count);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return icd_info_bytes(info, item_sizes, sizeof item_sizes);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return icd_info_bytes(info, (size_t[]){WEFT_SUB_GROUP_SIZES},
                              sizeof(size_t[]){WEFT_SUB_GROUP_SIZES});
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return icd_info_uint(info, device->workers.count > 1 ? device->workers.count : 0);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return partition_ways(info, device);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return icd_info_ulong(info, device_affinity_domains(device));
    case CL_DEVICE_PARTITION_TYPE:
        return icd_info_bytes(info, device->partition, device->partition_size);
    default:
        return version_info(info, device, param_name);
    }
}

// A sub-device is a run of its parent's workers.
#include "icd/device.h"

#include <stdlib.h>
#include <string.h>

static const cl_device_affinity_domain domain_bits[MACHINE_DOMAIN_COUNT] = {
    [MACHINE_DOMAIN_NUMA] = CL_DEVICE_AFFINITY_DOMAIN_NUMA,
    [MACHINE_DOMAIN_L4] = CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
    [MACHINE_DOMAIN_L3] = CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    [MACHINE_DOMAIN_L2] = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    [MACHINE_DOMAIN_L1] = CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
};

struct partition {
    struct worker_range *parts; // with room for one for each worker
    uint32_t count;
    const cl_device_partition_property *properties; // as the sub-devices report them
    size_t property_count;
    cl_device_partition_property chosen_domain[3];
};

cl_device_affinity_domain device_affinity_domains(cl_device_id device)
{
    cl_device_affinity_domain domains = 0;
    for (int i = 0; device->workers.count > 1 && i < MACHINE_DOMAIN_COUNT; i++) {
        if (machine_split(device->workers, i, NULL) > 1)
            domains |= domain_bits[i] | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    }
    return domains;
}

static cl_int cut_equally(struct worker_range workers, struct partition *partition)
{
    cl_device_partition_property size = partition->properties[1];
    if (size <= 0)
        return icd_error(CL_INVALID_VALUE, "a sub-device cannot have %ld compute units", size);
    if (size > workers.count)
        return icd_error(CL_INVALID_DEVICE_PARTITION_COUNT, "the device has only %u compute units",
                         workers.count);
    if (size == workers.count)
        return icd_error(CL_DEVICE_PARTITION_FAILED, "a part would be the whole device");
    partition->count = workers.count / (uint32_t)size;
    for (uint32_t i = 0; i < partition->count; i++)
        partition->parts[i] =
            (struct worker_range){workers.first + i * (uint32_t)size, (uint32_t)size};
    partition->property_count = 3;
    return CL_SUCCESS;
}

static cl_int cut_by_counts(struct worker_range workers, struct partition *partition)
{
    uint32_t used = 0;
    for (const cl_device_partition_property *size = partition->properties + 1; *size; size++) {
        if (*size < 0 || *size > workers.count - used)
            return icd_error(CL_INVALID_DEVICE_PARTITION_COUNT,
                             "a count is %ld, and %u compute units are left", *size,
                             workers.count - used);
        partition->parts[partition->count++] =
            (struct worker_range){workers.first + used, (uint32_t)*size};
        used += (uint32_t)*size;
    }
    if (!partition->count)
        return icd_error(CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
    partition->property_count = partition->count + 3;
    return CL_SUCCESS;
}

static cl_int cut_by_domain(struct worker_range workers, struct partition *partition)
{
    cl_device_affinity_domain wanted = (cl_device_affinity_domain)partition->properties[1];
    for (int i = 0; i < MACHINE_DOMAIN_COUNT; i++) {
        if (wanted != domain_bits[i] && wanted != CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
            continue;
        partition->count = machine_split(workers, i, partition->parts);
        if (partition->count > 1) {
            partition->chosen_domain[0] = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
            partition->chosen_domain[1] = (cl_device_partition_property)domain_bits[i];
            partition->properties = partition->chosen_domain;
            partition->property_count = 3;
            return CL_SUCCESS;
        }
    }
    return icd_error(CL_INVALID_VALUE, "affinity domain 0x%lx does not divide the device", wanted);
}

static cl_int cut(struct worker_range workers, struct partition *partition)
{
    if (workers.count < 2)
        return icd_error(CL_INVALID_VALUE, "a device of one compute unit cannot be partitioned");
    switch (partition->properties ? partition->properties[0] : 0) {
    case CL_DEVICE_PARTITION_EQUALLY:
        return cut_equally(workers, partition);
    case CL_DEVICE_PARTITION_BY_COUNTS:
        return cut_by_counts(workers, partition);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        return cut_by_domain(workers, partition);
    default:
        return icd_error(CL_INVALID_VALUE, "properties names no way to partition a device");
    }
}

static void destroy(void *handle)
{
    cl_device_id device = handle;
    icd_drop(device->parent);
    free(device);
}

static cl_device_id create(cl_device_id parent, const struct partition *partition, uint32_t index)
{
    size_t size = partition->property_count * sizeof *partition->properties;
    cl_device_id device = calloc(1, sizeof *device + size);
    if (!device)
        return NULL;
    icd_object_init(&device->object, ICD_DEVICE, destroy);
    device->parent = icd_hold(parent);
    device->workers = partition->parts[index];
    // The final zero is ours, since applications leave it out after a list of counts.
    device->partition =
        memcpy(device + 1, partition->properties, size - sizeof *partition->properties);
    device->partition_size = size;
    return device;
}

static cl_int create_all(cl_device_id parent, const struct partition *partition, cl_uint capacity,
                         cl_device_id *devices)
{
    if (capacity < partition->count)
        return icd_error(CL_INVALID_VALUE, "num_devices is %u, and there are %u sub-devices",
                         capacity, partition->count);
    for (uint32_t i = 0; i < partition->count; i++) {
        devices[i] = create(parent, partition, i);
        if (devices[i])
            continue;
        while (i > 0)
            clReleaseDevice(devices[--i]);
        return icd_no_memory();
    }
    return CL_SUCCESS;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties,
                          cl_uint num_devices, cl_device_id *devices, cl_uint *num_devices_ret)
{
    if (!icd_is(in_device, ICD_DEVICE))
        return icd_invalid(in_device, ICD_DEVICE);
    struct partition partition = {.parts =
                                      calloc(in_device->workers.count, sizeof *partition.parts),
                                  .properties = properties};
    if (!partition.parts)
        return icd_no_memory();
    cl_int code = cut(in_device->workers, &partition);
    if (code == CL_SUCCESS && devices)
        code = create_all(in_device, &partition, num_devices, devices);
    if (code == CL_SUCCESS && num_devices_ret)
        *num_devices_ret = partition.count;
    free(partition.parts);
    return code;
}

// The dispatch table, and the look-up of entry points by name.
#include "icd/dispatch.h"

#include "icd/absent.h"
#include "icd/command_buffer.h"
#include "icd/device.h"
#include "icd/weft.h"

#include <CL/cl_icd.h>
#include <string.h>

#define CORE_FUNCTIONS(X)                                                                          \
    X(clGetPlatformInfo)                                                                           \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clCreateContext)                                                                             \
    X(clCreateContextFromType)                                                                     \
    X(clRetainContext)                                                                             \
    X(clReleaseContext)                                                                            \
    X(clGetContextInfo)                                                                            \
    X(clCreateCommandQueue)                                                                        \
    X(clRetainCommandQueue)                                                                        \
    X(clReleaseCommandQueue)                                                                       \
    X(clGetCommandQueueInfo)                                                                       \
    X(clSetCommandQueueProperty)                                                                   \
    X(clCreateBuffer)                                                                              \
    X(clCreateImage2D)                                                                             \
    X(clCreateImage3D)                                                                             \
    X(clRetainMemObject)                                                                           \
    X(clReleaseMemObject)                                                                          \
    X(clGetSupportedImageFormats)                                                                  \
    X(clGetMemObjectInfo)                                                                          \
    X(clGetImageInfo)                                                                              \
    X(clCreateSampler)                                                                             \
    X(clRetainSampler)                                                                             \
    X(clReleaseSampler)                                                                            \
    X(clGetSamplerInfo)                                                                            \
    X(clCreateProgramWithSource)                                                                   \
    X(clCreateProgramWithBinary)                                                                   \
    X(clRetainProgram)                                                                             \
    X(clReleaseProgram)                                                                            \
    X(clBuildProgram)                                                                              \
    X(clGetProgramInfo)                                                                            \
    X(clGetProgramBuildInfo)                                                                       \
    X(clCreateKernel)                                                                              \
    X(clCreateKernelsInProgram)                                                                    \
    X(clRetainKernel)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clSetKernelArg)                                                                              \
    X(clGetKernelInfo)                                                                             \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clWaitForEvents)                                                                             \
    X(clGetEventInfo)                                                                              \
    X(clRetainEvent)                                                                               \
    X(clReleaseEvent)                                                                              \
    X(clGetEventProfilingInfo)                                                                     \
    X(clFlush)                                                                                     \
    X(clFinish)                                                                                    \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueCopyBuffer)                                                                         \
    X(clEnqueueReadImage)                                                                          \
    X(clEnqueueWriteImage)                                                                         \
    X(clEnqueueCopyImage)                                                                          \
    X(clEnqueueCopyImageToBuffer)                                                                  \
    X(clEnqueueCopyBufferToImage)                                                                  \
    X(clEnqueueMapBuffer)                                                                          \
    X(clEnqueueMapImage)                                                                           \
    X(clEnqueueUnmapMemObject)                                                                     \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueTask)                                                                               \
    X(clEnqueueNativeKernel)                                                                       \
    X(clEnqueueMarker)                                                                             \
    X(clEnqueueWaitForEvents)                                                                      \
    X(clEnqueueBarrier)                                                                            \
    X(clGetExtensionFunctionAddress)                                                               \
    X(clSetEventCallback)                                                                          \
    X(clCreateSubBuffer)                                                                           \
    X(clSetMemObjectDestructorCallback)                                                            \
    X(clCreateUserEvent)                                                                           \
    X(clSetUserEventStatus)                                                                        \
    X(clEnqueueReadBufferRect)                                                                     \
    X(clEnqueueWriteBufferRect)                                                                    \
    X(clEnqueueCopyBufferRect)                                                                     \
    X(clCreateSubDevices)                                                                          \
    X(clRetainDevice)                                                                              \
    X(clReleaseDevice)                                                                             \
    X(clCreateImage)                                                                               \
    X(clCreateProgramWithBuiltInKernels)                                                           \
    X(clCompileProgram)                                                                            \
    X(clLinkProgram)                                                                               \
    X(clUnloadPlatformCompiler)                                                                    \
    X(clGetKernelArgInfo)                                                                          \
    X(clEnqueueFillBuffer)                                                                         \
    X(clEnqueueFillImage)                                                                          \
    X(clEnqueueMigrateMemObjects)                                                                  \
    X(clEnqueueMarkerWithWaitList)                                                                 \
    X(clEnqueueBarrierWithWaitList)                                                                \
    X(clGetExtensionFunctionAddressForPlatform)                                                    \
    X(clCreateCommandQueueWithProperties)                                                          \
    X(clCreatePipe)                                                                                \
    X(clGetPipeInfo)                                                                               \
    X(clSVMAlloc)                                                                                  \
    X(clSVMFree)                                                                                   \
    X(clEnqueueSVMFree)                                                                            \
    X(clEnqueueSVMMemcpy)                                                                          \
    X(clEnqueueSVMMemFill)                                                                         \
    X(clEnqueueSVMMap)                                                                             \
    X(clEnqueueSVMUnmap)                                                                           \
    X(clCreateSamplerWithProperties)                                                               \
    X(clSetKernelArgSVMPointer)                                                                    \
    X(clSetKernelExecInfo)                                                                         \
    X(clCloneKernel)                                                                               \
    X(clCreateProgramWithIL)                                                                       \
    X(clEnqueueSVMMigrateMem)                                                                      \
    X(clGetDeviceAndHostTimer)                                                                     \
    X(clGetHostTimer)                                                                              \
    X(clGetKernelSubGroupInfo)                                                                     \
    X(clSetDefaultDeviceCommandQueue)                                                              \
    X(clSetProgramReleaseCallback)                                                                 \
    X(clSetProgramSpecializationConstant)                                                          \
    X(clCreateBufferWithProperties)                                                                \
    X(clCreateImageWithProperties)                                                                 \
    X(clSetContextDestructorCallback)

#define EXTENSION_FUNCTIONS(X)                                                                     \
    X(clCreateProgramWithILKHR)                                                                    \
    X(clIcdGetPlatformIDsKHR)                                                                      \
    X(clIcdGetFunctionAddressForPlatformKHR)                                                       \
    X(clIcdSetPlatformDispatchDataKHR)                                                             \
    X(clSetKernelArgDevicePointerEXT)                                                              \
    X(clHostMemAllocINTEL)                                                                         \
    X(clDeviceMemAllocINTEL)                                                                       \
    X(clSharedMemAllocINTEL)                                                                       \
    X(clMemFreeINTEL)                                                                              \
    X(clMemBlockingFreeINTEL)                                                                      \
    X(clGetMemAllocInfoINTEL)                                                                      \
    X(clSetKernelArgMemPointerINTEL)                                                               \
    X(clEnqueueMemFillINTEL)                                                                       \
    X(clEnqueueMemsetINTEL)                                                                        \
    X(clEnqueueMemcpyINTEL)                                                                        \
    X(clEnqueueMigrateMemINTEL)                                                                    \
    X(clEnqueueMemAdviseINTEL)                                                                     \
    X(clEnqueueReadGlobalVariableINTEL)                                                            \
    X(clEnqueueWriteGlobalVariableINTEL)                                                           \
    X(clGetDeviceGlobalVariablePointerINTEL)                                                       \
    X(clGetKernelSuggestedLocalWorkSizeKHR)

// Slots of extensions that Weft does not offer, by what their functions return.
#define ABSENT_FUNCTIONS(X)                                                                        \
    X(clCreateFromGLBuffer, absent_object_4)                                                       \
    X(clCreateFromGLTexture2D, absent_object_6)                                                    \
    X(clCreateFromGLTexture3D, absent_object_6)                                                    \
    X(clCreateFromGLRenderbuffer, absent_object_4)                                                 \
    X(clGetGLObjectInfo, absent_code)                                                              \
    X(clGetGLTextureInfo, absent_code)                                                             \
    X(clEnqueueAcquireGLObjects, absent_code)                                                      \
    X(clEnqueueReleaseGLObjects, absent_code)                                                      \
    X(clGetGLContextInfoKHR, absent_code)                                                          \
    X(clGetDeviceIDsFromD3D10KHR, absent_code)                                                     \
    X(clCreateFromD3D10BufferKHR, absent_object_4)                                                 \
    X(clCreateFromD3D10Texture2DKHR, absent_object_5)                                              \
    X(clCreateFromD3D10Texture3DKHR, absent_object_5)                                              \
    X(clEnqueueAcquireD3D10ObjectsKHR, absent_code)                                                \
    X(clEnqueueReleaseD3D10ObjectsKHR, absent_code)                                                \
    X(clCreateSubDevicesEXT, absent_code)                                                          \
    X(clRetainDeviceEXT, absent_code)                                                              \
    X(clReleaseDeviceEXT, absent_code)                                                             \
    X(clCreateEventFromGLsyncKHR, absent_object_3)                                                 \
    X(clCreateFromGLTexture, absent_object_6)                                                      \
    X(clGetDeviceIDsFromD3D11KHR, absent_code)                                                     \
    X(clCreateFromD3D11BufferKHR, absent_object_4)                                                 \
    X(clCreateFromD3D11Texture2DKHR, absent_object_5)                                              \
    X(clCreateFromD3D11Texture3DKHR, absent_object_5)                                              \
    X(clCreateFromDX9MediaSurfaceKHR, absent_object_6)                                             \
    X(clEnqueueAcquireD3D11ObjectsKHR, absent_code)                                                \
    X(clEnqueueReleaseD3D11ObjectsKHR, absent_code)                                                \
    X(clGetDeviceIDsFromDX9MediaAdapterKHR, absent_code)                                           \
    X(clEnqueueAcquireDX9MediaSurfacesKHR, absent_code)                                            \
    X(clEnqueueReleaseDX9MediaSurfacesKHR, absent_code)                                            \
    X(clCreateFromEGLImageKHR, absent_object_6)                                                    \
    X(clEnqueueAcquireEGLObjectsKHR, absent_code)                                                  \
    X(clEnqueueReleaseEGLObjectsKHR, absent_code)                                                  \
    X(clCreateEventFromEGLSyncKHR, absent_object_4)

#define SLOT(name) .name = (name),
#define ABSENT_SLOT(name, function) .name = (void *)(function),
#define RENAMED(name, function) {#name, (void *)(function)},
#define NAMED(name) {#name, (void *)(name)},

static struct {
    cl_icd_dispatch known;
    // OpenCL 3.1 adds one slot, which older headers lack.
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggested_local_work_size;
} table = {
    {// No loader calls these two through the table, so cl_khr_icd 2.0 marks it there.
     .clGetPlatformIDs = (void *)CL_ICD2_TAG_KHR,
     .clUnloadCompiler = (void *)CL_ICD2_TAG_KHR,
     .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
     CORE_FUNCTIONS(SLOT) ABSENT_FUNCTIONS(ABSENT_SLOT)},
    clGetKernelSuggestedLocalWorkSizeKHR,
};

struct named_function {
    const char *name;
    void *function;
};

// clang-format off
static const struct named_function extension_functions[] = {
    NAMED(clGetPlatformInfo) // ocl-icd asks for this one by name, too
    EXTENSION_FUNCTIONS(NAMED)
    WEFT_FUNCTIONS(NAMED)
    COMMAND_BUFFER_FUNCTIONS(RENAMED)
    {NULL, NULL},
};

static const struct named_function core_functions[] = {
    CORE_FUNCTIONS(NAMED)
    ABSENT_FUNCTIONS(RENAMED)
    NAMED(clGetPlatformIDs)
    NAMED(clUnloadCompiler)
    RENAMED(clGetKernelSubGroupInfoKHR, clGetKernelSubGroupInfo)
    RENAMED(clGetKernelSuggestedLocalWorkSize, clGetKernelSuggestedLocalWorkSizeKHR)
    {NULL, NULL},
};
// clang-format on

static void *_Atomic loader_data; // that of the first loader

const void *dispatch_table(void)
{
    return &table;
}

void *dispatch_loader_data(void)
{
    return loader_data;
}

static void *look_up(const struct named_function *functions, const char *name)
{
    while (name && functions->name && strcmp(functions->name, name) != 0)
        functions++;
    return name ? functions->function : NULL;
}

DISPATCH_EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    return look_up(extension_functions, name);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return icd_is(platform, ICD_PLATFORM) ? clGetExtensionFunctionAddress(name) : NULL;
}

void *clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    return function || !icd_is(platform, ICD_PLATFORM) ? function : look_up(core_functions, name);
}

// Every loader in the process gets the same handles, and a handle has room for the data of only
// one, which frees it when it is unloaded. Loaders look for the tags at each call. Without them
// they all go through our own table, which outlives them.
static void withdraw_tags(void)
{
    __atomic_store_n(&table.known.clGetPlatformIDs, (void *)clGetPlatformIDs, __ATOMIC_SEQ_CST);
    __atomic_store_n(&table.known.clUnloadCompiler, (void *)clUnloadCompiler, __ATOMIC_SEQ_CST);
}

// Objects copy the data when they are made, and a loader calls this before it asks for any.
cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id platform, void *dispatch_data)
{
    if (!icd_is(platform, ICD_PLATFORM))
        return icd_invalid(platform, ICD_PLATFORM);
    void *none = NULL;
    if (atomic_compare_exchange_strong(&loader_data, &none, dispatch_data))
        platform->object.dispatch_data = device_root()->object.dispatch_data = dispatch_data;
    else
        withdraw_tags();
    return CL_SUCCESS;
}

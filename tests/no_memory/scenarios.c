#include "tests/no_memory/scenarios.h"

#include "tests/api/rig.h"
#include "tests/no_memory/refusals.h"

#include <CL/cl_weft_khronos.h>
#include <sched.h>
#include <spirv/unified1/spirv.h>
#include <unistd.h>

// Enough work-items that the workers are called.
enum { MANY = 1 << 13 };

// Allocates nothing, unlike the harness's checks.
static void require(bool holds, const char *text, int line, cl_int code)
{
    if (holds)
        return;
    refusals_pause(true);
    fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, line, text, harness_code_name(code));
    _exit(1);
}

#define REQUIRE(condition) require((condition), #condition, __LINE__, CL_SUCCESS)

static bool is_refusal(cl_int code)
{
    return refusals_any() && (code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES ||
                              code == CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

// Returns whether to make the call again, which then gets all that it asks for.
static bool retries(cl_int code, int attempt, const char *text, int line)
{
    require(code == CL_SUCCESS || (attempt == 0 && is_refusal(code)), text, line, code);
    if (attempt || code != CL_SUCCESS)
        refusals_pause(attempt == 0);
    return code != CL_SUCCESS;
}

#define TRY(call) for (int attempt = 0; retries((call), attempt, #call, __LINE__); attempt++)
#define CALL(call) TRY(call) continue

// For a function that returns an object and takes `errcode_ret` last.
#define MAKE(function, ...)                                                                        \
    ({                                                                                             \
        cl_int made_code;                                                                          \
        __typeof__(function(__VA_ARGS__, NULL)) made;                                              \
        TRY((made = function(__VA_ARGS__, &made_code), made_code))                                 \
        REQUIRE(!made);                                                                            \
        REQUIRE(made);                                                                             \
        made;                                                                                      \
    })

// For a function that takes a wait list and an event last.
#define ENQUEUE(stage, function, ...)                                                              \
    ({                                                                                             \
        CALL(function(__VA_ARGS__, 0, NULL, &(stage)->events[(stage)->event_count]));              \
        (stage)->events[(stage)->event_count++];                                                   \
    })

// A command may fail after it was accepted, and then what depends on it delivers nothing.
static bool delivered(cl_int code, const char *text, int line)
{
    bool excused = is_refusal(code) || (refusals_any() && code == WAIT_LIST_ERROR);
    require(code == CL_SUCCESS || excused, text, line, code);
    return code == CL_SUCCESS;
}

#define DELIVERED(call) delivered((call), #call, __LINE__)

static void note_context(cl_context context, void *flag)
{
    (void)context;
    *(atomic_bool *)flag = true;
}

static void ignore_report(const char *message, const void *details, size_t size, void *data)
{
    (void)message, (void)details, (void)size, (void)data;
}

static cl_ulong pool_number(cl_context context, cl_pool_info_weft name)
{
    cl_ulong value;
    CALL(EXTENSION(clGetPoolInfoWEFT)(context, name, sizeof value, &value, NULL));
    return value;
}

static void require_empty_pools(cl_device_id device)
{
    cl_context context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    CALL(EXTENSION(clTrimPoolWEFT)(context, 0));
    REQUIRE(pool_number(context, CL_POOL_ALLOCATIONS_WEFT) == 0);
    REQUIRE(pool_number(context, CL_POOL_MAPPED_BYTES_WEFT) == 0);
    CALL(clReleaseContext(context));
}

void scenarios_play(scenario_function *scenario, int serial)
{
    struct stage stage = {.serial = serial};
    atomic_bool destroyed = false;
    CALL(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_ALL, 1, &stage.device, NULL));
    stage.context = MAKE(clCreateContext, NULL, 1, &stage.device, ignore_report, NULL);
    CALL(clSetContextDestructorCallback(stage.context, note_context, &destroyed));
    stage.queue = MAKE(clCreateCommandQueue, stage.context, stage.device, 0);
    scenario(&stage);
    CALL(clFinish(stage.queue));
    for (cl_uint i = 0; i < stage.event_count; i++)
        CALL(clReleaseEvent(stage.events[i]));
    CALL(clReleaseCommandQueue(stage.queue));
    CALL(clReleaseContext(stage.context));
    // Every object holds its context, so a leaked one keeps this waiting.
    while (!destroyed)
        sched_yield();
    refusals_pause(true);
    require_empty_pools(stage.device);
}

// ---- Memory objects and events

static cl_mem filled_buffer(struct stage *stage, size_t count, int value)
{
    cl_mem buffer = MAKE(clCreateBuffer, stage->context, 0, count * sizeof value, NULL);
    ENQUEUE(stage, clEnqueueFillBuffer, stage->queue, buffer, &value, sizeof value, 0,
            count * sizeof value);
    return buffer;
}

// Releases the buffer.
static void require_contents(struct stage *stage, cl_mem buffer, size_t count, int value)
{
    int values[MANY];
    if (DELIVERED(clEnqueueReadBuffer(stage->queue, buffer, CL_TRUE, 0, count * sizeof value,
                                      values, 0, NULL, NULL)))
        for (size_t i = 0; i < count; i++)
            REQUIRE(values[i] == value);
    CALL(clReleaseMemObject(buffer));
}

static void count_destruction(cl_mem buffer, void *count)
{
    (void)buffer;
    ++*(atomic_int *)count;
}

void scenario_buffers(struct stage *stage)
{
    int host[ITEMS] = {0};
    atomic_int destructions = 0;
    cl_mem whole = filled_buffer(stage, 2 * ITEMS, 7);
    cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                       &(cl_buffer_region){BYTES, BYTES});
    cl_mem wrapped = MAKE(clCreateBuffer, stage->context, CL_MEM_USE_HOST_PTR, BYTES, host);
    cl_mem large = MAKE(clCreateBuffer, stage->context, 0, 3 << 20, NULL);
    CALL(clSetMemObjectDestructorCallback(wrapped, count_destruction, &destructions));
    ENQUEUE(stage, clEnqueueCopyBuffer, stage->queue, part, wrapped, 0, 0, BYTES);
    int *mapped = MAKE(clEnqueueMapBuffer, stage->queue, wrapped, CL_TRUE, CL_MAP_READ, 0, BYTES, 0,
                       NULL, &stage->events[stage->event_count]);
    stage->event_count++;
    REQUIRE(mapped[ITEMS - 1] == 7);
    ENQUEUE(stage, clEnqueueUnmapMemObject, stage->queue, wrapped, mapped);
    ENQUEUE(stage, clEnqueueMigrateMemObjects, stage->queue, 1, &large, 0);
    cl_view_weft view = MAKE(EXTENSION(clCreateViewWEFT), stage->queue, part, 0, 0, BYTES, 0, NULL);
    const int *copy = MAKE(EXTENSION(clGetViewWritableBytesWEFT), view);
    REQUIRE(*copy == 7);
    CALL(EXTENSION(clReleaseViewWEFT)(view));
    cl_uint maps;
    CALL(clGetMemObjectInfo(wrapped, CL_MEM_MAP_COUNT, sizeof maps, &maps, NULL));
    REQUIRE(maps == 0);
    CALL(clReleaseMemObject(whole) | clReleaseMemObject(part) | clReleaseMemObject(large));
    require_contents(stage, wrapped, ITEMS, 7);
    while (destructions != 1)
        CALL(clFinish(stage->queue));
}

static void count_call(cl_event event, cl_int status, void *count)
{
    (void)event;
    REQUIRE(status == CL_COMPLETE);
    ++*(atomic_int *)count;
}

static void run_natively(void *count)
{
    ++**(atomic_int **)count;
}

void scenario_events(struct stage *stage)
{
    atomic_int calls = 0;
    atomic_int *argument = &calls;
    cl_command_queue other =
        MAKE(clCreateCommandQueue, stage->context, stage->device,
             CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    cl_event gate = MAKE(clCreateUserEvent, stage->context);
    cl_event long_list[40];
    for (size_t i = 0; i < COUNT_OF(long_list); i++)
        long_list[i] = gate;
    CALL(clEnqueueBarrierWithWaitList(other, COUNT_OF(long_list), long_list, NULL));
    cl_event native = ENQUEUE(stage, clEnqueueNativeKernel, other, run_natively, &argument,
                              sizeof argument, 0, NULL, NULL);
    CALL(clSetEventCallback(native, CL_COMPLETE, count_call, &calls));
    cl_event last = ENQUEUE(stage, clEnqueueMarkerWithWaitList, other);
    CALL(clSetEventCallback(last, CL_COMPLETE, count_call, &calls));
    CALL(clReleaseCommandQueue(other));
    REQUIRE(calls == 0);
    CALL(clSetUserEventStatus(gate, CL_COMPLETE));
    // No further call, so the work depends on a worker or on what stands in for one.
    while (calls != 3)
        sched_yield();
    CALL(clReleaseEvent(gate));
}

// ---- Programs and launches

static const char source[] =
    "global int amount = 1;\n"
    "kernel void increment(global int *out, global const int *in, long fault)\n"
    "{ out[get_global_id(0) + (fault << 45)] = in[get_global_id(0)] + amount; }\n"
    "kernel void sample(global int *out, read_only image2d_t in, sampler_t sampler)\n"
    "{ out[get_global_id(0)] = read_imagei(in, sampler, (int2)(get_global_id(0), 0)).x; }\n"
    "kernel void print(global int *out) { *out = printf(\"%1100d\\n\", *out); }\n";

static cl_program program_of(struct stage *stage, const char *text)
{
    return MAKE(clCreateProgramWithSource, stage->context, 1, &text, NULL);
}

// Releases the program.
static cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    CALL(clReleaseProgram(program));
    return kernel;
}

static cl_kernel usual_kernel(struct stage *stage, const char *name)
{
    cl_program program = program_of(stage, source);
    CALL(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    return kernel_of(program, name);
}

static void set_arguments(cl_kernel kernel, cl_mem out, cl_mem in, cl_long fault)
{
    CALL(clSetKernelArg(kernel, 0, sizeof out, &out));
    CALL(clSetKernelArg(kernel, 1, sizeof in, &in));
    CALL(clSetKernelArg(kernel, 2, sizeof fault, &fault));
}

static cl_event launch(struct stage *stage, cl_kernel kernel, size_t items)
{
    return ENQUEUE(stage, clEnqueueNDRangeKernel, stage->queue, kernel, 1, NULL, &items, NULL);
}

// Releases the kernel.
static void require_increment(struct stage *stage, cl_kernel kernel, int step)
{
    cl_mem in = filled_buffer(stage, MANY, 4), out = filled_buffer(stage, MANY, 0);
    set_arguments(kernel, out, in, 0);
    launch(stage, kernel, MANY);
    CALL(clReleaseKernel(kernel) | clReleaseMemObject(in));
    require_contents(stage, out, MANY, 4 + step);
}

void scenario_launches(struct stage *stage)
{
    cl_kernel kernel = usual_kernel(stage, "increment");
    cl_kernel clone = MAKE(clCloneKernel, kernel);
    CALL(clReleaseKernel(kernel));
    require_increment(stage, clone, 1);
}

// The first worker ends a command that unblocks one which only the second may run.
void scenario_sub_devices(struct stage *stage)
{
    atomic_int calls = 0;
    atomic_int *argument = &calls;
    cl_device_id parts[2];
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    CALL(clCreateSubDevices(stage->device, equally, 2, parts, NULL));
    cl_context context = MAKE(clCreateContext, NULL, 2, parts, NULL, NULL);
    cl_event events[3] = {MAKE(clCreateUserEvent, context)};
    for (int i = 0; i < 2; i++) {
        cl_command_queue queue = MAKE(clCreateCommandQueue, context, parts[i], 0);
        CALL(clEnqueueNativeKernel(queue, run_natively, &argument, sizeof argument, 0, NULL, NULL,
                                   1, &events[i], &events[i + 1]));
        CALL(clReleaseCommandQueue(queue) | clReleaseDevice(parts[i]));
    }
    CALL(clSetUserEventStatus(events[0], CL_COMPLETE));
    while (calls != 2)
        sched_yield();
    CALL(clWaitForEvents(3, events));
    for (int i = 0; i < 3; i++)
        CALL(clReleaseEvent(events[i]));
    CALL(clReleaseContext(context));
}

void scenario_images(struct stage *stage)
{
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = ITEMS, .image_height = 1};
    size_t origin[3] = {0}, region[3] = {ITEMS, 1, 1}, pitch;
    cl_mem out = filled_buffer(stage, ITEMS, 0), under = filled_buffer(stage, ITEMS, 0);
    cl_mem image = MAKE(clCreateImage, stage->context, 0, &format, &shape, NULL);
    shape.buffer = under;
    cl_mem over = MAKE(clCreateImage, stage->context, 0, &format, &shape, NULL);
    cl_sampler sampler =
        MAKE(clCreateSampler, stage->context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
    ENQUEUE(stage, clEnqueueFillImage, stage->queue, over, (int[4]){9}, origin, region);
    ENQUEUE(stage, clEnqueueCopyImage, stage->queue, over, image, origin, origin, region);
    int *pixels = MAKE(clEnqueueMapImage, stage->queue, image, CL_TRUE, CL_MAP_READ, origin, region,
                       &pitch, NULL, 0, NULL, NULL);
    REQUIRE(pixels[ITEMS - 1] == 9);
    ENQUEUE(stage, clEnqueueUnmapMemObject, stage->queue, image, pixels);
    cl_kernel kernel = usual_kernel(stage, "sample");
    CALL(clSetKernelArg(kernel, 0, sizeof out, &out));
    CALL(clSetKernelArg(kernel, 1, sizeof image, &image));
    CALL(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
    launch(stage, kernel, ITEMS);
    CALL(clReleaseKernel(kernel) | clReleaseSampler(sampler));
    CALL(clReleaseMemObject(image) | clReleaseMemObject(over) | clReleaseMemObject(under));
    require_contents(stage, out, ITEMS, 9);
}

void scenario_shared_memory(struct stage *stage)
{
    int *shared, three = 3;
    CALL((shared = clSVMAlloc(stage->context, 0, BYTES, 0)) ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    int *unified =
        MAKE(EXTENSION(clSharedMemAllocINTEL), stage->context, stage->device, NULL, BYTES, 4096);
    ENQUEUE(stage, clEnqueueSVMMemFill, stage->queue, shared, &three, sizeof three, BYTES);
    ENQUEUE(stage, EXTENSION(clEnqueueMemcpyINTEL), stage->queue, CL_FALSE, unified, shared, BYTES);
    ENQUEUE(stage, clEnqueueSVMMap, stage->queue, CL_TRUE, CL_MAP_READ, shared, BYTES);
    REQUIRE(shared[0] == 3 && unified[ITEMS - 1] == 3);
    ENQUEUE(stage, clEnqueueSVMUnmap, stage->queue, shared);
    require_contents(
        stage, MAKE(clCreateBuffer, stage->context, CL_MEM_USE_HOST_PTR, BYTES, shared), ITEMS, 3);
    ENQUEUE(stage, clEnqueueSVMFree, stage->queue, 1, (void *[]){shared}, NULL, NULL);
    CALL(EXTENSION(clMemBlockingFreeINTEL)(stage->context, unified));
}

// With no memory to describe a failure or to record its range, no failed byte may pass for healthy.
void scenario_faults(struct stage *stage)
{
    int value = 6;
    cl_kernel kernel = usual_kernel(stage, "increment");
    cl_mem in = filled_buffer(stage, MANY, 1), out = filled_buffer(stage, MANY, 0);
    set_arguments(kernel, out, in, 1);
    cl_event event = launch(stage, kernel, MANY);
    REQUIRE(clWaitForEvents(1, &event) == WAIT_LIST_ERROR);
    cl_failure_weft failure = NULL;
    CALL(EXTENSION(clGetEventFailureWEFT)(event, &failure));
    CALL(EXTENSION(clReleaseFailureWEFT)(failure));
    ENQUEUE(stage, clEnqueueFillBuffer, stage->queue, out, &value, sizeof value, 0, BYTES);
    event = ENQUEUE(stage, clEnqueueReadBuffer, stage->queue, out, CL_FALSE, BYTES, sizeof value,
                    &value);
    REQUIRE(clWaitForEvents(1, &event) == WAIT_LIST_ERROR);
    CALL(clReleaseKernel(kernel) | clReleaseMemObject(in));
    require_contents(stage, out, ITEMS, 6);
}

// The same holds of a retry that writes half of a failed buffer.
void scenario_retries(struct stage *stage)
{
    int value;
    cl_kernel kernel = usual_kernel(stage, "increment");
    cl_mem in = filled_buffer(stage, MANY, 1), out = filled_buffer(stage, MANY, 0);
    set_arguments(kernel, out, in, 1);
    launch(stage, kernel, MANY);
    set_arguments(kernel, out, in, 0);
    launch(stage, kernel, MANY / 2);
    cl_event event = ENQUEUE(stage, clEnqueueReadBuffer, stage->queue, out, CL_FALSE,
                             MANY / 2 * sizeof value, sizeof value, &value);
    REQUIRE(clWaitForEvents(1, &event) == WAIT_LIST_ERROR);
    CALL(clReleaseKernel(kernel) | clReleaseMemObject(in));
    require_contents(stage, out, MANY / 2, 2);
}

// Debian's headers declare these with the parameters of an older revision.
typedef cl_int record_launch(cl_command_buffer_khr, cl_command_queue, const cl_properties *,
                             cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *,
                             cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *,
                             cl_mutable_command_khr *);
typedef cl_int record_copy(cl_command_buffer_khr, cl_command_queue, const cl_properties *, cl_mem,
                           cl_mem, size_t, size_t, size_t, cl_uint, const cl_sync_point_khr *,
                           cl_sync_point_khr *, cl_mutable_command_khr *);
typedef cl_int update_commands(cl_command_buffer_khr, cl_uint, const cl_uint *, const void **);

static void *entry_point(const char *name)
{
    return clGetExtensionFunctionAddressForPlatform(harness_platform(), name);
}

void scenario_command_buffers(struct stage *stage)
{
    record_launch *add_launch = entry_point("clCommandNDRangeKernelKHR");
    record_copy *add_copy = entry_point("clCommandCopyBufferKHR");
    update_commands *update = entry_point("clUpdateMutableCommandsKHR");
    cl_kernel kernel = usual_kernel(stage, "increment");
    cl_mem in = filled_buffer(stage, ITEMS, 1), out = filled_buffer(stage, ITEMS, 0);
    cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    cl_command_buffer_khr buffer =
        MAKE(EXTENSION(clCreateCommandBufferKHR), 1, &stage->queue, properties);
    cl_mutable_dispatch_arg_khr no_fault = {2, sizeof(cl_long), &(cl_long){0}};
    cl_mutable_dispatch_config_0_9_5 change = {.num_args = 1, .arg_list = &no_fault};
    set_arguments(kernel, out, in, 1);
    CALL(add_launch(buffer, NULL, NULL, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL,
                    &change.command));
    for (int i = 0; i < 3; i++)
        CALL(add_copy(buffer, NULL, NULL, out, in, 0, 0, BYTES, 0, NULL, NULL, NULL));
    CALL(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    CALL(update(buffer, 1, &(cl_uint){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_0_9_5},
                (const void *[]){&change}));
    for (int i = 0; i < 2; i++)
        ENQUEUE(stage, EXTENSION(clEnqueueCommandBufferKHR), 0, NULL, buffer);
    CALL(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    CALL(clReleaseKernel(kernel) | clReleaseMemObject(out));
    require_contents(stage, in, ITEMS, 3);
}

// printf returns 0 exactly if its text has arrived. Standard output is a file.
void scenario_printing(struct stage *stage)
{
    cl_kernel kernel = usual_kernel(stage, "print");
    cl_mem out = filled_buffer(stage, 1, 5);
    off_t start = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    CALL(clSetKernelArg(kernel, 0, sizeof out, &out));
    launch(stage, kernel, 1);
    CALL(clFinish(stage->queue) | clReleaseKernel(kernel));
    off_t length = lseek(STDOUT_FILENO, 0, SEEK_CUR) - start;
    REQUIRE(length == 1101 || (length == 0 && refusals_any()));
    require_contents(stage, out, 1, length ? 0 : -1);
}

// Releases the program.
static cl_program through_binary(struct stage *stage, cl_program program)
{
    unsigned char storage[1 << 14], *binary = storage;
    size_t size;
    CALL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    REQUIRE(size <= sizeof storage);
    CALL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CALL(clReleaseProgram(program));
    return MAKE(clCreateProgramWithBinary, stage->context, 1, &stage->device, &size,
                (const unsigned char **)&binary, NULL);
}

void scenario_linking(struct stage *stage)
{
    cl_program header = program_of(stage, "#define STEP 2\n");
    cl_program object = program_of(
        stage, "#include \"step.h\"\n"
               "kernel void first(global int *out) { *out = STEP; }\n"
               "kernel void second(global int *out, global int *in, long fault) { *out = *in; }\n");
    CALL(clCompileProgram(object, 0, NULL, NULL, 1, &header, (const char *[]){"step.h"}, NULL,
                          NULL));
    cl_program linked = MAKE(clLinkProgram, stage->context, 0, NULL, NULL, 1, &object, NULL, NULL);
    CALL(clReleaseProgram(header) | clReleaseProgram(object));
    cl_program program = through_binary(stage, linked);
    CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    char names[16];
    CALL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    REQUIRE(!strcmp(names, "first;second"));
    cl_kernel kernels[2];
    CALL(clCreateKernelsInProgram(program, 2, kernels, NULL));
    CALL(clReleaseKernel(kernels[0]) | clReleaseKernel(kernels[1]) | clReleaseProgram(program));
}

#define INSTRUCTION(opcode, ...)                                                                   \
    (1 + COUNT_OF(((uint32_t[]){__VA_ARGS__}))) << 16 | (opcode), __VA_ARGS__

void scenario_spirv(struct stage *stage)
{
    enum { VOID = 1, SIGNATURE, KERNEL, BODY, BOUND };
    static const uint32_t module[] = {
        SpvMagicNumber,
        0x10000,
        0,
        BOUND,
        0,
        INSTRUCTION(SpvOpCapability, SpvCapabilityAddresses),
        INSTRUCTION(SpvOpCapability, SpvCapabilityKernel),
        INSTRUCTION(SpvOpMemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL),
        INSTRUCTION(SpvOpEntryPoint, SpvExecutionModelKernel, KERNEL, 'k'),
        INSTRUCTION(SpvOpTypeVoid, VOID),
        INSTRUCTION(SpvOpTypeFunction, SIGNATURE, VOID),
        INSTRUCTION(SpvOpFunction, VOID, KERNEL, 0, SIGNATURE),
        INSTRUCTION(SpvOpLabel, BODY),
        1 << 16 | SpvOpReturn,
        1 << 16 | SpvOpFunctionEnd,
    };
    cl_program program = MAKE(clCreateProgramWithIL, stage->context, module, sizeof module);
    CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    CALL(clReleaseKernel(kernel_of(program, "k")));
}

static cl_kernel new_kernel(struct stage *stage)
{
    char options[32];
    snprintf(options, sizeof options, "-DSTEP=%d", stage->serial);
    cl_program program =
        program_of(stage, "kernel void increment(global int *out, global int *in, long fault)\n"
                          "{ out[get_global_id(0)] = *in + STEP; }");
    CALL(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return kernel_of(program, "increment");
}

void scenario_new_build(struct stage *stage)
{
    cl_kernel kernel = new_kernel(stage);
    CALL(clReleaseKernel(kernel));
}

void scenario_new_kernel(struct stage *stage)
{
    require_increment(stage, new_kernel(stage), stage->serial);
}

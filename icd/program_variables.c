// cl_intel_global_variable_access: the host reads and writes a program's variables by name, as
// SYCL's device_global does.
#include "backend/commands/copy.h"
#include "icd/program.h"
#include "icd/svm.h"

#include <stdlib.h>

// Keeps its block alive, since the program may be built again while a command waits.
struct variable {
    struct counted counted;
    struct built_program *program;
    struct shown_variable shown;
    char *address;
};

static void destroy(struct counted *counted)
{
    struct variable *variable = CONTAINER_OF(counted, struct variable, counted);
    built_program_release(variable->program);
    free(variable);
}

static cl_int look_up(struct variable *variable, cl_program program, cl_device_id device,
                      const char *name)
{
    programs_lock();
    struct built_program *built = program_executable(program, device);
    variable->program = built ? built_program_retain(built) : NULL;
    programs_unlock();
    if (!built)
        return icd_error(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the device");
    if (!name || !built_program_find_variable(built, name, &variable->shown))
        return icd_error(CL_INVALID_ARG_VALUE, "the program shows the host no variable \"%s\"",
                         name ? name : "");
    char *block = built_program_variables(built, device);
    if (!block)
        return icd_no_memory();
    variable->address = block + variable->shown.offset;
    return CL_SUCCESS;
}

// The caller releases the result, which is NULL after an error.
static struct variable *find(cl_program program, cl_device_id device, const char *name,
                             cl_int *code)
{
    struct variable *variable = calloc(1, sizeof *variable);
    if (!variable)
        return icd_null(code, icd_no_memory());
    counted_init(&variable->counted, destroy);
    *code = look_up(variable, program, device, name);
    if (*code == CL_SUCCESS)
        return variable;
    counted_release(&variable->counted);
    return NULL;
}

struct transfer {
    const char *name;
    size_t size, offset;
    const void *host;
    enum weft_access access;
};

static cl_int submit(const struct enqueue *enqueue, struct variable *variable,
                     struct transfer transfer)
{
    bool writes = transfer.access == WEFT_ACCESS_WRITE;
    if (!(variable->shown.access & transfer.access))
        return icd_error(CL_INVALID_OPERATION, "the host may not %s %s", writes ? "write" : "read",
                         transfer.name);
    if (transfer.offset > variable->shown.size ||
        transfer.size > variable->shown.size - transfer.offset)
        return icd_error(CL_INVALID_VALUE, "%zu bytes at offset %zu pass the end of %s",
                         transfer.size, transfer.offset, transfer.name);
    struct command_use own = {&variable->counted,
                              .span =
                                  span_linear(variable->address + transfer.offset, transfer.size)};
    struct command_use host;
    cl_int code = svm_locate(enqueue, transfer.host, transfer.size, &host);
    if (code != CL_SUCCESS)
        return code;
    code = enqueue_submit(enqueue, writes ? copy_create("write", own, host)
                                          : copy_create("read", host, own));
    counted_release(host.owner);
    return code;
}

static cl_int enqueue_transfer(const struct enqueue *enqueue, cl_program program,
                               struct transfer transfer)
{
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = icd_check(program, ICD_PROGRAM);
    if (code != CL_SUCCESS)
        return code;
    if (program->context != enqueue->queue->context)
        return icd_error(CL_INVALID_CONTEXT, "the program and the queue have different contexts");
    struct variable *variable = find(program, enqueue->queue->device, transfer.name, &code);
    if (!variable)
        return code;
    code = submit(enqueue, variable, transfer);
    counted_release(&variable->counted);
    return code;
}

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program,
                                        const char *name, cl_bool blocking, size_t size,
                                        size_t offset, void *ptr, cl_uint num_events_in_wait_list,
                                        const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue,   CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL, num_events_in_wait_list, wait_list, event,
        blocking};
    return enqueue_transfer(&enqueue, program,
                            (struct transfer){name, size, offset, ptr, WEFT_ACCESS_READ});
}

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program,
                                         const char *name, cl_bool blocking, size_t size,
                                         size_t offset, const void *ptr,
                                         cl_uint num_events_in_wait_list, const cl_event *wait_list,
                                         cl_event *event)
{
    struct enqueue enqueue = {
        queue,   CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL, num_events_in_wait_list, wait_list, event,
        blocking};
    return enqueue_transfer(&enqueue, program,
                            (struct transfer){name, size, offset, ptr, WEFT_ACCESS_WRITE});
}

cl_int clGetDeviceGlobalVariablePointerINTEL(cl_device_id device, cl_program program,
                                             const char *name, size_t *size_ret, void **pointer_ret)
{
    cl_int code = icd_check(device, ICD_DEVICE);
    if (code == CL_SUCCESS)
        code = icd_check(program, ICD_PROGRAM);
    struct variable *variable = code == CL_SUCCESS ? find(program, device, name, &code) : NULL;
    if (!variable)
        return code;
    if (size_ret)
        *size_ret = variable->shown.size;
    if (pointer_ret)
        *pointer_ret = variable->address;
    counted_release(&variable->counted);
    return CL_SUCCESS;
}

// A pointer inside a struct argument is checked, and fails, as an argument of its own would.
#include "tests/api/rig.h"

struct views {
    cl_int shift;
    cl_int *from, *to[2];
};

static const char source[] =
    "struct views { int shift; global int *from, *to[2]; };\n"
    "#define ID get_global_id(0)\n"
    "void move(struct views own) { own.to[1][ID + own.shift] = own.from[ID]; }\n"
    "void move_from(struct views *own) { own->to[1][ID + own->shift] = own->from[ID]; }\n"
    "void turn(struct views *own) { own->to[0] = own->to[1]; }\n"
    "kernel void direct(struct views v) { v.to[1][ID + v.shift] = v.from[ID]; }\n"
    "kernel void handed_on(struct views v) { move(v); }\n"
    "kernel void copied(struct views v) { struct views w = v; move_from(&w); }\n"
    "kernel void indexed(struct views v) { v.to[v.from[1]][ID + v.shift] = v.from[ID]; }\n"
    "kernel void replaced(struct views v) { v.to[0] = v.to[1]; v.to[0][ID + v.shift] = v.from[ID]; "
    "}\n"
    "kernel void turned(struct views v) { turn(&v); v.to[0][ID + v.shift] = v.from[ID]; }\n"
    "kernel void beside(struct views v, global int *also) { v.to[1][ID] = *also; }\n"
    "kernel void next(struct views v) { v.to[1][0] = 5; v.to[1][1] = v.from[0]; }\n";

static cl_int launch(struct rig *rig, const char *name, struct views views, size_t items)
{
    cl_kernel original = clCreateKernel(rig->program, name, NULL);
    cl_uint count = 0;
    CHECK_CL(clGetKernelInfo(original, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    CHECK_EQUAL(count, 1);
    SET_ARGUMENT(original, 0, views);
    CHECK_CODE(clSetKernelArgSVMPointer(original, 1, NULL), CL_INVALID_ARG_INDEX);
    cl_kernel kernel = clCloneKernel(original, NULL);
    cl_event event;
    CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
    CHECK_CL(clReleaseKernel(original));
    CHECK_CL(clReleaseKernel(kernel));
    return rig_end(event);
}

static struct views allocate(struct rig *rig)
{
    cl_int *arrays[3];
    for (int i = 0; i < 3; i++) {
        arrays[i] = clSVMAlloc(rig->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
        for (int j = 0; j < ITEMS; j++)
            arrays[i][j] = i ? -1 : j;
    }
    return (struct views){0, arrays[0], {arrays[1], arrays[2]}};
}

static void release(struct rig *rig, struct views views)
{
    clSVMFree(rig->context, views.from);
    clSVMFree(rig->context, views.to[0]);
    clSVMFree(rig->context, views.to[1]);
}

static cl_int read_status(struct rig *rig, const cl_int *array)
{
    cl_int copy[ITEMS];
    return clEnqueueSVMMemcpy(rig->queue, CL_TRUE, copy, array, BYTES, 0, NULL, NULL);
}

TEST(a_stray_write_fails_however_the_pointer_travels)
{
    static const char *const names[] = {"direct",  "handed_on", "copied",
                                        "indexed", "replaced",  "turned"};
    static const char *const options[] = {"-cl-std=CL3.0", "-cl-std=CL3.0 -g"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct rig *rig = rig_open_with(source, options[i]);
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            struct views views = allocate(rig);
            CHECK_EQUAL(launch(rig, names[j], views, ITEMS), CL_COMPLETE);
            CHECK_THAT(views.to[1][77] == 77 && views.to[0][77] == -1, "%s", names[j]);
            views.shift = 1;
            CHECK_THAT(launch(rig, names[j], views, ITEMS) < 0, "%s %s", names[j], options[i]);
            CHECK_CONTAINS(rig->last_report, "outside the pointer at byte 24 of argument 0 (v)");
            CHECK(read_status(rig, views.to[1]) != CL_SUCCESS);
            if (j < 2) // the others may write through any member, for all that Weft knows
                CHECK_CL(read_status(rig, views.from));
            release(rig, views);
        }
        rig_close(rig);
    }
}

TEST(members_may_lead_to_the_same_memory)
{
    struct rig *rig = rig_open_with(source, "-cl-std=CL3.0");
    struct views views = allocate(rig);
    CHECK_EQUAL(launch(rig, "next", views, 1), CL_COMPLETE);
    CHECK_EQUAL(views.to[1][1], 0);
    cl_int plain[2] = {0}, *same[] = {views.to[1], plain};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        same[i][0] = 1;
        CHECK_EQUAL(launch(rig, "next", (struct views){0, same[i], {NULL, same[i]}}, 1),
                    CL_COMPLETE);
        CHECK_EQUAL(same[i][1], 5);
    }
    release(rig, views);
    rig_close(rig);
}

TEST(a_member_may_lead_to_the_end_of_its_allocation)
{
    struct rig *rig = rig_open_with(source, "-cl-std=CL3.0");
    struct views views = allocate(rig), ends = {-ITEMS, views.from, {NULL, views.to[1] + ITEMS}};
    CHECK_EQUAL(launch(rig, "indexed", ends, ITEMS), CL_COMPLETE);
    CHECK_EQUAL(views.to[1][77], 77);
    ends.shift++;
    CHECK(launch(rig, "indexed", ends, ITEMS) < 0);
    release(rig, views);
    rig_close(rig);
}

TEST(a_member_may_lead_into_a_buffer_argument)
{
    struct rig *rig = rig_open_with(source, "-cl-std=CL3.0");
    static _Alignas(128) cl_int memory[2 * ITEMS] = {9};
    cl_mem buffer = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, BYTES, memory, NULL);
    cl_kernel kernel = clCreateKernel(rig->program, "beside", NULL);
    struct views views = {.to = {NULL, memory + 1}};
    SET_ARGUMENT(kernel, 0, views);
    SET_ARGUMENT(kernel, 1, buffer);
    cl_event event;
    CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL,
                                    &event));
    CHECK(rig_end(event) < 0);
    CHECK_EQUAL(memory[ITEMS], 0);
    CHECK_CL(clReleaseKernel(kernel));
    RELEASE(buffer);
    rig_close(rig);
}

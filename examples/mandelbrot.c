// Draws the Mandelbrot set with a kernel, and checks it against the same loop in C.
// Nothing here is particular to Weft: it runs on the first platform that the loader offers.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1536, HEIGHT = 1024, LIMIT = 64, COLUMNS = 72, ROWS = 23 };

static const char *source = "kernel void mandelbrot(global int *steps, int limit)\n"
                            "{\n"
                            "    int column = get_global_id(0), row = get_global_id(1);\n"
                            "    float cx = column / 512.0f - 2.125f, cy = row / 512.0f - 1.0f;\n"
                            "    float x = 0, y = 0;\n"
                            "    int step = 0;\n"
                            "    for (; step < limit && fma(x, x, y * y) < 4; step++) {\n"
                            "        float next = fma(x, x, fma(-y, y, cx));\n"
                            "        y = fma(2 * x, y, cy);\n"
                            "        x = next;\n"
                            "    }\n"
                            "    steps[row * get_global_size(0) + column] = step;\n"
                            "}\n";

static void check(cl_int code, const char *call)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "%s failed with code %d\n", call, code);
    exit(1);
}

static int steps_in_c(int column, int row)
{
    float cx = column / 512.0f - 2.125f, cy = row / 512.0f - 1.0f;
    float x = 0, y = 0;
    int step = 0;
    for (; step < LIMIT && fmaf(x, x, y * y) < 4; step++) {
        float next = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(2 * x, y, cy);
        x = next;
    }
    return step;
}

static cl_device_id first_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    char platform_name[256], device_name[256];
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL),
          "clGetPlatformInfo");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof device_name, device_name, NULL),
          "clGetDeviceInfo");
    printf("%s on %s\n", platform_name, device_name);
    return device;
}

static void compute(cl_device_id device, int *steps)
{
    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check(code, "clCreateCommandQueueWithProperties");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check(code, "clCreateProgramWithSource");
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "mandelbrot", &code);
    check(code, "clCreateKernel");
    size_t size = sizeof(int) * WIDTH * HEIGHT;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, size, NULL, &code);
    check(code, "clCreateBuffer");

    int limit = LIMIT;
    size_t global[] = {WIDTH, HEIGHT};
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
    check(clSetKernelArg(kernel, 1, sizeof limit, &limit), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, steps, 0, NULL, NULL),
          "clEnqueueReadBuffer");

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

static void draw(const int *steps)
{
    for (int row = 0; row < ROWS; row++) {
        const int *line = &steps[(2 * row + 1) * HEIGHT / (2 * ROWS) * WIDTH];
        for (int column = 0; column < COLUMNS; column++) {
            int step = line[column * WIDTH / COLUMNS];
            putchar(step == LIMIT ? '@' : "  .:-=+*"[step < 16 ? step / 2 : 7]);
        }
        putchar('\n');
    }
}

int main(void)
{
    static int steps[WIDTH * HEIGHT];
    compute(first_device(), steps);
    draw(steps);
    int wrong = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        wrong += steps[i] != steps_in_c(i % WIDTH, i / WIDTH);
    printf("%d of %d points agree with plain C\n", WIDTH * HEIGHT - wrong, WIDTH * HEIGHT);
    return wrong != 0;
}

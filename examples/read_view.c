// Keeps a result without copying it, after everything that produced it has been released.
#include "setup.h"

int main(void)
{
    struct setup setup = setup_open();
    size_t size = 1024 * sizeof(int);
    int answer = 42;
    cl_mem buffer = clCreateBuffer(setup.context, 0, size, NULL, NULL);
    clEnqueueFillBuffer(setup.queue, buffer, &answer, sizeof answer, 0, size, 0, NULL, NULL);

    cl_view_weft view =
        EXTENSION(setup, clCreateViewWEFT)(setup.queue, buffer, 0, 0, size, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    setup_close(setup);

    const int *shared = EXTENSION(setup, clGetViewBytesWEFT)(view, NULL);
    int *private = EXTENSION(setup, clGetViewWritableBytesWEFT)(view, NULL);
    EXPECT(shared && private);
    private[0]++;
    printf("The buffer held %d, and the private copy has %d.\n", shared[0], private[0]);
    EXPECT(shared[0] == 42 && private[0] == 43);
    EXTENSION(setup, clReleaseViewWEFT)(view);
    return 0;
}

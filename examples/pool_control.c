// Puts long-lived data in the persistent pool, watches the figures, and gives the memory back.
#include "setup.h"

static cl_ulong show(struct setup setup, const char *moment)
{
    clGetPoolInfoWEFT_fn get = EXTENSION(setup, clGetPoolInfoWEFT);
    cl_ulong used, mapped;
    EXPECT(get(setup.context, CL_POOL_USED_BYTES_WEFT, sizeof used, &used, NULL) == CL_SUCCESS);
    EXPECT(get(setup.context, CL_POOL_MAPPED_BYTES_WEFT, sizeof mapped, &mapped, NULL) ==
           CL_SUCCESS);
    printf("%-10s %9lu bytes used, %9lu mapped\n", moment, used, mapped);
    return mapped;
}

int main(void)
{
    struct setup setup = setup_open();
    size_t size = 70 * 1000 * 1000;
    EXTENSION(setup, clSetPoolModeWEFT)(setup.context, CL_POOL_MODE_PERSISTENT_WEFT);
    cl_mem weights = clCreateBuffer(setup.context, CL_MEM_READ_ONLY, size, NULL, NULL);
    EXTENSION(setup, clSetPoolModeWEFT)(setup.context, CL_POOL_MODE_DEFAULT_WEFT);
    EXPECT(show(setup, "loaded:") < size + size / 100);

    clReleaseMemObject(weights);
    EXPECT(show(setup, "released:") >= size);

    EXTENSION(setup, clTrimPoolWEFT)(setup.context, 0);
    EXPECT(show(setup, "trimmed:") == 0);
    setup_close(setup);
    return 0;
}

// libweft-khronos.so: the driver as `weft run` names it to Khronos's loader.
//
// That loader takes a library's path from OCL_ICD_FILENAMES alone. ocl-icd takes one from
// OCL_ICD_VENDORS, but since 2.3.5 from both, and would then list Weft twice. It passes over a
// library that has no clGetPlatformInfo, which Khronos's never asks for. So this one has none.
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static void *open_driver(void)
{
    Dl_info self;
    const char *slash = dladdr((void *)open_driver, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (!slash)
        return NULL;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libweft.so", (int)(slash - self.dli_fname), self.dli_fname);
    return dlopen(path, RTLD_NOW);
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    void *driver = strcmp(name, "clGetPlatformInfo") != 0 ? open_driver() : NULL;
    void *(*find)(const char *) = driver ? dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    return find ? find(name) : NULL;
}

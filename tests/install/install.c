// Installs this build into scratch folders, and runs a kernel from them.
#include "tests/harness/harness.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define COMMAND(...) ((const char *[]){__VA_ARGS__, NULL})

static void check_output(const char *const *command, const char *const *parts)
{
    struct harness_outcome outcome = harness_command(command, NULL);
    CHECK_THAT(outcome.status == 0, "%s failed:\n%s", command[0], outcome.output);
    for (; *parts; parts++)
        CHECK_CONTAINS(outcome.output, *parts);
    free(outcome.output);
}

CHILD_TEST(runs_from_the_expected_folder)
{
    cl_kernel kernel = harness_kernel("kernel void f(global int *out) { *out = 42; }", "f", NULL);
    cl_mem buffer = harness_buffer(sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 0);
    int found;
    harness_read(buffer, sizeof found, &found);
    CHECK_EQUAL(found, 42);
    char *mappings = harness_read_file("/proc/self/maps");
    CHECK_CONTAINS(mappings, getenv("EXPECTED_DRIVER"));
    free(mappings);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

TEST(an_installed_tree_runs_and_can_be_moved)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    check_output(COMMAND(CMAKE_COMMAND, "--install", WEFT_BUILD_DIR, "--prefix", "a prefix"),
                 COMMAND("include/CL/cl_weft.h"));
    harness_check_child("runs_from_the_expected_folder",
                        COMMAND("OCL_ICD_VENDORS=a prefix/etc/OpenCL/vendors",
                                "EXPECTED_DRIVER=/a prefix/lib/weft/libweft.so",
                                "WEFT_CACHE_SIZE=0"));

    CHECK_EQUAL(rename("a prefix", "moved"), 0);
    harness_write_file("moved/etc/OpenCL/vendors/weft.icd", "moved/lib/weft/libweft.so\n");
    harness_check_child("runs_from_the_expected_folder",
                        COMMAND("OCL_ICD_VENDORS=moved/etc/OpenCL/vendors",
                                "EXPECTED_DRIVER=/moved/lib/weft/libweft.so", "WEFT_CACHE_SIZE=0"));
    check_output(COMMAND("moved/bin/weftc", "--help"), COMMAND("usage: weftc"));
    check_output(COMMAND("moved/bin/weft", "run", "printenv", "OCL_ICD_VENDORS"),
                 COMMAND("/moved/lib/weft/libweft.so\n"));
    check_output(COMMAND("cat", "moved/share/man/man1/weft.1"),
                 COMMAND(".TP\n\\fB\\&unregister [FOLDER]"));
    check_output(COMMAND("cat", "moved/share/man/man7/weft.7"),
                 COMMAND("WEFT_CACHE_DIR", "\\-weft\\-bounds"));
    check_output(COMMAND("cat", "moved/share/man/man1/weftc.1"), COMMAND("\\-\\-report"));
}

TEST(the_package_registers_the_driver_and_names_what_it_needs)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    check_output(COMMAND(CPACK_COMMAND, "--config", (WEFT_BUILD_DIR "/CPackConfig.cmake")),
                 COMMAND("generated"));
    glob_t packages;
    if (glob("weft_*.deb", 0, NULL, &packages))
        harness_abandon("cpack made no package");
    check_output(COMMAND("dpkg-deb", "--field", packages.gl_pathv[0], "Depends", "Provides"),
                 COMMAND("libhwloc", "libzstd", "libopencl1", "Provides: opencl-icd"));
    check_output(COMMAND("dpkg-deb", "--vextract", packages.gl_pathv[0], "root"),
                 COMMAND("./usr/lib/weft/weftc", "./usr/bin/weftc", "./usr/bin/weft\n",
                         "./usr/share/man/man7/weft.7"));
    check_output(COMMAND("cat", "root/usr/share/doc/weft/licences/llvm",
                         "root/usr/share/doc/weft/licences/common-licenses/Apache-2.0"),
                 COMMAND("LLVM Exceptions", "TERMS AND CONDITIONS"));
    check_output(COMMAND("cat", "root/etc/OpenCL/vendors/weft.icd"),
                 COMMAND("/usr/lib/weft/libweft.so\n"));
    globfree(&packages);
}

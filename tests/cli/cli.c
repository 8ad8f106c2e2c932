// The weft command. Nothing here touches the system's own folder of drivers.
#include "tests/harness/harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})
#define WEFT(...) LIST((WEFT_BUILD_DIR "/weft"), __VA_ARGS__)

static void check_command(const char *const *command, const char *const *settings, int status,
                          const char *part)
{
    struct harness_outcome outcome = harness_command(command, settings);
    CHECK_THAT(outcome.status == status, "status %d: %s", outcome.status, outcome.output);
    CHECK_CONTAINS(outcome.output, part);
    free(outcome.output);
}

static void copy_build_to(const char *folder)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    CHECK_EQUAL(mkdir(folder, 0700), 0);
    check_command(LIST("cp", (WEFT_BUILD_DIR "/weft"), (WEFT_BUILD_DIR "/libweft.so"),
                       (WEFT_BUILD_DIR "/libweft-khronos.so"), folder),
                  NULL, 0, "");
}

TEST(it_describes_itself)
{
    check_command(WEFT("--version"), NULL, 0, "weft " WEFT_VERSION "\n");
    check_command(WEFT("--help"), NULL, 0, "  unregister [FOLDER]  ");
    check_command(WEFT("register", "-h"), NULL, 0, "usage: weft");
}

TEST(wrong_usage_is_explained)
{
    check_command(LIST(WEFT_BUILD_DIR "/weft"), NULL, 2, "usage: weft SUBCOMMAND");
    check_command(WEFT("%s%n"), NULL, 2, "%s%n is not a subcommand");
    check_command(WEFT("run"), NULL, 2, "usage: weft run COMMAND");
    check_command(WEFT("run", "--"), NULL, 2, "usage: weft run COMMAND");
    check_command(WEFT("run", "-x", "true"), NULL, 2, "run has no flag -x");
    check_command(WEFT("unregister", "a", "b"), NULL, 2, "usage: weft unregister [FOLDER]");
    check_command(WEFT("unregister", ""), NULL, 2, "usage: weft unregister [FOLDER]");
}

TEST(run_hands_over_the_words_and_returns_the_status)
{
    check_command(WEFT("run", "printf", "<%s>", "a b", "", "$HOME;", "--help"), NULL, 0,
                  "<a b><><$HOME;><--help>");
    check_command(WEFT("run", "--", "sh", "-c", "exit 7"), NULL, 7, "");
    check_command(WEFT("run", "./no such %s"), NULL, 127, "cannot run ./no such %s: No such file");
    check_command(WEFT("run", "/dev/null"), NULL, 126, "cannot run /dev/null");
}

CHILD_TEST(the_systems_loader_finds_one_driver)
{
    cl_uint count = 0;
    CHECK_CL(clGetPlatformIDs(0, NULL, &count));
    CHECK_EQUAL(count, 1);
    char *mappings = harness_read_file("/proc/self/maps");
    CHECK_CONTAINS(mappings, getenv("EXPECTED_DRIVER"));
    free(mappings);
}

// Debian does not have that loader, so this takes its steps.
CHILD_TEST(khronoss_loader_finds_weft)
{
    void *library = dlopen(getenv("OCL_ICD_FILENAMES"), RTLD_NOW);
    if (!library)
        harness_abandon("%s", dlerror());
    void *(*find)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    CHECK_CL(list(1, &platform, NULL));
    CHECK(platform == harness_platform());
    // ocl-icd reads the variable too, and passes over the library for this reason.
    CHECK(!dlsym(library, "clGetPlatformInfo") && !find("clGetPlatformInfo"));
}

TEST(run_offers_only_the_driver_beside_the_command)
{
    copy_build_to("a copy");
    CHECK_EQUAL(symlink("a copy/weft", "link"), 0);
    char *self = realpath("/proc/self/exe", NULL);
    const char *const *settings = LIST(("OCL_ICD_FILENAMES=" WEFT_BUILD_DIR "/libweft.so"),
                                       "EXPECTED_DRIVER=/a copy/libweft.so");
    check_command(LIST("./link", "run", self, "the_systems_loader_finds_one_driver",
                       "khronoss_loader_finds_weft"),
                  settings, 0, "");
    free(self);
}

TEST(run_lifts_the_allow_list_of_sycl)
{
    check_command(WEFT("run", "printenv", "SYCL_DEVICE_ALLOWLIST"),
                  LIST("SYCL_DEVICE_ALLOWLIST=DeviceVendorId:0x8086"), 0, "BackendName:opencl\n");
}

TEST(a_driver_that_cannot_be_offered_is_named)
{
    copy_build_to("a:b");
    check_command(LIST("a:b/weft", "run", "true"), NULL, 1, "a path with a colon");
    CHECK_EQUAL(unlink("a:b/libweft.so"), 0);
    check_command(LIST("a:b/weft", "run", "true"), NULL, 1, "a:b/libweft.so: No such file");
    check_command(LIST("a:b/weft", "register", "a:b"), NULL, 1, "a:b/libweft.so: No such file");
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) ? 0 : status.st_mode & 0777;
}

TEST(register_replaces_an_earlier_copy_and_unregister_leaves_other_drivers)
{
    copy_build_to("later");
    mode_t mask = umask(077);
    check_command(WEFT("register", "new folder/vendors"), NULL, 0, "/libweft.so\n");
    check_command(LIST("later/weft", "register", "new folder/vendors/"), NULL, 0, "now names /");
    umask(mask);
    CHECK_EQUAL(mode_of("new folder/vendors"), 0755);
    CHECK_EQUAL(mode_of("new folder/vendors/weft.icd"), 0644);
    harness_check_child("the_systems_loader_finds_one_driver",
                        LIST("OCL_ICD_VENDORS=new folder/vendors", "EXPECTED_DRIVER=/later/lib"));

    harness_write_file("new folder/vendors/other.icd", "libother.so\n");
    check_command(WEFT("unregister", "new folder/vendors"), NULL, 0, "removed");
    check_command(WEFT("unregister", "new folder/vendors"), NULL, 0, "there is no");
    CHECK_EQUAL(unlink("new folder/vendors/other.icd"), 0);
    CHECK_EQUAL(rmdir("new folder/vendors"), 0);
}

TEST(a_registration_that_fails_says_why_and_leaves_nothing)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    harness_write_file("file", "");
    check_command(WEFT("register", "file/vendors"), NULL, 1, "file/vendors: Not a directory");
    CHECK(!mkdir("taken", 0700) && !mkdir("taken/weft.icd", 0700));
    check_command(WEFT("register", "taken"), NULL, 1, "cannot write taken/weft.icd");
    check_command(WEFT("unregister", "taken"), NULL, 1, "cannot remove taken/weft.icd");
    CHECK(!rmdir("taken/weft.icd") && !rmdir("taken"));
}

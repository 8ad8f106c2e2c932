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

// ---- Checks and profiles

CHILD_TEST(runs_a_kernel_that_strays_and_one_that_does_not)
{
    static const char source[] = "kernel void copy(global int *a) { a[get_global_id(0)] = 1; }\n"
                                 "kernel void stray(global int *a) { a[0] = a[64]; }";
    cl_mem buffer = harness_buffer(64 * sizeof(cl_int), NULL);
    for (int i = 0; i < 4; i++) {
        cl_kernel kernel = harness_kernel(source, i ? "copy" : "stray", NULL);
        SET_ARGUMENT(kernel, 0, buffer);
        harness_run(kernel, i ? 64 : 1, 0);
        clReleaseKernel(kernel);
    }
    CHECK_CL(clEnqueueCopyBuffer(harness_queue(), buffer, buffer, 0, 4, 4, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    clReleaseMemObject(buffer);
}

// Two processes at once, in another folder, and then a status of 3.
#define TWO_PROCESSES(self)                                                                        \
    "sh", "-c", "cd /; \"$0\" $1 & \"$0\" $1; wait; exit 3", self,                                 \
        "runs_a_kernel_that_strays_and_one_that_does_not"

static void check_file(const char *path, const char *part, int count)
{
    char *text = harness_read_file(path);
    for (const char *at = text; (at = strstr(at, part)); at++)
        count--;
    CHECK_THAT(!count, "%s in %s", part, text);
    free(text);
    check_command(LIST("python3", "-m", "json.tool", path), NULL, 0, "");
}

TEST(check_sums_up_the_findings_of_all_processes)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    char *self = realpath("/proc/self/exe", NULL);
    check_command(WEFT("check", "--json", "%s $x.json", TWO_PROCESSES(self)), NULL, 66,
                  "zeros\nweft: checked 2 kernels and found 1 stray access\n");
    check_file("%s $x.json", "\"kind\": \"stray-access\"", 1);
    harness_write_file("rules", "stray\n");
    check_command(
        WEFT("check", "--suppressions=rules", "--json=%s $x.json", "--", TWO_PROCESSES(self)), NULL,
        3, "weft: checked 2 kernels and found nothing; 1 suppressed\n");
    check_file("%s $x.json", "\"kind\"", 0);
    free(self);
}

TEST(check_and_profile_pass_on_the_words_and_the_status_and_leave_nothing)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    CHECK_EQUAL(mkdir("temporary", 0700), 0);
    const char *const *settings = LIST("TMPDIR=temporary");
    check_command(WEFT("check", "printf", "<%s>", "$HOME;", "--json"), settings, 0,
                  "<$HOME;><--json>weft: checked 0 kernels and found nothing");
    check_command(WEFT("check", "sh", "-c", "kill -SEGV $$"), settings, 139, "checked 0 kernels");
    check_command(WEFT("check", "sh", "-c", "kill $PPID; exec sleep 60"), settings, 143, "checked");
    check_command(WEFT("profile", "./no such %s"), settings, 127, "cannot run ./no such %s");
    check_file("weft-trace.json", "{", 0);
    CHECK_EQUAL(rmdir("temporary"), 0);
}

TEST(bad_files_are_refused_before_the_program_runs)
{
    check_command(WEFT("check", "--json"), NULL, 2, "--json needs a file");
    check_command(WEFT("check", "--json", "file"), NULL, 2, "usage: weft check COMMAND");
    check_command(WEFT("profile", "--json=a", "true"), NULL, 2, "profile has no flag --json");
    check_command(WEFT("check", "--json=/dev/null/a", "true"), NULL, 1, "cannot write /dev/null/a");
    check_command(WEFT("check", "--suppressions=/", "true"), NULL, 1, "cannot read /");
}

TEST(profile_lists_the_kernels_of_all_processes_and_joins_their_traces)
{
    CHECK_EQUAL(chdir(harness_scratch()), 0);
    char *self = realpath("/proc/self/exe", NULL);
    struct harness_outcome outcome =
        harness_command(WEFT("profile", "--trace", "%p.json", TWO_PROCESSES(self)), NULL);
    CHECK_EQUAL(outcome.status, 3);
    CHECK_CONTAINS(outcome.output, "weft: 2 kernels ran");
    CHECK_CONTAINS(outcome.output, "%         6 "); // the copy command is not among them
    CHECK_CONTAINS(outcome.output, "kernel copy:\n  region 0: width ");
    CHECK_CONTAINS(outcome.output, "no lanes: ");
    CHECK(!strstr(outcome.output, " 0.0  copy"));
    check_file("%p.json", "\"ph\":\"e\",\"cat\":\"command\",\"name\":\"stray\"", 2);
    free(outcome.output);
    free(self);
}

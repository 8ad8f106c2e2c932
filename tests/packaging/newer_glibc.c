// The portable weftc's stand-ins, which take the place of glibc's functions in this program too.
#include "tests/harness/harness.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unwind.h>

TEST(unwind_tables_are_those_that_glibc_finds)
{
    __typeof__(_dl_find_object) *glibcs = dlsym(RTLD_NEXT, "_dl_find_object");
    CHECK(glibcs != _dl_find_object);
    void *addresses[] = {(void *)harness_scratch, (void *)glibcs, (void *)clFinish, NULL, &glibcs};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        struct dl_find_object found = {0}, expected = {0};
        CHECK_EQUAL(_dl_find_object(addresses[i], &found), glibcs(addresses[i], &expected));
        CHECK(found.dlfo_eh_frame == expected.dlfo_eh_frame);
    }
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *frame, void *count)
{
    (void)frame;
    ++*(int *)count;
    return _URC_NO_REASON;
}

TEST(the_stack_unwinds_through_cunit_to_main)
{
    int count = 0;
    CHECK_EQUAL(_Unwind_Backtrace(count_frame, &count), _URC_END_OF_STACK);
    CHECK(count >= 5);
}

TEST(random_numbers_use_every_bit)
{
    uint32_t ones = 0, zeros = 0;
    for (int i = 0; i < 64; i++) {
        uint32_t number = arc4random();
        ones |= number;
        zeros |= ~number;
    }
    CHECK(ones == UINT32_MAX && zeros == UINT32_MAX);
}

weft_test(packaging_newer_glibc newer_glibc.c "${PROJECT_SOURCE_DIR}/packaging/portable/newer_glibc.c")
# The unwinder is then linked in, and uses the stand-in, as it does in the portable weftc.
target_link_options(test_packaging_newer_glibc PRIVATE -static-libgcc)

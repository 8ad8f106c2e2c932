# A weftc that runs on this machine and makes code for AArch64, since LLVM is too slow under qemu.
# tools/test-on builds it, and nothing installs it.
add_executable(weftc_for_aarch64 EXCLUDE_FROM_ALL cross_compiler.c)
weft_make_weftc(weftc_for_aarch64 AArch64 aarch64-linux-gnu-gcc z zstd)
target_link_options(weftc_for_aarch64 PRIVATE "LINKER:--wrap=cpu_get,--wrap=lld_link")

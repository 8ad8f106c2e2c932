// Writes one word in each 4 KiB page.
kernel void touch(global int *pages)
{
    pages[get_global_id(0) * 1024] = get_global_id(0) + 1;
}

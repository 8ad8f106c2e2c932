//! weftc --kernel=chunk --local-size=1 --report
//! has no lanes: lanes would be slower
//! weftc --kernel=chunk --local-size=1 --global-size=128 --report
//! has no lanes: lanes would be slower
//! weftc --kernel=few --local-size=1 --global-size=128 --report
//! has lanes along dimension 0

// Lanes suit the first loop, and lose in the second.
void count(global const int *sizes, global const int *keys, global int *places, int total)
{
    int id = get_global_id(0), items = get_global_size(0), sum = 0;
    for (int i = 0; i < 4096; i++)
        sum = sum * 3 + (sizes[i] ^ id);
    int share = (total + items - 1) / items;
    for (int i = share * id; i < min(share * id + share, total); i++)
        places[id * 512 + (keys[i] & 511)] += sum;
}

kernel void chunk(global const int *sizes, global const int *keys, global int *places)
{
    count(sizes, keys, places, 1 << 24);
}

kernel void few(global const int *sizes, global const int *keys, global int *places)
{
    count(sizes, keys, places, 1024);
}

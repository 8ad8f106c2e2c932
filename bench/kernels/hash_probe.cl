ulong scramble(ulong key)
{
    key = (key ^ (key >> 31)) * 0x9e3779b97f4a7c15UL;
    return key ^ (key >> 29);
}

// Looks keys up in a table with linear probing, where zero marks an empty slot.
kernel void hash_probe(global const ulong *table, uint mask, global const ulong *keys,
                       global int *slots)
{
    size_t id = get_global_id(0);
    ulong key = keys[id];
    uint slot = scramble(key) & mask;
    while (true) {
        ulong stored = table[slot];
        if (stored == key) {
            slots[id] = slot;
            return;
        }
        if (stored == 0) {
            slots[id] = -1;
            return;
        }
        slot = (slot + 1) & mask;
    }
}

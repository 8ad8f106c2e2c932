// Hashes and strings.
#include "bench/measure/job.h"

// The first 32 bits of the fractions of the square or cube roots of the first primes.
static uint32_t *root_fractions(struct job *job, int count, double (*root)(double))
{
    uint32_t *fractions = job_zeros(job, count * sizeof *fractions);
    for (int number = 2, found = 0; found < count; number++) {
        int divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor == number)
            fractions[found++] = fmod(root(number), 1) * 0x1p32;
    }
    return fractions;
}

static uint32_t rotated(uint32_t value, int bits)
{
    return value >> bits | value << (32 - bits);
}

static void compress(const uint32_t *block, const uint32_t *initial, const uint32_t *rounds,
                     uint32_t *digest)
{
    uint32_t words[64], state[8];
    memcpy(words, block, sizeof(uint32_t[16]));
    memcpy(state, initial, sizeof state);
    for (int i = 16; i < 64; i++) {
        uint32_t far = words[i - 15], near = words[i - 2];
        words[i] = words[i - 16] + words[i - 7] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) +
                   (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
    }
    for (int i = 0; i < 64; i++) {
        uint32_t head = state[0], middle = state[4];
        uint32_t mixed = state[7] +
                         (rotated(middle, 6) ^ rotated(middle, 11) ^ rotated(middle, 25)) +
                         ((middle & state[5]) | (~middle & state[6])) + rounds[i] + words[i];
        uint32_t majority = (head & state[1]) | (state[2] & (head | state[1]));
        for (int j = 7; j > 0; j--)
            state[j] = state[j - 1];
        state[4] += mixed;
        state[0] = mixed + (rotated(head, 2) ^ rotated(head, 13) ^ rotated(head, 22)) + majority;
    }
    for (int i = 0; i < 8; i++)
        digest[i] = initial[i] + state[i];
}

CASE(sha256)
{
    enum { N = 1 << 15 };
    uint32_t *blocks = job_random_bytes(job, N * 64), *digests = job_zeros(job, N * 32);
    uint32_t *initial = root_fractions(job, 8, sqrt), *rounds = root_fractions(job, 64, cbrt);
    LAUNCH(RANGE(N), RANGE(128), ARRAY(blocks), ARRAY(initial), ARRAY(rounds), ARRAY(digests));
    uint32_t *expected = job_expect_exactly(job, digests);
    for (int i = 0; i < N; i++)
        compress(&blocks[i * 16], initial, rounds, &expected[i * 8]);
}

CASE(crc32)
{
    enum { PACKETS = 1 << 14, LENGTH = 200 };
    uint8_t *packets = job_random_bytes(job, PACKETS * LENGTH);
    uint32_t *table = job_zeros(job, sizeof(uint32_t[256])),
             *sums = job_zeros(job, sizeof(uint32_t[PACKETS]));
    for (int i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    LAUNCH(RANGE(PACKETS), RANGE(64), ARRAY(packets), ARRAY(table), ARRAY(sums), INT(LENGTH));
    uint32_t *expected = job_expect_exactly(job, sums);
    for (int i = 0; i < PACKETS * LENGTH; i++) {
        uint32_t sum = ~expected[i / LENGTH];
        expected[i / LENGTH] = ~(table[(sum ^ packets[i]) & 0xff] ^ sum >> 8);
    }
}

static uint32_t find_slot(const uint64_t *table, uint32_t mask, uint64_t key)
{
    uint64_t hash = (key ^ key >> 31) * 0x9e3779b97f4a7c15;
    uint32_t slot = (hash ^ hash >> 29) & mask;
    while (table[slot] && table[slot] != key)
        slot = (slot + 1) & mask;
    return slot;
}

// The table is half full, and holds every fourth key.
CASE(hash_probe)
{
    enum { SLOTS = 1 << 18, KEYS = 2 * SLOTS };
    uint64_t *table = job_zeros(job, sizeof(uint64_t[SLOTS])),
             *keys = job_random_bytes(job, sizeof(uint64_t[KEYS]));
    int *slots = job_zeros(job, sizeof(int[KEYS]));
    for (int i = 0; i < KEYS; i += 4)
        table[find_slot(table, SLOTS - 1, keys[i])] = keys[i];
    LAUNCH(RANGE(KEYS), RANGE(256), ARRAY(table), INT(SLOTS - 1), ARRAY(keys), ARRAY(slots));
    int *expected = job_expect_exactly(job, slots);
    for (int i = 0; i < KEYS; i++) {
        int slot = find_slot(table, SLOTS - 1, keys[i]);
        expected[i] = table[slot] ? slot : -1;
    }
}

enum { WORD_LENGTH = 24 };

static int edits_between(const char *word, const char *query)
{
    int edits[WORD_LENGTH + 1][WORD_LENGTH + 1], length = strnlen(word, WORD_LENGTH);
    for (int i = 0; i <= WORD_LENGTH; i++)
        edits[i][0] = edits[0][i] = i;
    for (int i = 0; i < length; i++) {
        for (int j = 0; j < WORD_LENGTH; j++) {
            int replaced = edits[i][j] + (word[i] != query[j]);
            int shifted =
                1 + (edits[i][j + 1] < edits[i + 1][j] ? edits[i][j + 1] : edits[i + 1][j]);
            edits[i + 1][j + 1] = replaced < shifted ? replaced : shifted;
        }
    }
    return edits[length][WORD_LENGTH];
}

CASE(edit_distance)
{
    enum { WORDS = 1 << 14 };
    char *words = job_zeros(job, WORDS * WORD_LENGTH), *query = job_zeros(job, WORD_LENGTH);
    int *distances = job_zeros(job, sizeof(int[WORDS]));
    for (int i = 0; i < WORD_LENGTH; i++)
        query[i] = "ACGT"[job_random(job, 4)];
    LAUNCH(RANGE(WORDS), RANGE(64), ARRAY(words), ARRAY(query), ARRAY(distances));
    int *expected = job_expect_exactly(job, distances);
    for (int i = 0; i < WORDS; i++) {
        char *word = &words[i * WORD_LENGTH];
        for (int j = WORD_LENGTH - 1 - job_random(job, 10); j >= 0; j--)
            word[j] = "ACGT"[job_random(job, 4)];
        expected[i] = edits_between(word, query);
    }
}

// Loops that load what the iteration before them stored, and some that only seem to.
//! arguments: ints(4000, -9, 9) ints(4000, -9, 9) ints(4000, -9, 9) zeros(100) int(40)
//! launch: global(100) local(20)
//! launch: global(64) local(64)
#define EACH_STEP(j) for (int j = 1; j < length; j++)

kernel void test(global int *rows, global int *columns, global const int *in, global int *out, int n)
{
    int i = get_global_id(0), length = n - (i % 7 == 3 ? i % 41 : 0), own[40];
    global int *row = rows + i * n;
    global const int *terms = in + i * n;
    for (int j = 0; j < n; j++)
        own[j] = terms[j] + j;

    EACH_STEP(j)
        row[j] = row[j - 1] / 2 + terms[j];
    for (int j = length - 2; j >= 0; j--)
        row[j] -= row[j + 1] / 3;
    EACH_STEP(j)
        columns[j * 100 + i] += columns[(j - 1) * 100 + i] / 2;
    EACH_STEP(j) {
        own[j] = min(own[j], own[j - 1] + 1);
        if (own[j] == -7)
            break;
    }
    EACH_STEP(j) {
        own[j] = terms[j];
        row[j] += own[j - 1];
    }

    // The store is not always made, is not the last, is narrower, or is two steps behind.
    EACH_STEP(j) {
        int before = own[j - 1];
        if (terms[j] > before)
            own[j] = before + 5;
    }
    EACH_STEP(j) {
        row[j] = row[j - 1] / 2 + 3;
        row[j - (terms[j] & 1)] ^= 6;
    }
    EACH_STEP(j)
        *(char *)&own[j] = (char)(own[j - 1] + 1);
    for (int j = 2; j < length; j++)
        row[j] += row[j - 2] / 2;

    unsigned sum = 0;
    for (int j = 0; j < n; j++)
        sum = sum * 3 + own[j];
    out[i] = sum;
}

//! arguments: zeros(80) ints(80, 1, 60)
//! launch: global(80) local(80)
void push(private int **top, int value)
{
    *(*top)++ = value;
}

kernel void test(global uint *out, global const int *in)
{
    int stack[16];
    private int *top = stack;
    uint mix = 0;
    push(&top, in[get_global_id(0)]);
    while (top != stack) {
        int node = *--top;
        mix = mix * 7 + node + (top - stack);
        if (node > 3) {
            push(&top, node / 2);
            push(&top, node / 3);
        }
    }
    out[get_global_id(0)] = mix;
}

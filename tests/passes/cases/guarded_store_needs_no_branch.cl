// As scalar code, a search through a graph does not branch on what it finds.
//! weftc --width=1 --ir
//! has !unpredictable
kernel void test(global const int2 *nodes, global const int *edges, global const int *depth,
                 global char *next)
{
    int v = get_global_id(0);
    for (int e = nodes[v].x; edges[e] >= 0; e++)
        if (depth[edges[e]] < 0)
            next[edges[e]] = 1;
}

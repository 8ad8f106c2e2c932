typedef struct {
    int first;
    int count;
} Node;

__kernel void bfs_level(__global const Node *nodes, __global const int *edges,
                        __global const int *depth, __global char *next, int level, int n)
{
    int v = get_global_id(0);
    if (v < n && depth[v] == level) {
        for (int e = nodes[v].first; e < nodes[v].first + nodes[v].count; e++) {
            int w = edges[e];
            if (depth[w] < 0)
                next[w] = 1;
        }
    }
}

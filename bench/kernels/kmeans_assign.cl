__kernel void kmeans_assign(__global const float *features, __global const float *centres,
                            __global int *membership, int points, int clusters, int dimensions)
{
    unsigned int point = get_global_id(0);
    if (point < points) {
        float nearest = FLT_MAX;
        int index = 0;
        for (int c = 0; c < clusters; c++) {
            float distance2 = 0;
            for (int d = 0; d < dimensions; d++) {
                float gap = features[d * points + point] - centres[c * dimensions + d];
                distance2 += gap * gap;
            }
            if (distance2 < nearest) {
                nearest = distance2;
                index = c;
            }
        }
        membership[point] = index;
    }
}

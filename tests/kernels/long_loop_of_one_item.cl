//! arguments: zeros(400) floats(400, -2, 2) int(77)
//! launch: global(2) local(1)
// The sums must be added in the order of the source, with the skipped terms left out.
struct body {
    float x, y, force;
};

kernel void test(global float *out, global const float *in, int count)
{
    __local struct body bodies[80];
    int own = get_group_id(0);
    for (int i = 0; i < count; i++) {
        bodies[i].x = in[i + own];
        bodies[i].y = in[i + 100];
        bodies[i].force = 0;
    }
    for (int i = 0; i < 20; i++) {
        float pull = -0.0f, energy = 1000, x = in[200 + i], y = in[300 + i];
        for (int j = 0; j < count; j++) {
            float dx = bodies[j].x - x, dy = bodies[j].y - y;
            float square = dx * dx + dy * dy;
            if (square < 0.1f * i) {
                float near = 1 / (square + 0.01f), far = 1 / (square + 3);
                float size = ((near * 0.3f + 0.7f) * near + 0.2f) * near + 0.9f;
                size *= (((far * 0.1f - 0.6f) * far + 0.5f) * far - 0.4f) * far + 0.8f;
                size -= (((square * 0.2f - 0.1f) * square + 0.7f) * square - 0.3f) * square;
                size /= (((dy * 0.2f - 0.1f) * dy + 0.7f) * dy - 0.3f) * dy + 9;
                dx *= size;
                pull -= dx;
                energy += size;
                bodies[j].force += size * dy;
            }
        }
        out[200 * own + i] = pull;
        out[200 * own + i + 20] = energy;
    }
    for (int i = 0; i < count; i++)
        out[200 * own + i + 40] = bodies[i].force;
}

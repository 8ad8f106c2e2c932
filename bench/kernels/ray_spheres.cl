typedef struct {
    float3 origin, direction;
} Ray;

typedef struct {
    float x, y, z, radius, shade, mirror;
} Sphere;

float3 centre_of(__constant Sphere *sphere)
{
    return (float3)(sphere->x, sphere->y, sphere->z);
}

bool nearest_hit(__constant Sphere *spheres, int count, const Ray *ray, float *t, int *hit)
{
    *t = INFINITY;
    for (int i = 0; i < count; i++) {
        float3 to_centre = centre_of(&spheres[i]) - ray->origin;
        float along = dot(to_centre, ray->direction);
        float gap = along * along - dot(to_centre, to_centre) + spheres[i].radius * spheres[i].radius;
        if (gap < 0.0f)
            continue;
        float root = along - sqrt(gap);
        if (root > 0.01f && root < *t) {
            *t = root;
            *hit = i;
        }
    }
    return *t < INFINITY;
}

__kernel void ray_spheres(__constant Sphere *spheres, int count, __global float *image, int side)
{
    int pixel = get_global_id(0);
    Ray ray;
    ray.origin = (float3)(0.0f);
    ray.direction = normalize((float3)((float)(pixel % side) / side - 0.5f,
                                       (float)(pixel / side) / side - 0.5f, 1.0f));
    float light = 0.0f, carried = 1.0f;
    for (int bounce = 0; bounce < 3; bounce++) {
        float t;
        int hit;
        if (!nearest_hit(spheres, count, &ray, &t, &hit)) {
            light += carried * (0.5f + 0.5f * ray.direction.y);
            break;
        }
        ray.origin += t * ray.direction;
        float3 normal = normalize(ray.origin - centre_of(&spheres[hit]));
        light += carried * spheres[hit].shade * fmax(normal.y, 0.0f);
        carried *= spheres[hit].mirror;
        ray.direction -= 2.0f * dot(ray.direction, normal) * normal;
    }
    image[pixel] = light;
}

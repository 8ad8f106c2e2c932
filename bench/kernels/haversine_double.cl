#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void haversine_double(global const double2 *places, global double *distances, double latitude,
                             double longitude, long n)
{
    long i = get_global_id(0);
    if (i >= n)
        return;
    double2 place = places[i];
    double h = pow(sin((place.x - latitude) / 2), 2.0) +
               cos(latitude) * cos(place.x) * pow(sin((place.y - longitude) / 2), 2.0);
    distances[i] = 2 * 6371.0 * atan2(sqrt(h), sqrt(1 - h));
}

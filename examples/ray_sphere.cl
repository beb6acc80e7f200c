// Does each ray from the origin hit its sphere? The sign of a discriminant decides.
kernel void ray_sphere(global const float3 *ray, global const float3 *centre, float radius, global int *hit)
{
    size_t i = get_global_id(0);
    float3 d = ray[i], s = centre[i];
    float a = d.x * d.x + d.y * d.y + d.z * d.z;
    float b = -2.0f * (s.x * d.x + s.y * d.y + s.z * d.z);
    float c = s.x * s.x + s.y * s.y + s.z * s.z - radius * radius;
    hit[i] = 0;
    if (b * b - 4.0f * a * c >= 0.0f)
        hit[i] = 1;
}

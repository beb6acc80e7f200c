// The two densities could be equal, but a host does not fit them as it fits the pieces of a curve.
kernel void mass_of(global const float4 *p, global float *mass, float radius, float inside, float outside)
{
    size_t i = get_global_id(0);
    float4 q = p[i];
    float square = q.x * q.x + q.y * q.y + q.z * q.z;
    mass[i] = square <= radius * radius ? inside * q.w : outside * q.w; // expect: branch-flip medium
}

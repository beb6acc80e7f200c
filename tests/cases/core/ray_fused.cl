// Ray against sphere: 0.125 as written, down to -0.125 when fused. The input is from Yijia Gu's ifloat tests.
// flags: --range sx=-10.4194345474 --range sy=-15 --range sz=-14 --range rx=-10.998046875 --range ry=-16 --range rz=-15 --range radius2=0.015625
// verdict: control=flips
// solvers-alone
kernel void ray_fused(float sx, float sy, float sz, float rx, float ry, float rz, float radius2, global int *hit)
{
    size_t i = get_global_id(0);
    float a = rx * rx + ry * ry + rz * rz;
    float b = -2.0f * (sx * rx + sy * ry + sz * rz);
    float c = sx * sx + sy * sy + sz * sz - radius2;
    hit[i] = 0;
    if (b * b - 4.0f * a * c > 0.0f) // expect: branch-flip
        hit[i] = 1;
}

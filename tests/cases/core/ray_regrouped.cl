// Ray against sphere: -16 as written, up to 20.097 when regrouped and fused. The input is from Yijia Gu's ifloat tests.
// flags: --allow reassociation --range sx=-41.2500114441 --range sy=-55 --range sz=-54.0178222656 --range rx=-41.9998855591 --range ry=-56 --range rz=-55 --range radius2=0.0000000149
// verdict: control=flips
// solvers-alone
kernel void ray_regrouped(float sx, float sy, float sz, float rx, float ry, float rz, float radius2, global int *hit)
{
    size_t i = get_global_id(0);
    float a = rx * rx + ry * ry + rz * rz;
    float b = -2.0f * (sx * rx + sy * ry + sz * rz);
    float c = sx * sx + sy * sy + sz * sz - radius2;
    hit[i] = 0;
    if (b * b - 4.0f * a * c > 0.0f) // expect: branch-flip
        hit[i] = 1;
}

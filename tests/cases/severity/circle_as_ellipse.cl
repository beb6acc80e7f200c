// Equal axes are ordinary, and the source as written gives a circle for them.
kernel void radius(global const float *angle, global float *r, float a, float b)
{
    size_t i = get_global_id(0);
    float focus = sqrt(a * a - b * b); // expect: nonfinite-flip medium
    r[i] = a - focus * cos(angle[i]);
}

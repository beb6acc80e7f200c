// The conversion overflows only if the limit and the value are both huge.
// verdict: control=flips
// quiet
kernel void column(global const float *x, global int *out, int width)
{
    float at = x[get_global_id(0)];
    at = at >= 0 ? at : 0;
    at = at <= width ? at : width;
    out[get_global_id(0)] = at; // expect: index-flip low
}

// One element and one field have ranges of their own.
// verdict: control=stable results=identical
typedef struct { int n; float dt; } Step;
// cldrift: range params[3] [0, 1]
// cldrift: range s.dt [0, 0.1]
kernel void fields(constant float *params, Step s, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = (int)(params[3] * s.dt + 0.5f) == 0 ? 1.0f : 2.0f;
}

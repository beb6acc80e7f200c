// All of a macro has one place in the source, which does not make its stores the lanes of one vector.
// verdict: results=differ
#define PUT_UNLESS_FIRST(p, j, value) { float first = p[0]; p[j] = value; p[0] = first; }
// cldrift: range j 0
// cldrift: scratch work
kernel void restored_in_macro(global float *out, global float *work, int j, float a, float b, float c)
{
    work[0] = a * b + c;
    PUT_UNLESS_FIRST(work, j, 0.0f);
    *out = work[0];
}

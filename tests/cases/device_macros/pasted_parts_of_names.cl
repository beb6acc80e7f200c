// These words are parts of names, and no device's macros.
// verdict: control=stable results=identical
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
kernel void scale(JOIN(__, global) int *out)
{
    const int JOIN(__step, 1) = 2;
    out[get_global_id(0)] = __step1;
}

// No conditional tests the name, and the usual build does not expand it.
// verdict: results=differ
#define PLACEHOLDER_1 0,
#define SECOND(a, b, ...) b
#define PICK(x) SECOND(x 1, 0, 0)
#define PASTE(value) PICK(PLACEHOLDER_##value)
#define IS_ENABLED(name) PASTE(name)
kernel void scale(global int *out)
{
    out[get_global_id(0)] = IS_ENABLED(FP_FAST_FMAF); // expect: result-drift medium
}

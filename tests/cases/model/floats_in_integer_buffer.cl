// No zero of either sign and no NaN gets into an integer here.
// flags: --range 'x=[1,2]'
// verdict: results=identical
typedef struct { float value; int count; } Pair;
kernel void in_bytes(global uchar *out, float x, float y) { *(global float *)out = fmax(x, y) + x; }
kernel void own_field(global Pair *out, float x, float y, float z) { out[get_global_id(0)].value = fmax(z, y); }

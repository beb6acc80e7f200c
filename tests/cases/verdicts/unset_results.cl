// Each leaves a part of its result undefined: a lane, a member, or the case of a zero.
// verdict: results=undecided
// undecided: vacuous
typedef struct { float mass; float charge; } Body;
kernel void lane(global const float4 *in, global float4 *out)
{
    float4 v;
    v.xyz = in[get_global_id(0)].xyz;
    out[get_global_id(0)] = v;
}
kernel void member(global const float *in, global Body *out)
{
    Body body;
    body.mass = in[get_global_id(0)];
    out[get_global_id(0)] = body;
}
kernel void boundary(global const float *in, global float *out)
{
    float x = in[get_global_id(0)], sign;
    if (x < 0)
        sign = -1;
    else if (x > 0)
        sign = 1;
    out[get_global_id(0)] = sign;
}

// Seven bits of the quotient are promised.
// flags: --range 'x=[0,100]' --range 'y=[1,2]'
// verdict: control=stable results=identical
kernel void small(global int *out, float x, float y) { int q; remquo(x, y, &q); *out = q; }
kernel void quadrant(global int *out, float x, float y, float any) { int q; remquo(any, y, &q); *out = q & 3; }

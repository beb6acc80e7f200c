// options: -O3 -Wall "-cl-nv-maxrregcount 32" -cl-intel-greater-than-4GB-buffer-required "-DT=unsigned int" "-D N=1 -DM=2"
// verdict: control=stable results=identical
kernel void copy(global T *out) { out[get_global_id(0)] = N + M; }

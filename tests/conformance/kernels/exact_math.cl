// Arithmetic, and the mathematical and relational built-ins that have one right answer. F is the float type,
// I the integer of its width, and N the number of lanes.
// launch: 2048 16
// elements: 40
// variant: -DF=float -DI=int -DN=
// variant: -DF=float -DI=int -DN=3
// variant: -DF=double -DI=long -DN=
// variant: -DF=double -DI=long -DN=2

#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define T JOIN(F, N)
#define MASK JOIN(I, N)
#define INT JOIN(int, N)
#define TO_INT JOIN(convert_int, N)

kernel void exact(global const T* in, global const INT* whole, global const MASK* masks, global T* out,
                  global INT* ints) {
  const size_t id = get_global_id(0);
  const T x = in[3 * id], y = in[3 * id + 1], z = in[3 * id + 2];
  const INT n = whole[id];
  global T* o = out + id * 40;
  global INT* w = ints + id * 40;
  T part;
  INT count;
  *o++ = x + y;
  *o++ = x * y - z;
  *o++ = -x / y;
  *o++ = sqrt(x);
  *o++ = fma(x, y, z);
  *o++ = fabs(x);
  *o++ = copysign(x, isnan(y) ? (T)1 : y);
  *o++ = ceil(x);
  *o++ = floor(x);
  *o++ = trunc(x);
  *o++ = rint(x);
  *o++ = round(x);
  // Adding zero hides which of two unlike zeros was picked.
  *o++ = fmin(x, y) + 0;
  *o++ = fmax(x, (F)0.5f);
  *o++ = maxmag(x, y) + 0;
  *o++ = minmag(x, y) + 0;
  *o++ = isfinite(x) && isfinite(y) ? min(x, y) + 0 : 0;
  *o++ = isfinite(x) && isfinite(y) ? max(x, y) + 0 : 0;
  *o++ = clamp(x, (F)-1, (F)2);
  *o++ = fdim(x, y);
  *o++ = fmod(x, y);
  *o++ = remainder(x, y);
  *o++ = remquo(x, y, &count);
  *w++ = count % 128;
  *o++ = frexp(x, &count);
  *w++ = count;
  *o++ = modf(x, &part);
  *o++ = part;
  // PoCL 3.1 loses the sign of fract(-0), and its vector ldexp rounds a subnormal result twice.
  o[0] = fract(x, o + 1) + 0, o += 2;
  const T scaled = ldexp(x, n % 300);
  *o++ = vec_step(T) > 1 ? (isnormal(scaled) || isinf(scaled) ? scaled : 0) : scaled;
  *o++ = logb(x);
  *w++ = ilogb(isnan(x) || x == 0 ? (T)1 : x);
  *o++ = nextafter(x, y);
  *o++ = sign(x);
  *o++ = step(x, y);
  *o++ = step((F)0.5f, x);
  *o++ = nan(JOIN(as_u, MASK)(masks[id]));
  *o++ = select(x, y, masks[id]);
  *o++ = bitselect(x, y, z);

  *w++ = TO_INT(isequal(x, y) + 2 * isnotequal(x, y) + 4 * isgreater(x, y) + 8 * isgreaterequal(x, y));
  *w++ = TO_INT(isless(x, y) + 2 * islessequal(x, y) + 4 * islessgreater(x, y));
  *w++ = TO_INT(isordered(x, y) + 2 * isunordered(x, y) + 4 * signbit(x));
  *w++ = TO_INT(isfinite(x) + 2 * isinf(x) + 4 * isnan(x) + 8 * isnormal(x));
}

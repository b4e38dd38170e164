// Functions of three 64-bit operands whose results are defined to the bit, for the GPU and the host.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef u8 u8x4 __attribute__((ext_vector_type(4)));
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef u32 u32x16 __attribute__((ext_vector_type(16)));

#ifdef __AMDGPU__
#define GLOBAL __attribute__((address_space(1)))
#define KERNEL(name, index, body) \
  __attribute__((amdgpu_kernel, visibility("protected"))) void name(const GLOBAL u64 *restrict in, GLOBAL u64 *restrict out) { \
    u32 i = index; \
    out[i] = body(in[3 * i], in[3 * i + 1], in[3 * i + 2]); \
  }
#define CASE(name, ...) \
  static u64 name(u64 A, u64 B, u64 C) { u64 r = 0; __VA_ARGS__; return r; } \
  KERNEL(name##_vector, __builtin_amdgcn_workgroup_id_x() * 128 + __builtin_amdgcn_workitem_id_x(), name) \
  KERNEL(name##_scalar, __builtin_amdgcn_workgroup_id_x(), name)
#else
#define CASE(name, ...) u64 name(u64 A, u64 B, u64 C) { u64 r = 0; __VA_ARGS__; return r; }
#endif

#define CAST(T, x) (((union { __typeof__(x) from; T to; }){x}).to)
#define AS(T) T a = CAST(T, A), b = CAST(T, B), c = CAST(T, C)
#define E(name) __builtin_elementwise_##name
#define MIN E(min)
#define MAX E(max)
// Adds a result to the hash. All NaNs count as one.
#define R(x) r = (r ^ r >> 29) * 0x9e3779b97f4a7c15 + (u64)(x)
#define F(T, U, x) ({ T v = x; R(v != v ? 1 : CAST(U, v)); })

#define INTEGER(T, BITS) AS(T); \
  R((T)(a + b)); R((T)(a - c)); R((T)(a * b + c)); R((T)(a * 5 - 1000)); R((T)~(a ^ b)); R((T)(a & ~b | c)); \
  R((T)(a << (b & BITS - 1))); R((T)(a >> (c & BITS - 1))); R((T)(a >> 3 & 15)); R((T)((a << 2) + b)); \
  R(MIN(a, b)); R(MAX(MAX(a, b), c)); R(MIN(MIN(a, b), c)); R(MAX(MIN(a, b), c)); R(MIN(MAX(a, c), b)); \
  R(MIN(MAX(a, (T)3), (T)40)); R(E(add_sat)(a, b)); R(E(sub_sat)(a, c)); R(E(bitreverse)(a)); \
  R(a < b); R(a >= c); R(a == b); R(b != c); R(a > 17 ? b : c); R(a <= b && b > c); R(E(popcount)(a)); \
  T t; R(__builtin_add_overflow(a, b, &t)); R(__builtin_sub_overflow(b, c, &t)); R(__builtin_mul_overflow(a, c, &t)); \
  if (b != 0 && b != (T)-1) { R(a / b); R(c % b); } R(a / 7); R(c % 100)
CASE(bytes, INTEGER(u8, 8))
CASE(signed_bytes, INTEGER(i8, 8))
CASE(shorts, INTEGER(u16, 16))
CASE(signed_shorts, INTEGER(i16, 16))
CASE(words, INTEGER(u32, 32))
CASE(signed_words, INTEGER(i32, 32))
CASE(longs, INTEGER(u64, 64))
CASE(signed_longs, INTEGER(i64, 64))

CASE(bits, AS(u32); R(a ? __builtin_clz(a) : -1); R(b ? __builtin_ctz(b) : -1); R(A ? __builtin_clzl(A) : 64);
     R(B ? __builtin_ctzl(B) : 64); R(__builtin_clrsb(c)); R(__builtin_bswap32(a)); R(__builtin_bswap64(B));
     R(__builtin_rotateleft32(a, b)); R(__builtin_rotateright64(A, C)); R(a & b | ~a & c); R(a ^ b ^ c); R((a ^ b) + c);
     R((a + b) << (c & 31)); R(a >> (b & 31) & (1u << (c & 31)) - 1); R((i32)(a << 7) >> 20); R(a | b | c); R(a + b + c);
     R(((1u << (a & 31)) - 1) << (b & 31)); R(a | 1u << (b & 31)); R(A >> (B & 63) & 1 ? 5 : C); R((i64)(A << 9) >> 40);
     R(MAX(a, b) - MIN(a, b) + c); R(E(abs)((i32)a >> 1)); R(CAST(u32, CAST(u8x4, a).wxxy + CAST(u8x4, b).zzyw)))
CASE(products, AS(u32); i32 x = (i32)a << 8 >> 8, y = (i32)b << 8 >> 8; R(x * y + c); R((i64)x * y);
     R((a & 0xffffff) * (b & 0xffffff) + c); R((u64)(a & 0xffffff) * (b >> 8)); R((u64)a * b + C); R((i64)(i32)a * (i32)b + C);
     R((u32)(u16)a * (u16)b + c); R((i16)a * (i16)b + c); R((unsigned __int128)A * B >> 64); R((__int128)(i64)A * (i64)C >> 64);
     u8x4 p = CAST(u8x4, a), q = CAST(u8x4, b); R(p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w + c);
     R((i8)p.x * (i8)q.x + (i8)p.y * (i8)q.y + (i8)p.z * (i8)q.z + (i8)p.w * (i8)q.w + c))

#define PACKED(T) AS(T); P(a + b); P(a.yx - c); P(a * b.xx + c); P(a * c); P(a << (b & 15)); P(a >> (c.yy & 15)); \
  P(MIN(a, b)); P(MAX(a, c.yx)); P(E(add_sat)(a, b)); P(E(sub_sat)(b, c)); P(a + 1); P(a - 3); P(a + (T){7, 0}); \
  P(a + (T){0, 0x3f80}); P(((T){a.y, b.x}))
#define P(...) R(CAST(u32, (__VA_ARGS__)))
CASE(short_pairs, PACKED(u16x2))
CASE(signed_short_pairs, PACKED(i16x2))

// The host's fma of halves rounds twice, while that of doubles is exact enough to narrow.
#ifdef __AMDGPU__
#define FMA_f16 E(fma)
#else
#define FMA_f16(a, b, c) (f16) __builtin_fma(a, b, c)
#endif
#define FMA_f32 E(fma)
#define FMA_f64 E(fma)
#define FLOAT(T, U) AS(T); \
  F(T, U, a + b); F(T, U, a - c); F(T, U, -E(abs)(a) * b); F(T, U, FMA_##T(a, b, c)); F(T, U, FMA_##T(-a, (T)3.25, c)); \
  F(T, U, FMA_##T(b, c, (T)100)); F(T, U, a * (T)0.5); F(T, U, E(floor)(a)); F(T, U, E(ceil)(b)); F(T, U, E(trunc)(c)); \
  F(T, U, E(roundeven)(a)); F(T, U, E(round)(b)); F(T, U, E(copysign)(a, b)); F(T, U, a < b ? -c : E(abs)(a)); \
  R(a < b); R(a <= c); R(a == b); R(b != c); R(!(a > c)); R(!(b >= c)); R(__builtin_islessgreater(a, b)); \
  R(__builtin_isunordered(a, c)); R(__builtin_isfpclass(a, 0x155)); R(__builtin_isfpclass(b, 0x2aa)); \
  R(__builtin_isfpclass(c, 0x0cc)); R(__builtin_isfpclass(c, 0x0f1)); \
  if (a == a && b == b && c == c) { F(T, U, E(minimum)(a, b)); F(T, U, E(maximum)(b, c)); \
    F(T, U, E(minnum)(E(maxnum)(a, b), c) + 0); F(T, U, E(maxnum)(E(maxnum)(a, b), c) + 0); \
    F(T, U, E(minnum)(E(maxnum)(a * (T)3, (T)0), (T)1) + 0); F(T, U, E(minnum)(E(maxnum)(b, (T)2), (T)4)); }
CASE(halves, FLOAT(f16, u16))
CASE(singles, FLOAT(f32, u32))
CASE(doubles, FLOAT(f64, u64))

CASE(half_quotient, AS(f16); F(f16, u16, a / b))
CASE(single_quotient, AS(f32); F(f32, u32, a / b); F(f32, u32, 1 / c); F(f32, u32, c / 0x1.8p100f))
CASE(double_quotient, AS(f64); F(f64, u64, a / b); F(f64, u64, 1 / c); F(f64, u64, c / 0x1.8p900); F(f64, u64, c / 3))
CASE(roots, F(f16, u16, E(sqrt)(CAST(f16, A))); F(f32, u32, E(sqrt)(CAST(f32, B))); F(f64, u64, E(sqrt)(CAST(f64, C))))
CASE(exponents, f32 a = CAST(f32, A); f64 b = CAST(f64, B); int e;
     F(f32, u32, __builtin_ldexpf(a, (i8)C * 3)); F(f64, u64, __builtin_ldexp(b, (i8)C * 17)); F(f32, u32, __builtin_ldexpf(a, C));
     if (__builtin_isfinite(a)) { F(f32, u32, __builtin_frexpf(a, &e)); R(e); }
     if (__builtin_isfinite(b)) { F(f64, u64, __builtin_frexp(b, &e)); R(e); })

#define CONVERT(T, U) AS(T); F(T, U, (u8)(A >> 8)); F(T, U, (i16)A); F(T, U, (u16)B); F(T, U, (i32)B); F(T, U, (u32)C); \
  F(T, U, (i64)A); F(T, U, C); F(f16, u16, a); F(f32, u32, b); F(f64, u64, c); \
  if (E(abs)(a) < 32000) { R((i16)a); R((u16)E(abs)(a)); } \
  if (E(abs)(b) < 2e9) { R((i32)b); R((u32)E(abs)(b)); R((i32)E(floor)(b)); } \
  if (E(abs)(c) < 9e18) { R((i64)c); R((u64)E(abs)(c)); }
CASE(half_conversions, CONVERT(f16, u16))
CASE(single_conversions, CONVERT(f32, u32))
CASE(double_conversions, CONVERT(f64, u64))

#define H(e) ({ f16x2 w = e; F(f16, u16, w.x); F(f16, u16, w.y); })
CASE(half_pairs, AS(f16x2); H(a + b); H(a.yx * -c); H(a - b.xx); H(a * (f16)2); H((a + (f16x2){1, 0})); H(((f16x2){-a.x, b.y} * c));
     F(f32, u32, E(fma)((f32)a.y, -(f32)b.x, CAST(f32, C))); F(f32, u32, E(fma)(CAST(f32, A), E(abs)((f32)b.y), 1.0f));
     F(f16, u16, E(fma)((f32)a.x, CAST(f32, B), (f32)c.y)))

CASE(branches, for (u32 n = A % 300 + 1; n != 1; r++) { n = n & 1 ? 3 * n + 1 : n / 2; if (n == B % 64) break; }
     switch (C % 5) { case 0: R(A); break; case 1: R(B); case 3: R(7); break; default: r = -r; })
CASE(indexed_registers, u32x16 v = (u32)A; v.odd = B; v[B % 16] = C; v[A % 16] += 9; R(v[C % 16]); R(v[3]))
CASE(private_memory, volatile u8 bytes[64]; for (int i = 0; i < 64; i++) bytes[i] = A >> i;
     typedef volatile u64 __attribute__((aligned(1), may_alias)) loose; *(loose *)&bytes[B % 57] = C;
     R(*(loose *)&bytes[C % 57]); R((i8)bytes[A % 64]); volatile i16 h[8] = {A, B, C}; P(((i16x2){h[A % 8], h[B % 3]})))

__attribute__((noinline)) static u64 recurse(u64 x, u32 depth) { return depth ? recurse(x * 3, depth - 1) ^ recurse(x + 1, depth / 2) * 5 : x; }
__attribute__((noinline)) static u64 other(u64 x, u32 y) { return x - y; }
CASE(calls, R(recurse(A, B % 5)); u64 (*volatile f)(u64, u32) = C & 1 ? recurse : other; R(f(B, A % 3)))

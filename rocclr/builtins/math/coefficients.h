/* The coefficients of each polynomial P, constant term first, for float and then for double.
 *
 * They are near-minimax for the relative error of the function named: a weighted least-squares fit at
 * Chebyshev nodes, reweighted by Lawson's method, and refitted after each coefficient was rounded. */
#ifndef CLR_COEFFICIENTS_H
#define CLR_COEFFICIENTS_H

/* e^r = 1 + r + r^2 P(r) for |r| <= ln(2)/2. */
#define EXP_TERMS BY_PRECISION( \
    (0x1.fffffcp-2f, 0x1.55549p-3f, 0x1.5558a2p-5f, 0x1.123adp-7f, 0x1.6a5e3p-10f), \
    (0x1.000000000000ap-1, 0x1.55555555554fep-3, 0x1.5555555550675p-5, 0x1.1111111126abp-7, \
     0x1.6c16c1848f28fp-10, 0x1.a01a013053c87p-13, 0x1.a019990deb38fp-16, 0x1.71df1780dca5fp-19, \
     0x1.28ae5279fdc86p-22, 0x1.ad961c928e6dfp-26))

/* The same, with the error taken relative to e^r - 1. */
#define EXPM1_TERMS BY_PRECISION( \
    (0x1p-1f, 0x1.555554p-3f, 0x1.5554fp-5f, 0x1.111304p-7f, 0x1.6d439p-10f, 0x1.9e117ep-13f), \
    (0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f647p-7, 0x1.6c16c16c1ab1p-10, \
     0x1.a01a01b00d177p-13, 0x1.a01a018e0a34ep-16, 0x1.71ddf7eebcd7ap-19, 0x1.27e5133845237p-22, \
     0x1.af5f720eff923p-26, 0x1.1f1a559870e99p-29))

/* 2^r = 1 + r P(r) for |r| <= 1/2. */
#define EXP2_TERMS BY_PRECISION( \
    (0x1.62e43p-1f, 0x1.ebfbd6p-3f, 0x1.c6af74p-5f, 0x1.3b31fcp-7f, 0x1.5f0ca2p-10f, 0x1.3ec206p-13f), \
    (0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d704a126p-5, 0x1.3b2ab6fba01b2p-7, \
     0x1.5d87fe78a03abp-10, 0x1.4309130ebe96ap-13, 0x1.ffcbfc5d4c0afp-17, 0x1.62bfc7d7e52c9p-20, \
     0x1.b52537999db11p-24, 0x1.e61af3b56b3f8p-28, 0x1.e95227804ae48p-32))

/* 10^r = 1 + r P(r) for |r| <= log10(2)/2. */
#define EXP10_TERMS BY_PRECISION( \
    (0x1.26bb1cp1f, 0x1.535248p1f, 0x1.046f9ap1f, 0x1.2bdbdcp0f, 0x1.156bd2p-1f, 0x1.a49644p-3f), \
    (0x1.26bb1bbb55516p1, 0x1.53524c73cea6ep1, 0x1.0470591de2b7dp1, 0x1.2bd7609fd81ap0, 0x1.1429ffd20d738p-1, \
     0x1.a7ed708ce302ep-3, 0x1.16e4df2dee83ep-4, 0x1.41169a7b706e9p-6, 0x1.489918cb79496p-8, \
     0x1.2ed9c54b0acf1p-10, 0x1.f9106a39b2ea9p-13, 0x1.2650e85be5d6ep-15))

/* For 1 + f between sqrt(1/2) and sqrt(2), and s = f / (2 + f): ln(1 + f) = f + f^2 P(f) in float, and 2s + s^3
 * P(s^2) in double. */
#define LOG_TERMS BY_PRECISION( \
    (-0x1.fffff8p-2f, 0x1.55555p-2f, -0x1.000432p-2f, 0x1.99a412p-3f, -0x1.5425acp-3f, 0x1.226ec2p-3f, \
     -0x1.0f41dap-3f, 0x1.085c88p-3f, -0x1.382f98p-4f), \
    (0x1.5555555555593p-1, 0x1.999999997fa55p-2, 0x1.2492494221b75p-2, 0x1.c71c51e0e062fp-3, \
     0x1.74664777f0784p-3, 0x1.39a0d6b209112p-3, 0x1.2f0ea7c99bd2dp-3))

/* ln(1 + f) = 2s + 2s^3/3 + s^5 P(s^2) on the same interval, to 13 bits more than the type holds. */
#define LOG_WIDE_TERMS BY_PRECISION( \
    (0x1.999ap-2f, 0x1.24527ap-2f, 0x1.dfa302p-3f), \
    (0x1.9999999999b34p-2, 0x1.24924924575fep-2, 0x1.c71c722e0b186p-3, 0x1.745ce9aa9b00ap-3, \
     0x1.3b1ef65e9a746p-3, 0x1.0f7ef60f9ca68p-3, 0x1.0e4b9f3c30e1ap-3))

/* sin(r) = r + r^3 P(r^2) for |r| <= 0.83 in float and 0.786 in double. */
#define SIN_TERMS BY_PRECISION( \
    (-0x1.55553ep-3f, 0x1.11049ap-7f, -0x1.986c2cp-13f), \
    (-0x1.5555555555548p-3, 0x1.111111110f75p-7, -0x1.a01a019bef8edp-13, 0x1.71de355c3782cp-19, \
     -0x1.ae5e51e9dbee4p-26, 0x1.5d8d651f5a9f1p-33))

/* cos(r) = 1 + r^2 P(r^2) on the same intervals. */
#define COS_TERMS BY_PRECISION( \
    (-0x1p-1f, 0x1.555546p-5f, -0x1.6c09c2p-10f, 0x1.993cap-16f), \
    (-0x1p-1, 0x1.555555555554ap-5, -0x1.6c16c16c14e4p-10, 0x1.a01a019c66f2p-16, -0x1.27e4f7d76919dp-22, \
     0x1.1ee9cb7f8c34cp-29, -0x1.8f9ea9cfeba77p-37))

/* sin(r) = r + r^3 P(r^2) for |r| <= 1.58, in float only. */
#define FAST_SIN_TERMS \
    (-0x1.55554cp-3f, 0x1.110ed4p-7f, -0x1.9f6f2p-13f, 0x1.5da7f2p-19f)

/* atan(t) = t + t^3 P(t^2) for |t| <= 1. */
#define ATAN_TERMS BY_PRECISION( \
    (-0x1.5554dcp-2f, 0x1.9978e8p-3f, -0x1.230a62p-3f, 0x1.b4dcdep-4f, -0x1.354cb2p-4f, 0x1.61e4b6p-5f, \
     -0x1.0c0bcp-6f, 0x1.7e8f54p-9f), \
    (-0x1.5555555555525p-2, 0x1.99999999954b2p-3, -0x1.249249237c3f4p-3, 0x1.c71c717f2d4a9p-4, \
     -0x1.745d11a434db3p-4, 0x1.3b13662ab6451p-4, -0x1.110e4dcb801b3p-4, 0x1.e1bb805629882p-5, \
     -0x1.ae5dcfd26fdbbp-5, 0x1.82d8c0c4b66a7p-5, -0x1.599ead0f33919p-5, 0x1.2c23ca231b522p-5, \
     -0x1.e9d93eab04372p-6, 0x1.68153a788eaa6p-6, -0x1.c7467dc150cbap-7, 0x1.d752d144494a3p-8, \
     -0x1.79d190a525c64p-9, 0x1.b3697650550a7p-11, -0x1.3eb9a2928fa64p-13, 0x1.bb27a67d94162p-17))

/* asin(t) = t + t^3 P(t^2) for |t| <= 1/2. */
#define ASIN_TERMS BY_PRECISION( \
    (0x1.5555c8p-3f, 0x1.330208p-4f, 0x1.747b28p-5f, 0x1.8c44b2p-6f, 0x1.595698p-5f), \
    (0x1.555555555539p-3, 0x1.333333336e7a4p-4, 0x1.6db6db4280d5bp-5, 0x1.f1c72c3678e42p-6, \
     0x1.6e89f4821a3bcp-6, 0x1.1c6bdd8dfa562p-6, 0x1.c6fe14fff0a36p-7, 0x1.8ec0d0d42ea54p-7, \
     0x1.abe245e3e01b2p-8, 0x1.3fe7b6244ddd2p-6, -0x1.09bee5657207fp-6, 0x1.056685470aebfp-5))

/* sinh(x) = x + x^3 P(x^2) for |x| <= 1. */
#define SINH_TERMS BY_PRECISION( \
    (0x1.555556p-3f, 0x1.1110eap-7f, 0x1.a01c2p-13f, 0x1.7677a8p-19f), \
    (0x1.5555555555556p-3, 0x1.111111111103fp-7, 0x1.a01a01a031b1fp-13, 0x1.71de3a40377dbp-19, \
     0x1.ae646b6619894p-26, 0x1.6118d5faf97b4p-33, 0x1.b531885808642p-41))

/* tanh(x) = x + x^3 P(x^2) for |x| <= 5/8. */
#define TANH_TERMS BY_PRECISION( \
    (-0x1.555532p-2f, 0x1.110704p-3f, -0x1.b8389ep-5f, 0x1.5211aap-6f, -0x1.758f08p-8f), \
    (-0x1.55555555554ffp-2, 0x1.111111110ac9fp-3, -0x1.ba1ba1b5047dbp-5, 0x1.664f477a92137p-6, \
     -0x1.226e16254941p-7, 0x1.d6cf274a88a01p-9, -0x1.7d689bf166f67p-10, 0x1.3365e6da96771p-11, \
     -0x1.df542cc213e1cp-13, 0x1.438e59608f8d1p-14, -0x1.0da203a629213p-16))

/* erf(x) = x + x P(x^2) for |x| <= 1. */
#define ERF_TERMS BY_PRECISION( \
    (0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2cf2p-4f, -0x1.b7f88cp-6f, 0x1.54017p-8f, -0x1.a3d7ecp-11f, \
     0x1.4916f2p-14f), \
    (0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408cfp-4, -0x1.b82ce311edfcep-6, \
     0x1.565bccf7e0825p-8, -0x1.c02db01447e43p-11, 0x1.f9a2b74cb6a97p-14, -0x1.f4ca1fc60622ep-17, \
     0x1.b97e3ee48820dp-20, -0x1.5bfe55cd31039p-23, 0x1.d6e2fdf647af2p-27, -0x1.ab132bff06b2dp-31))

/* erf(1 + t) = 1 - e^P(t) for t from 0 to 3 in float and to 5 in double. */
#define ERF_TAIL_TERMS BY_PRECISION( \
    (-0x1.d97fcp0f, -0x1.51c99cp1f, -0x1.afaf64p-1f, -0x1.53738ep-5f, 0x1.408ccap-7f, -0x1.c93aa6p-10f, \
     0x1.568c34p-13f), \
    (-0x1.d97fbf27aa2a1p0, -0x1.51c9b0006c21bp1, -0x1.afabc11a2b69bp-1, -0x1.5477f098df9d8p-5, \
     0x1.48c9d3541946dp-7, -0x1.033f5536e6235p-9, 0x1.f1aef27b9f4cp-13, 0x1.b94d8568178e2p-16, \
     -0x1.c89376ca1b9e3p-16, 0x1.45418daced3efp-17, -0x1.214495a9488c4p-19, 0x1.de5c309f049cp-23, \
     0x1.9bf45bde151c2p-25, -0x1.f8409b79b7653p-26, 0x1.fba8ffb324273p-28, -0x1.311844f332f99p-30, \
     0x1.a813d55684b72p-34, -0x1.075d3d5e784f9p-38))

/* (1 + 2x) erfcx(x) = 1 + P((x - k) / (x + k)) for x >= 0, where k is 2 in float and 4 in double. */
#define ERFCX_TERMS BY_PRECISION( \
    (0x1.1ba03ap-2f, -0x1.7bf5d2p-4f, -0x1.540838p-3f, 0x1.4ff8dp-3f, -0x1.bc18ap-5f, -0x1.06a496p-7f, \
     0x1.1ca91ep-7f, 0x1.3ce11ep-10f, -0x1.6d6846p-10f, -0x1.6e3526p-12f, 0x1.50006p-13f, 0x1.f8ee76p-15f), \
    (0x1.dd2c8b74febf7p-3, -0x1.1df1ad154a281p-3, 0x1.f7f5df66fc60ep-7, 0x1.16ecefcfa496ap-4, \
     -0x1.9ddb23c3e1eeap-4, 0x1.7fee004e24eaap-4, -0x1.0fb06dfed3d54p-4, 0x1.3079edf487585p-5, \
     -0x1.0962386f9a4b7p-6, 0x1.49c67300010efp-8, -0x1.8d4aa975026f7p-11, -0x1.a1df6e19b32dep-13, \
     0x1.3be11f2b6f1b8p-13, -0x1.99522cad3424fp-16, -0x1.78a5c9d3eee7fp-17, 0x1.7eed6b69c709fp-18, \
     0x1.3fd3cbaac98c4p-22, -0x1.b87ebce8e780cp-21, 0x1.3213f057a0198p-24, 0x1.c6e14cfd924dbp-24, \
     -0x1.1a0eced47e0c1p-26, -0x1.a2522bd405bc8p-27, 0x1.b2e4e97878ea7p-30, 0x1.ef66528cf9df4p-31))

/* erfinv(p) = p + p P(p^2) for |p| <= 1/2. */
#define ERFINV_TERMS BY_PRECISION( \
    (-0x1.d203b6p-4f, 0x1.db29a2p-3f, 0x1.054b7cp-3f, 0x1.603ec4p-4f, 0x1.1fb994p-4f, 0x1.a5b5fp-6f, \
     0x1.a42ef4p-4f), \
    (-0x1.d203b725884abp-4, 0x1.db29fb2fee69dp-3, 0x1.053c2c0aad8bep-3, 0x1.62847c50f4ab8p-4, \
     0x1.0a1316c01c0cap-4, 0x1.a7c8d10ff3671p-5, 0x1.5ee1e9486dc0fp-5, 0x1.2b385184ce78cp-5, \
     0x1.fde751fadf968p-6, 0x1.03dbd8d68b13bp-5, 0x1.05366489d6936p-7, 0x1.31819932c9421p-4, \
     -0x1.3e160561f0ff8p-4, 0x1.d36db415173ccp-4))

/* (1 + f)^(-1/3) = P(f) to 12 bits, for 1 + f between sqrt(1/2) and sqrt(2). Both types use it. */
#define RCBRT_TERMS \
    (0x1.ffe30ap-1f, -0x1.56b6bap-2f, 0x1.e6d3dap-3f, -0x1.4470fcp-3f)

/* 1 / gamma(1 + t) = 1 + t P(t) for |t| <= 1/2. */
#define RGAMMA_TERMS BY_PRECISION( \
    (0x1.2788dp-1f, -0x1.4fcf46p-1f, -0x1.58182ap-5f, 0x1.551492p-3f, -0x1.598596p-5f, -0x1.3c851p-7f, \
     0x1.d16d3ap-8f, -0x1.11cfb2p-10f), \
    (0x1.2788cfc6fb619p-1, -0x1.4fcf4026afa26p-1, -0x1.5815e8fa271b5p-5, 0x1.5512320b4336cp-3, \
     -0x1.59af103c2ebfbp-5, -0x1.3b4af282ddce8p-7, 0x1.d919c524246c3p-8, -0x1.317113a4bea75p-10, \
     -0x1.c364f8e501b1cp-13, 0x1.0c8ab32765e36p-13, -0x1.51cfa540715f4p-16, -0x1.5038d1289439bp-20, \
     0x1.306348548a90bp-20, -0x1.aecc8bdc61b9fp-23, 0x1.33543c2ff53fbp-28))

/* ln(gamma(2 + t)) = t P(t) for |t| <= 1/2. */
#define LGAMMA_TERMS BY_PRECISION( \
    (0x1.b0ee6p-2f, 0x1.4a34ccp-2f, -0x1.13df94p-4f, 0x1.513476p-6f, -0x1.e4739ap-8f, 0x1.7995b2p-9f, \
     -0x1.2e27c2p-10f, 0x1.28ebb8p-11f, -0x1.4a03b6p-12f), \
    (0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa8p-2, -0x1.13e001a55754bp-4, 0x1.51322ac7d6f5ap-6, \
     -0x1.e404fc21da5e8p-8, 0x1.7add6eb022d22p-9, -0x1.38ac5bfca4b9ep-10, 0x1.0b36ae8295863p-11, \
     -0x1.d3fd6a9123a7ap-13, 0x1.a12826c685b2cp-14, -0x1.78d8fae90af22p-15, 0x1.57fe2ad810bebp-16, \
     -0x1.3d4c95634ebfcp-17, 0x1.26d5c0b36cb1cp-18, -0x1.0900dc53ac53ap-19, 0x1.e351ac87c0f79p-21, \
     -0x1.37ea73ef72dc3p-21, 0x1.3f46cc1eb216cp-22))

#endif

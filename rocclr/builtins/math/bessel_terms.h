/* The polynomials of the Bessel functions, laid out as in coefficients.h. Each is a Chebyshev series, cut off where its
 * rest is below half a unit in the last place. */
#ifndef CLR_BESSEL_TERMS_H
#define CLR_BESSEL_TERMS_H

/* J0(x) = (x^2 - a^2) (x^2 - b^2) (x^2 - c^2) P(64 - x^2) for |x| <= 8, where a, b and c are its first zeros. */
#define J0_SQUARED_ZERO_A \
    (Wide){BY_PRECISION(0x1.721fb8p2f, 0x1.721fb80462bbbp2), BY_PRECISION(0x1.18aeeep-28f, 0x1.db60c816c15d3p-52)}
#define J0_SQUARED_ZERO_B \
    (Wide){BY_PRECISION(0x1.e78a4ap4f, 0x1.e78a4a621dd6fp4), BY_PRECISION(0x1.88775cp-22f, -0x1.10d7c5048826bp-52)}
#define J0_SQUARED_ZERO_C \
    (Wide){BY_PRECISION(0x1.2b8c4cp6f, 0x1.2b8c4b8215768p6), BY_PRECISION(-0x1.f7aa26p-20f, 0x1.ecdd94e0187e2p-50)}
#define J0_TERMS BY_PRECISION( \
    (-0x1.0f085cp-17f, -0x1.5ffb7p-22f, -0x1.8410dep-28f, -0x1.f0ce0cp-35f, -0x1.a7725ap-42f, -0x1.01cffep-49f, \
     -0x1.f60f6ap-58f, -0x1.12a3d2p-66f, -0x1.66a16ep-74f), \
    (-0x1.0f085bb52544cp-17, -0x1.5ffb7247be30ap-22, -0x1.841087c4ccfd7p-28, -0x1.f0d4db2db2d5ap-35, \
     -0x1.a72d1f963b243p-42, -0x1.03593cd6badccp-49, -0x1.e1ba82b9752p-58, -0x1.5fbeb60fc2932p-66, \
     -0x1.9f405dbcc316bp-75, -0x1.951d8ad51d9e9p-84, -0x1.4bb217dcf3b3dp-93, -0x1.d86aaba39f065p-103, \
     -0x1.f48a3563485ep-113, -0x1.bce86b7eab93ep-122))

/* Y0(x) = 2/pi ln(x/a) J0(x) + (x^2 - a^2) P(x^2) for x <= 2, where a, b and c are its first zeros. */
#define Y0_ZERO_A \
    (Wide){BY_PRECISION(0x1.c982ecp-1f, 0x1.c982eb8d417eap-1), BY_PRECISION(-0x1.cafa06p-27f, 0x1.ea9d270347f83p-56)}
#define Y0_ZERO_B \
    (Wide){BY_PRECISION(0x1.fa9534p1f, 0x1.fa9534d98569cp1), BY_PRECISION(0x1.b30ad4p-24f, -0x1.f06ae7804384ep-54)}
#define Y0_ZERO_C \
    (Wide){BY_PRECISION(0x1.c581dcp2f, 0x1.c581dc4e72103p2), BY_PRECISION(0x1.39c84p-24f, -0x1.9774a495f56cfp-54)}
#define Y0_LOG_ZERO_A REAL(-0x1.cce4b73e6f025p-4)
#define Y0_NEAR_TERMS BY_PRECISION( \
    (0x1.750812p-3f, -0x1.12582cp-6f, 0x1.268584p-11f, -0x1.4b1dcp-17f, 0x1.addd86p-24f), \
    (0x1.750811790a13cp-3, -0x1.12583f4a4abcbp-6, 0x1.268a9aaaeae0fp-11, -0x1.4c030d998c78bp-17, \
     0x1.cf0413c870452p-24, -0x1.b796fced296d8p-31, 0x1.2eb2929984297p-38, -0x1.3bfe0b96cd79ep-46, \
     0x1.ef672afef4e42p-55))

/* Y0(x) = (x - b) (x - c) P(x - 5) for 2 <= x <= 8. */
#define Y0_TERMS BY_PRECISION( \
    (0x1.22977cp-3f, -0x1.bfd23p-14f, -0x1.978cd2p-7f, 0x1.d4de7cp-13f, 0x1.86b21p-12f, -0x1.7e9ef8p-18f, \
     -0x1.a677ecp-18f, 0x1.110cc8p-23f, 0x1.e13eb6p-25f, 0x1.fe4aecp-32f, -0x1.84cfdp-32f, -0x1.999decp-36f, \
     -0x1.705b2p-36f, 0x1.4ee954p-38f), \
    (0x1.22977c627e135p-3, -0x1.bfd312fa2be66p-14, -0x1.978cde3ab4497p-7, 0x1.d4e0455e4dd7ep-13, \
     0x1.86b4aec0faf02p-12, -0x1.7ee1184a459efp-18, -0x1.a6e24086b8ddcp-18, 0x1.1533acd9ae847p-23, \
     0x1.f0f516ae3cd0ap-25, -0x1.8d1c5650555f8p-36, -0x1.544c4ecc5365bp-31, 0x1.598187a730565p-35, \
     -0x1.13982e4349fe7p-38, 0x1.3fdf013f06a3p-40, -0x1.03902d801f90bp-42, 0x1.7c8bf3147499fp-45, \
     -0x1.0dc160547b91cp-47, 0x1.8dac86e1497a5p-50, -0x1.cc0170f1c04f1p-52, 0x1.92287e971363ep-54, \
     0x1.98d713e6f5bfp-57, -0x1.1d7102c32821bp-58, -0x1.f96f922b0c29p-59, 0x1.fa83adb72e1f6p-61, \
     0x1.53ad67abf75fep-62, -0x1.516372f90767bp-64, -0x1.8aa5c5b9c4c3fp-66, 0x1.7152ca7127759p-68, \
     0x1.f4911b4de8397p-71, -0x1.c51712950220fp-73, -0x1.5ce5efa1abbdbp-76, 0x1.2cca818940feap-78))

/* J0(x) + i Y0(x) = sqrt(2/x) (P(64/x^2) + i Q(64/x^2) / x) e^(i (x - pi/4)) for x >= 8. */
#define H0_P_TERMS BY_PRECISION( \
    (0x1.20dd74p-1f, -0x1.44f4dcp-11f, 0x1.005bcp-16f, -0x1.f52b9ep-21f), \
    (0x1.20dd750429b6dp-1, -0x1.44f923a4a75e7p-11, 0x1.032cb1bdee4fbp-16, -0x1.4ac01c25235d6p-20, \
     0x1.b691f9245a6a9p-23, -0x1.eeaf9d5908a81p-25, 0x1.9cdf5ab54e09fp-26, -0x1.b0287ef8b6025p-27, \
     0x1.cb55aaa61271dp-28, -0x1.9159af861194ep-29, 0x1.d3e73944f002dp-31, -0x1.047c709700325p-33))
#define H0_Q_TERMS BY_PRECISION( \
    (-0x1.20dd5ep-4f, 0x1.51b002p-11f, -0x1.c12a74p-16f), \
    (-0x1.20dd750429b66p-4, 0x1.52838520a2176p-11, -0x1.066a0cfb48e98p-15, 0x1.f3138ddeade69p-19, \
     -0x1.b802d4af1691cp-21, 0x1.3510b0f7de1afp-22, -0x1.311a94f64b327p-23, 0x1.669ed4f311628p-24, \
     -0x1.992a4a59f7ee5p-25, 0x1.747b96b6d1ea2p-26, -0x1.bcdd27bad8f66p-28, 0x1.f6ca887edcca3p-31))

/* I0(x) = P(x^2) for |x| <= 8, and e^x P(16/x - 1) / sqrt(x) for x >= 8. */
#define I0_TERMS BY_PRECISION( \
    (0x1p0f, 0x1.fffffap-3f, 0x1.000018p-6f, 0x1.c71afp-12f, 0x1.c7286p-18f, 0x1.230e6p-24f, 0x1.0423b6p-31f, \
     0x1.49275ap-39f, 0x1.7c114ap-47f, 0x1.297e2cp-56f, 0x1.5e233ap-63f), \
    (0x1p0, 0x1p-2, 0x1.0000000000002p-6, 0x1.c71c71c71c6dfp-12, 0x1.c71c71c71cbebp-18, 0x1.23456789a82b6p-24, \
     0x1.02e85c08d2b69p-31, 0x1.522a43f14ed5bp-39, 0x1.522a44465db87p-47, 0x1.0b312ee0b62c8p-55, \
     0x1.5601c817fb294p-64, 0x1.69c761327b691p-73, 0x1.41b6d2a3ef29ep-82, 0x1.e56ec2a042a81p-92, \
     0x1.46a6fe00cd6ffp-101, 0x1.31c4039a69bf6p-111, 0x1.20de50ee937a2p-120))
#define I0_FAR_TERMS BY_PRECISION( \
    (0x1.9bd428p-2f, 0x1.b8798ap-9f, 0x1.1d8a36p-13f, 0x1.74dcap-17f, 0x1.b8007ep-20f, 0x1.856928p-22f), \
    (0x1.9bd428ad249a5p-2, 0x1.b87969bb93a86p-9, 0x1.1daa72b5cffap-13, 0x1.75e5ee7714cb2p-17, 0x1.8e513c2fbb4d7p-20, \
     0x1.3f4995f2e66bep-22, 0x1.7d0d0cb6d579cp-24, 0x1.51d526e7c305dp-25, 0x1.7281608082bb2p-26, \
     0x1.02e0e515d72f9p-27, -0x1.d6aed4e999c8ap-28, -0x1.c9e190e66a1efp-27, -0x1.5a374e8067293p-28, \
     0x1.f81fb9f3d2aa5p-28, 0x1.c2cf2e6a86796p-28, -0x1.aed1e7c4ecab2p-29, -0x1.3a6dfcb29fb62p-28, \
     0x1.2fc164fcce3f9p-30, 0x1.2df0453a22419p-29, -0x1.343c3031962bcp-32, -0x1.6cab377ea12dp-31, \
     0x1.3f3dd076041cdp-35, 0x1.9be1812d98421p-34))

/* J1(x) = x (x^2 - a^2) (x^2 - b^2) (x^2 - c^2) P(64 - x^2) for |x| <= 8, where a, b and c are its first zeros. */
#define J1_SQUARED_ZERO_A \
    (Wide){BY_PRECISION(0x1.d5d2b4p3f, 0x1.d5d2b4189822cp3), BY_PRECISION(0x1.89822cp-25f, -0x1.c6a0d245172bap-54)}
#define J1_SQUARED_ZERO_B \
    (Wide){BY_PRECISION(0x1.89bf66p5f, 0x1.89bf66072a432p5), BY_PRECISION(0x1.ca90c8p-25f, 0x1.25355661cb79cp-51)}
#define J1_SQUARED_ZERO_C \
    (Wide){BY_PRECISION(0x1.9dff7p6f, 0x1.9dff70d785e2cp6), BY_PRECISION(0x1.af0bc6p-19f, -0x1.41014eaf35cf6p-49)}
#define J1_TERMS BY_PRECISION( \
    (-0x1.116b3ep-20f, -0x1.1c7accp-25f, -0x1.05511ep-31f, -0x1.1eb70cp-38f, -0x1.a8a428p-46f, -0x1.e29d96p-54f, \
     -0x1.3290fap-62f, -0x1.b9ab54p-70f), \
    (-0x1.116b3f234c9bbp-20, -0x1.1c7ab0bdd6b46p-25, -0x1.05536251d4911p-31, -0x1.1e933c0b64826p-38, \
     -0x1.aacd705789fcap-46, -0x1.d0a20496b6abbp-54, -0x1.841253e89b4dcp-62, -0x1.016cabc36042fp-70, \
     -0x1.16691b9df47c2p-79, -0x1.f527b6b138bf1p-89, -0x1.7d033ecaac55dp-98, -0x1.f8a6bd853b51ap-108, \
     -0x1.fe362d82372ddp-118, -0x1.9af692f43daa9p-127))

/* Y1(x) = 2/pi ln(x/a) J1(x) + (x^2 - a^2) P(x^2) / x for x <= 3, where a, b and c are its first zeros. */
#define Y1_ZERO_A \
    (Wide){BY_PRECISION(0x1.193beep1f, 0x1.193bed4dff243p1), BY_PRECISION(-0x1.6401b8p-24f, -0x1.bd1e50d219bfdp-55)}
#define Y1_ZERO_B \
    (Wide){BY_PRECISION(0x1.5b7fe4p2f, 0x1.5b7fe4e87b02ep2), BY_PRECISION(0x1.d0f606p-23f, 0x1.dfe7bac228e8cp-52)}
#define Y1_ZERO_C \
    (Wide){BY_PRECISION(0x1.13127ap3f, 0x1.13127ae6169b4p3), BY_PRECISION(0x1.cc2d36p-22f, 0x1.479cc068d9046p-52)}
#define Y1_LOG_ZERO_A REAL(0x1.930641fe98869p-1)
#define Y1_NEAR_TERMS BY_PRECISION( \
    (0x1.0e14bep-3f, 0x1.069922p-6f, -0x1.7c2c8p-10f, 0x1.5ba042p-15f, -0x1.4ef23p-21f, 0x1.91ca7ep-28f, \
     -0x1.247decp-35f), \
    (0x1.0e14beba09e96p-3, 0x1.069922dcaf0dfp-6, -0x1.7c2ca06d8e318p-10, 0x1.5ba2f20a54b3dp-15, \
     -0x1.4f29406915bb2p-21, 0x1.96551db588bb5p-28, -0x1.549cf645da05fp-35, 0x1.a3aab7c78191bp-43, \
     -0x1.8c9d1beb58812p-51, 0x1.27a45ef49fa13p-59, -0x1.47ab43e766623p-68))

/* Y1(x) = (x - b) (x - c) P(x - 5) for 3 <= x <= 8. */
#define Y1_TERMS BY_PRECISION( \
    (0x1.87f86ep-4f, 0x1.f3f9c2p-6f, -0x1.a8b18ep-8f, -0x1.c6aafp-10f, 0x1.647f38p-13f, 0x1.61fb3ep-15f, \
     -0x1.71fb5ap-19f, -0x1.1a4634p-21f, 0x1.40353ap-26f, 0x1.ba36f2p-28f, -0x1.fbca9ap-32f), \
    (0x1.87f86dbf298a9p-4, 0x1.f3f9c27fdb0e1p-6, -0x1.a8b19de6bc63ep-8, -0x1.c6aaef4b6207ap-10, \
     0x1.64825a0b3725fp-13, 0x1.61f8335a0ae97p-15, -0x1.726742f485dfbp-19, -0x1.1993d7a18204fp-21, \
     0x1.491f62d2dc899p-26, 0x1.a0ce775b2f799p-28, -0x1.d527e01110bcbp-32, 0x1.89c5ff80f78b4p-36, \
     -0x1.51bcade4c9686p-37, 0x1.3b96044a3bd51p-39, -0x1.e2266c4ce6acap-42, 0x1.7d4b86165897bp-44, \
     -0x1.31acdc27c37cap-46, 0x1.f6d7cc5927cadp-49, -0x1.ab82fec0f971cp-51, 0x1.43397600e7ee3p-53, \
     -0x1.78c2f58c89bbfp-56, 0x1.2898fb048dd68p-58, -0x1.cc496e5be185fp-60, 0x1.fe4961937e49ap-62, \
     -0x1.207050194e726p-64, 0x1.04d96f4217ec3p-68))

/* J1(x) + i Y1(x) = sqrt(2/x) (P(64/x^2) + i Q(64/x^2) / x) e^(i (x - 3 pi/4)) for x >= 8. */
#define H1_P_TERMS BY_PRECISION( \
    (0x1.20dd76p-1f, 0x1.0ecd2ap-10f, -0x1.4a007cp-16f, 0x1.2b63cep-20f), \
    (0x1.20dd750429b6dp-1, 0x1.0ecf9db3e318ep-10, -0x1.4d3976da41b01p-16, 0x1.86e31117d9ceep-20, \
     -0x1.f10d3b4cfe4f3p-23, 0x1.116c045e22cbcp-24, -0x1.c136439d2533p-26, 0x1.d1a4f69aad274p-27, \
     -0x1.ec38f5f1e8f41p-28, 0x1.acce03184121p-29, -0x1.f31264917d2f6p-31, 0x1.158f138f8f1eep-33))
#define H1_Q_TERMS BY_PRECISION( \
    (0x1.b14c22p-3f, -0x1.d8f53ap-11f, 0x1.14ce4ep-15f), \
    (0x1.b14c2f863e92p-3, -0x1.d9eb53fa91f87p-11, 0x1.40ba81c52ac81p-15, -0x1.1fedc9e1d805ap-18, \
     0x1.ebc9549bec2b7p-21, -0x1.52935a71006d7p-22, 0x1.49e7a12f40e2dp-23, -0x1.80b127395bba4p-24, \
     0x1.b4f1bf92d6456p-25, -0x1.8cc9b1a27ac23p-26, 0x1.d9388a78b7866p-28, -0x1.0b307b09f4082p-30))

/* I1(x) = x P(x^2) for |x| <= 8, and e^x P(16/x - 1) / sqrt(x) for x >= 8. */
#define I1_TERMS BY_PRECISION( \
    (0x1p-1f, 0x1p-4f, 0x1.55555ep-9f, 0x1.c71bf8p-15f, 0x1.6c1a8ep-21f, 0x1.843974p-28f, 0x1.28ae44p-35f, \
     0x1.4c67a8p-43f, 0x1.476f18p-51f, 0x1.13341p-60f, 0x1.e0ce3ep-68f), \
    (0x1p-1, 0x1.0000000000001p-4, 0x1.555555555554p-9, 0x1.c71c71c71c9f2p-15, 0x1.6c16c16c13a31p-21, \
     0x1.845c8a0d2769ep-28, 0x1.27e4fb73ec47ep-35, 0x1.522a443bfc5e8p-43, 0x1.2c97551e62e0ap-51, \
     0x1.ab8235081a452p-60, 0x1.f172556758d22p-69, 0x1.e29108846b664p-78, 0x1.8a6efe52fa2efp-87, \
     0x1.1dc64f2e4590cp-96, 0x1.1ebc3216bf4cfp-106, 0x1.20ebdb99edb53p-115))
#define I1_FAR_TERMS BY_PRECISION( \
    (0x1.8ebe78p-2f, -0x1.3f796ap-7f, -0x1.cba0f8p-13f, -0x1.f77314p-17f, -0x1.0dbfd2p-19f, -0x1.c4153ap-22f), \
    (0x1.8ebe783a8403p-2, -0x1.3f796198ee5f2p-7, -0x1.cbc54df1d5adep-13, -0x1.f89c230b1cff7p-17, \
     -0x1.ec8e123ea3305p-20, -0x1.76136f2224d58p-22, -0x1.ad8b35adc406dp-24, -0x1.728031a19cd4fp-25, \
     -0x1.91e151ca6bf6p-26, -0x1.20eff28d4a481p-27, 0x1.d60cff70f4ce9p-28, 0x1.df9cb68b531c7p-27, \
     0x1.805f9b8194527p-28, -0x1.ff93ffdcd90fap-28, -0x1.dfed018844927p-28, 0x1.a8422bea1b481p-29, \
     0x1.4a94ecae55871p-28, -0x1.23387a0da1fa7p-30, -0x1.3bb2a62cd1582p-29, 0x1.219eade6f6241p-32, \
     0x1.7c45609d3fdd4p-31, -0x1.2806c9c77332p-35, -0x1.acea3b2532277p-34))

#endif

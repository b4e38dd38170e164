//! Instructions that C does not reach, against results worked out from the ISA manual.

use crate::gpu::{Gpu, compile, kernel};

/// Instructions, and what each lane should then hold in v10, given its number and the wave's size.
/// They start with the lane's number in v0, 100 more in v1, 0x1111_2222 in v10, and the address of
/// 4096 bytes in s[8:9]. Those bytes count up from 0.
type Case = (&'static str, fn(u32, u32) -> u32);

const OLD: u32 = 0x1111_2222;

fn check(cases: &[Case]) {
    let mut wrong = Vec::new();
    for lanes in [32, 64] {
        let (exec, vcc, bits) = if lanes == 32 {
            ("exec_lo", "vcc_lo", "b32")
        } else {
            ("exec", "vcc", "b64")
        };
        let source = cases.iter().enumerate().map(|(index, (body, _))| {
            let body = format!(
                "s_load_b128 s[8:11], s[0:1], 0; v_add_nc_u32 v1, 100, v0; v_mov_b32 v10, {OLD}; {}
                s_mov_{bits} {exec}, -1; v_lshlrev_b32 v0, 3, v0; global_store_b32 v0, v10, s[10:11]",
                body.replace("VCC", vcc)
            );
            let memory = ".amdhsa_group_segment_fixed_size 2048\n.amdhsa_private_segment_fixed_size 64";
            kernel(&format!("k{index}"), &body, lanes, memory)
        });
        let code = compile("cases.s", &source.collect::<String>(), lanes, "");
        for (index, (body, expected)) in cases.iter().enumerate() {
            let gpu = Gpu::default();
            let bytes: Vec<u8> = (0..4096).map(|at| at as u8).collect();
            let arguments = [gpu.map(&bytes, true), gpu.buffer(&vec![0; lanes as usize])];
            let result = gpu.run(gpu.launch(&code, &format!("k{index}"), lanes as u16, &arguments));
            result.unwrap_or_else(|fault| panic!("{body}: {fault}"));
            let mut results = (0..).zip(gpu.read(arguments[1]));
            if let Some((lane, got)) =
                results.find(|&(lane, got)| got != expected(lane, lanes).into())
            {
                wrong.push(format!(
                    "{body}: lane {lane} of {lanes} has {got:#x}, not {:#x}",
                    expected(lane, lanes)
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The word at `address` of the bytes that count up.
fn word(address: u32) -> u32 {
    u32::from_le_bytes([0, 1, 2, 3].map(|at| (address + at) as u8))
}

#[test]
#[rustfmt::skip]
fn across_lanes() {
    check(&[
        ("v_mov_b32 v10, v1 row_shr:3", |l, _| if l % 16 < 3 { OLD } else { 97 + l }),
        ("v_mov_b32 v10, v1 row_shl:2 bound_ctrl:1", |l, _| if l % 16 > 13 { 0 } else { 102 + l }),
        ("v_add_nc_u32 v10, v1, v0 row_ror:1", |l, _| 100 + l / 16 * 16 + (l + 15) % 16 + l),
        ("v_mov_b32 v10, v1 quad_perm:[3,3,0,1]", |l, _| 100 + l / 4 * 4 + [3, 3, 0, 1][l as usize % 4]),
        ("v_mov_b32 v10, v1 row_mirror row_mask:0xa bank_mask:0x6", |l, _| if l / 16 % 2 == 1 && (4..12).contains(&(l % 16)) { 100 + (l ^ 15) } else { OLD }),
        ("v_mov_b32 v10, v1 row_half_mirror", |l, _| 100 + (l ^ 7)),
        ("v_mov_b32 v10, v1 row_share:5", |l, _| 105 + l / 16 * 16),
        ("s_mov_b32 exec_lo, -2; v_add3_u32 v10, v1, v0, v0 row_xmask:1", |l, _| if l < 2 { OLD } else { 100 + (l ^ 1) + 2 * l }),
        ("s_mov_b32 exec_lo, -2; v_mov_b32 v10, v1 row_xmask:1 fi:1", |l, _| if l == 0 { OLD } else { 100 + (l ^ 1) }),
        ("s_mov_b32 exec_lo, -2; v_mov_b32 v10, v1 dpp8:[7,0,1,2,3,4,5,6]", |l, _| match l { 0 => OLD, 1 => 0, _ => 100 + l / 8 * 8 + (l + 7) % 8 }),
        ("v_cvt_f32_u32 v2, v0; v_add_f32 v2, -v2, v2 row_shr:1 bound_ctrl:1; v_cvt_u32_f32 v10, v2", |l, _| if l % 16 == 0 { l } else { 1 }),
        ("v_cmp_lt_u32 VCC, v0, v0 row_xmask:2; v_cndmask_b32 v10, 0, 1, VCC", |l, _| l / 2 % 2),
        ("s_mov_b32 s20, 0x87654321; v_permlane16_b32 v10, v1, s20, 0x0fedcba9", |l, _| 100 + l / 16 * 16 + (l + 1) % 16),
        ("v_permlanex16_b32 v1, v1, -1, -1; v_mov_b32 v10, v1", |l, _| 100 + ((l ^ 16) | 15)),
        ("s_mov_b32 exec_lo, 1; v_permlanex16_b32 v10, v1, 0, 0 op_sel:[1,0]", |l, _| if (1..32).contains(&l) { OLD } else { 100 + ((l ^ 16) & !15) }),
        ("v_permlane64_b32 v1, v1; v_mov_b32 v10, v1", |l, n| 100 + (l ^ 32) % n),
        ("v_readlane_b32 s20, v1, 37; v_mov_b32 v10, s20", |_, n| 100 + 37 % n),
        ("s_mov_b32 exec_lo, 0; v_writelane_b32 v10, 9, 35", |l, n| if l == 35 % n { 9 } else { OLD }),
        ("s_mov_b32 exec_lo, 0; v_readfirstlane_b32 s20, v1; s_mov_b32 exec_lo, -1; v_mov_b32 v10, s20", |_, n| 68 + n),
        ("v_mbcnt_lo_u32_b32 v2, 0x55555555, 3; v_mbcnt_hi_u32_b32 v10, 0x55555555, v2", |l, _| 3 + l.div_ceil(2)),
        ("v_mul_u32_u24 v2, 12, v0; ds_bpermute_b32 v10, v2, v1 offset:4", |l, _| 100 + (l & 32) + (3 * l + 1) % 32),
        ("v_lshlrev_b32 v2, 3, v0; ds_permute_b32 v10, v2, v1", |l, _| if l % 2 == 1 { 0 } else { 116 + (l & 32) + l % 32 / 2 }),
        ("ds_swizzle_b32 v10, v1 offset:swizzle(SWAP,4)", |l, _| 100 + (l ^ 4)),
        ("ds_swizzle_b32 v10, v1 offset:swizzle(BROADCAST,8,3)", |l, _| 103 + l / 8 * 8),
        ("ds_swizzle_b32 v10, v1 offset:swizzle(QUAD_PERM,3,2,1,0)", |l, _| 100 + (l ^ 3)),
        ("ds_swizzle_b32 v10, v1 offset:swizzle(ROTATE,0,3)", |l, _| 100 + (l & 32) + (l + 3) % 32),
        ("s_mov_b32 m0, 9; v_movreld_b32 v1, v0", |l, _| l),
        ("s_mov_b32 m0, 1; v_movrels_b32 v10, v0", |l, _| 100 + l),
        ("s_mov_b32 m0, 999; v_movrels_b32 v10, v1; v_movreld_b32 v10, v1", |l, _| l),
        ("v_swap_b32 v1, v10; v_sub_nc_u32 v10, v1, v10", |l, _| OLD - 100 - l),
        ("v_swap_b16 v10.h, v10.l", |_, _| 0x2222_1111),
        ("v_cmpx_gt_u32 5, v0; v_mov_b32 v10, 1", |l, _| if l < 5 { 1 } else { OLD }),
        // The first half's flags must not change what the second half reads.
        ("s_mov_b32 vcc_lo, 40; v_cmp_gt_u32 VCC, vcc_lo, v0; v_cndmask_b32 v10, 0, 1, VCC", |l, _| (l < 40).into()),
    ]);
}

#[test]
#[rustfmt::skip]
fn floating_point() {
    const ONE: u32 = 0x3f80_0000;
    check(&[
        ("v_mov_b32 v2, 1.0; s_round_mode 1; v_add_f32 v10, 1, v2", |_, _| ONE + 1),
        ("v_mov_b32 v2, -1.0; s_round_mode 3; v_add_f32 v10, 1, v2", |_, _| 0xbf7f_ffff),
        ("s_round_mode 2; v_cvt_f32_u32 v10, -1", |_, _| 0x4f7f_ffff),
        ("s_round_mode 2; v_cvt_f32_u32 v10, 0", |_, _| 0),
        ("s_round_mode 1; v_rndne_f32 v10, 0.5", |_, _| 0),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 1; v_cvt_f16_f32 v10.h, 0x3f800001", |_, _| 0x3c01_2222),
        ("s_round_mode 12; v_cvt_f32_f64 v10, 0.15915494309189532", |_, _| 0x3e22_f983),
        ("s_round_mode 4; v_cvt_f32_f64 v10, 0.15915494309189532", |_, _| 0x3e22_f984),
        ("s_round_mode 6; s_getreg_b32 s20, hwreg(HW_REG_MODE, 1, 9); v_mov_b32 v10, s20", |_, _| 0x3f6 >> 1),
        ("v_mul_f32 v10, 2.0, v1", |l, _| 200 + 2 * l),
        ("s_denorm_mode 14; v_mul_f32 v10, 0x7f000000, v1", |_, _| 0),
        ("s_denorm_mode 13; v_mul_f32 v10, -2.0, v1", |_, _| 1 << 31),
        ("s_denorm_mode 3; v_mul_f16 v10.l, 0x7000, v1.l", |_, _| 0x1111_0000),
        ("v_add_f32 v10, 1.0, 1.0 mul:2", |_, _| 2f32.to_bits()),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE), 0; v_add_f32 v10, 1.0, 1.0 mul:4", |_, _| 8f32.to_bits()),
        ("v_add_f32 v10, 0x7fc00000, 1.0 clamp", |_, _| 0),
        ("v_min_f32 v10, 0x7fc00000, 1.0", |_, _| ONE),
        ("v_max_f32 v10, 0x7f800001, 1.0", |_, _| 0x7fc0_0001),
        ("v_min_f32 v10, 0, 0x80000000", |_, _| 1 << 31),
        ("v_med3_f32 v10, 2.0, 0x7fc00000, 1.0", |_, _| ONE),
        ("v_mul_dx9_zero_f32 v10, 0, 0x7f800000", |_, _| 0),
        ("v_rcp_f32 v10, v1", |_, _| f32::INFINITY.to_bits()),
        ("v_rsq_f32 v10, 4.0", |_, _| 0.5f32.to_bits()),
        ("v_exp_f32 v10, -4.0", |_, _| 0.0625f32.to_bits()),
        ("v_exp_f32 v10, 0xc2fe0000", |_, _| 0),
        ("v_log_f32 v10, 4.0", |_, _| 2f32.to_bits()),
        ("v_sin_f32 v10, 0x3fe00000", |_, _| (-1f32).to_bits()),
        ("v_cos_f32 v10, 0x3ec00000", |_, _| (-0.5f32.sqrt()).to_bits()),
        ("v_fract_f32 v10, 0x80000001", |_, _| ONE - 1),
        ("v_fract_f16 v10.l, 0x8001", |_, _| 0x1111_3bff),
        ("v_cvt_i32_f32 v10, 0xff800000", |_, _| 1 << 31),
        ("v_cvt_u32_f32 v10, -1.0", |_, _| 0),
        ("v_cvt_nearest_i32_f32 v10, -0.5", |_, _| 0),
        ("v_cvt_pk_rtz_f16_f32 v10, 0x7f000000, 0.15915494", |_, _| 0x3117_7bff),
        ("v_cvt_pk_norm_i16_f32 v10, -2.0, 0.5", |_, _| 0x4000_8001),
        ("v_cvt_pk_u8_f32 v10, 4.0, 1, v10", |_, _| 0x1111_0422),
        // (1 + 2^-5)(1 + 2^-6) lies halfway between two halves, and the smallest one decides.
        ("v_mov_b32 v2, 0x3c103c20; v_fma_f16 v10.l, v2.l, v2.h, 1", |_, _| 0x1111_3c31),
        ("v_mov_b32 v2, 0x40003c00; v_pk_fma_f16 v10, v2, v2, 1.0 op_sel:[1,0,0] op_sel_hi:[1,1,0] neg_hi:[1,0,0]", |_, _| 0xc200_4200),
        ("v_mov_b32 v2, 0x40003c00; v_dot2_f32_f16 v10, v2, v2, 0.5 neg_lo:[1,0,0]", |_, _| 3.5f32.to_bits()),
        ("v_mov_b32 v2, 0x40003f80; v_dot2_f32_bf16 v10, v2, v2, 0.5", |_, _| 5.5f32.to_bits()),
        ("v_mov_b32 v2, 0x40003c00; v_fma_mixhi_f16 v10, v2, 2.0, -v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]", |_, _| 0x4200_2222),
        ("v_trig_preop_f64 v[10:11], 1.0, 0", |_, _| 0x6dc9_c882),
        ("v_trig_preop_f64 v[9:10], 1.0, 1", |_, _| 0x3c94_a7f0),
        // 2^100 skips 46 bits. After five zeros and a one, the next are 0x529fc.
        ("v_trig_preop_f64 v[9:10], 0x46300000, 0", |_, _| 0x3cb5_29fc),
    ]);
}

#[test]
#[rustfmt::skip]
fn integers() {
    check(&[
        ("v_mov_b32 v2, 0x80706050; v_perm_b32 v10, v2, v10, 0x0b0c0502", |_, _| 0xff00_6011),
        ("v_alignbyte_b32 v10, v0, v10, 1", |l, _| l << 24 | 0x11_1122),
        ("v_bfe_i32 v10, v10, 1, v0", |l, _| ((OLD as i32 >> 1).unbounded_shl(32 - l % 32).unbounded_shr(32 - l % 32)) as u32),
        ("v_msad_u8 v10, v10, 0x20002500, 1", |_, _| 19),
        ("v_lerp_u8 v10, v10, 0xff000001, 1", |_, _| 0x8808_1112),
        ("v_dot4_i32_iu8 v10, -1, -1, 0 neg_lo:[1,0,0]", |_, _| -1020i32 as u32),
        ("v_dot8_u32_u4 v10, v10, v10, -16 clamp", |_, _| !0),
        ("v_add_co_u32 v10, VCC, -16, v0 clamp", |l, _| l.saturating_add(!15)),
        ("v_mad_i64_i32 v[2:3], VCC, v0, -1, 5; v_cndmask_b32 v10, 0, 1, VCC", |l, _| (l > 5).into()),
        ("s_movk_i32 s20, 0xf00; s_bfe_i32 s20, s20, 0x40008; v_mov_b32 v10, s20", |_, _| !0),
        ("s_wqm_b32 s20, 0x1020; s_quadmask_b32 s21, s20; s_add_u32 s20, s20, s21; v_mov_b32 v10, s20", |_, _| 0xf0fa),
        ("s_bitreplicate_b64_b32 s[20:21], 0x50000; v_mov_b32 v10, s21", |_, _| 0x33),
        ("s_mov_b32 m0, 2; s_movreld_b32 s20, 7; s_mov_b32 m0, 1; s_movrels_b32 s20, s21; v_mov_b32 v10, s20", |_, _| 7),
        ("s_mov_b64 s[20:21], src_private_base; v_mov_b32 v10, s21", |_, _| 0x2_0000),
    ]);
}

#[test]
#[rustfmt::skip]
fn memory() {
    macro_rules! buffer {
        ($stride:literal, $records:literal, $flags:literal, $rest:literal) => {
            concat!("s_mov_b32 s20, s8; s_or_b32 s21, s9, ", $stride, "<<16; s_mov_b32 s22, ", $records, "; s_mov_b32 s23, ", $flags, "; ", $rest)
        };
    }
    check(&[
        ("v_add_nc_u32 v2, 9, v0; global_load_b32 v10, v2, s[8:9] offset:-8", |l, _| word(l + 1)),
        ("global_load_d16_hi_i8 v10, v1, s[8:9]", |l, _| ((100 + l) as i8 as u32) << 16 | 0x2222),
        ("global_load_b96 v[8:10], v0, s[8:9]", |l, _| word(l + 8)),
        ("global_load_addtid_b32 v10, s[8:9] offset:4", |l, _| word(4 * l + 4)),
        ("global_store_d16_hi_b8 v0, v10, s[8:9]; global_load_u16 v10, v0, s[8:9]", |l, n| if l + 1 == n { n << 8 | 0x11 } else { 0x1111 }),
        ("v_mov_b32 v2, 0; global_atomic_add_u32 v10, v2, v0, s[8:9] glc", |l, _| word(0) + (0..l).sum::<u32>()),
        ("v_mov_b32 v2, 0; v_mov_b32 v3, 4; global_atomic_inc_u32 v10, v2, v3, s[8:9] glc", |l, _| if l == 0 { word(0) } else { (l - 1) % 5 }),
        ("v_mov_b32 v2, 0; v_mov_b32 v3, 4; global_atomic_dec_u32 v10, v2, v3, s[8:9] glc", |l, _| if l == 0 { word(0) } else { 4 - (l - 1) % 5 }),
        ("v_mov_b32 v3, 0; v_mov_b32 v2, 0x03020100; global_atomic_cmpswap_b32 v10, v3, v[1:2], s[8:9] glc", |l, _| if l == 0 { word(0) } else { 100 }),
        ("v_mov_b32 v2, 128; global_atomic_min_i64 v[9:10], v2, v[0:1], s[8:9] glc", |_, _| word(132)),
        ("v_mov_b32 v2, 128; global_atomic_min_u64 v[9:10], v2, v[0:1], s[8:9] glc", |l, _| if l == 0 { word(132) } else { 100 }),
        ("v_mov_b32 v2, 0; v_mov_b32 v3, 1.0; ds_store_b32 v2, v2; ds_add_rtn_f32 v10, v2, v3", |l, _| (l as f32).to_bits()),
        ("v_mov_b32 v2, 0; ds_store_b32 v2, v2; ds_cmpstore_rtn_b32 v10, v2, v1, v2", |l, _| if l == 0 { 0 } else { 100 }),
        ("v_lshlrev_b32 v10, 2, v0; ds_store_2addr_stride64_b32 v10, v0, v1 offset0:1 offset1:2; ds_load_2addr_b32 v[10:11], v10 offset0:128 offset1:64; v_add_nc_u32 v10, v10, v11", |l, _| 100 + 2 * l),
        ("s_mov_b32 m0, 8; ds_store_addtid_b32 v1; v_lshlrev_b32 v2, 2, v0; ds_load_b32 v10, v2 offset:8", |l, _| 100 + l),
        ("s_mov_b32 s20, 8; v_and_b32 v2, 12, v0; scratch_store_b32 v2, v1, s20 offset:4; v_add_nc_u32 v2, 12, v2; scratch_load_b32 v10, v2, off", |l, _| 100 + l),
        // One flat access, whose lanes go to local and to private memory.
        ("v_and_b32 v3, 1, v0; v_lshl_add_u32 v3, v3, 16, 0x10000; v_mov_b32 v2, 0; flat_store_b32 v[2:3], v1 offset:4; v_mov_b32 v4, 0; scratch_store_b32 off, v4, off; flat_load_b32 v10, v[2:3] offset:4", |l, n| if l % 2 == 1 { 100 + l } else { 98 + n }),
        // The lanes' addresses differ in their high words, and lie in two allocations.
        ("v_and_b32 v3, 1, v0; v_add_nc_u32 v3, s9, v3; v_mov_b32 v2, 8; global_load_b32 v10, v[2:3], off offset:-4", |l, _| if l % 2 == 0 { word(4) } else { 0 }),
        ("s_mov_b32 s20, 24; s_load_b64 s[20:21], s[8:9], s20 offset:-8; v_mov_b32 v10, s21", |_, _| word(20)),
        (buffer!(0, 20, 0x31016000, "s_buffer_load_b64 s[24:25], s[20:23], 16; s_add_u32 s24, s24, s25; v_mov_b32 v10, s24"), |_, _| word(16)),
        (buffer!(0, 40, 0x31016000, "buffer_load_b64 v[9:10], v0, s[20:23], 4 offen"), |l, _| if l <= 28 { word(l + 8) } else { 0 }),
        (buffer!(8, 5, 0x01016000, "buffer_load_b32 v10, v0, s[20:23], 0 idxen offset:4"), |l, _| if l < 5 { word(8 * l + 4) } else { 0 }),
        (buffer!(0, 7, 0x31016000, "buffer_store_b8 v1, v0, s[20:23], 0 offen; global_load_u8 v10, v0, s[8:9]"), |l, _| if l < 7 { 100 + l } else { l }),
        (buffer!(0x4008, 1, 0x20816000, "buffer_load_b32 v10, off, s[20:23], 0 offset:4"), |l, _| word(l / 8 * 64 + 32 + l % 8 * 4)),
    ]);
}

/// Those that the compiler picks only now and then.
#[test]
#[rustfmt::skip]
fn rare_vector_operations() {
    check(&[
        ("v_max3_i32 v10, -1, 5, 3", |_, _| 5),
        ("v_max3_u32 v10, 5, 3, -1", |_, _| !0),
        ("v_min3_i32 v10, 5, 3, -1", |_, _| !0),
        ("v_maxmin_i32 v10, -1, 5, 7", |_, _| 5),
        ("v_maxmin_u32 v10, -1, 5, 7", |_, _| 7),
        ("v_minmax_i32 v10, -1, 5, 3", |_, _| 3),
        ("v_minmax_u32 v10, -1, 5, 3", |_, _| 5),
        ("v_max3_i16 v10.l, -1, 3, 5; v_max3_u16 v10.h, 3, 5, -1", |_, _| 0xffff_0005),
        ("v_min3_i16 v10.l, 5, 3, -1; v_min3_u16 v10.h, -1, 5, 3", |_, _| 0x0003_ffff),
        ("v_max3_f16 v10.l, 1.0, -4.0, 2.0; v_min3_f16 v10.h, 1.0, 2.0, -4.0", |_, _| 0xc400_4000),
        ("v_max3_f32 v2, 1.0, -4.0, 2.0; v_min3_f32 v10, 4.0, 4.0, v2", |_, _| 0x4000_0000),
        ("v_minmax_f32 v10, 4.0, 1.0, 2.0; v_minmax_f16 v10.l, 4.0, 1.0, 2.0", |_, _| 0x4000_4000),
        ("v_mov_b32 v2, 0x4000bc00; v_pk_max_f16 v3, v2, 0; v_pk_min_f16 v10, v3, 1.0 op_sel_hi:[1,0]", |_, _| 0x3c00_0000),
        ("v_add_lshl_u32 v10, v0, 3, 2", |l, _| (l + 3) * 4),
        ("v_bfm_b32 v10, 3, 36", |_, _| 0x70),
        ("v_xad_u32 v2, v0, 5, 1; v_xor3_b32 v10, v2, 3, 9", |l, _| ((l ^ 5) + 1) ^ 10),
        ("v_subrev_nc_u32 v2, v0, v1; v_subrev_co_u32 v10, VCC, 1, v2", |_, _| 99),
        ("v_subrev_f32 v10, 1.0, 2.0; v_subrev_f16 v10.l, 2.0, 1.0", |_, _| 0x3f80_bc00),
        ("v_mad_u16 v10.l, -1, 2, 1 clamp; v_mad_i16 v10.h, v10.h, -16, 1 clamp", |_, _| 0x8000_ffff),
        ("v_pk_mad_i16 v10, v10, -1, 1", |_, _| 0xeeef_dddf),
        ("v_mad_u32_u16 v2, v10.h, -1, 0; v_mad_i32_i16 v10, v10.l, -1, v2", |_, _| 0x1111 * 0xffff - 0x2222),
        ("v_not_b16 v10.h, v10.l; v_cvt_i32_i16 v2, v10.h; v_cvt_u32_u16 v3, v10.h; v_sub_nc_u32 v10, v3, v2", |_, _| 0x1_0000),
        ("v_sad_u8 v2, v10, 0x10102020, 1; v_sad_hi_u8 v10, 3, 1, v2", |_, _| 0x2_0007),
        ("v_sad_u16 v10, v10, 0x12112221, 1", |_, _| 0x102),
        ("v_mov_b32 v2, 0x03020100; v_mov_b32 v3, 0; v_qsad_pk_u16_u8 v[10:11], v[2:3], 1, 1", |_, _| 0x5_0008),
        ("v_mov_b32 v2, 0x03020100; v_mov_b32 v3, 0; v_mqsad_pk_u16_u8 v[10:11], v[2:3], 1, 1", |_, _| 2),
        ("v_sat_pk_u8_i16 v10.l, 0x0100ff00", |_, _| 0x1111_ff00),
        ("v_dot4_u32_u8 v2, v10, v10, 0; v_dot8_i32_iu4 v10, -1, v10, v2 neg_lo:[1,1,0]", |_, _| 2 * (17 * 17 + 34 * 34) - 12),
        ("v_cvt_pk_i16_i32 v10, v10, -1", |_, _| 0xffff_7fff),
        ("v_cvt_pk_u16_u32 v10, 7, v10", |_, _| 0xffff_0007),
        ("v_cvt_pk_i16_f32 v10, -2.0, 4.0", |_, _| 0x0004_fffe),
        ("v_cvt_pk_u16_f32 v10, -2.0, 4.0", |_, _| 0x0004_0000),
        ("v_cvt_pk_norm_u16_f32 v10, 2.0, -1.0", |_, _| 0xffff),
        ("v_cvt_norm_i16_f16 v10.l, -1.0; v_cvt_norm_u16_f16 v10.h, 1.0", |_, _| 0xffff_8001),
        ("v_cvt_floor_i32_f32 v10, -0.5", |_, _| !0),
        ("v_mov_b32 v2, 0x05030000; v_cvt_f32_ubyte2 v3, v2; v_cvt_f32_ubyte3 v2, v2; v_sub_f32 v10, v2, v3", |_, _| 0x4000_0000),
        ("v_pack_b32_f16 v10, -v10.h, 1.0", |_, _| 0x3c00_9111),
        ("v_rcp_f16 v10.l, 4.0; v_rsq_f16 v10.h, 4.0", |_, _| 0x3800_3400),
        ("v_exp_f16 v10.l, -1.0; v_log_f16 v10.h, 4.0", |_, _| 0x4000_3800),
        ("v_sin_f16 v10.l, 0x3400; v_cos_f16 v10.h, 0.5", |_, _| 0xbc00_3c00),
        ("v_frexp_mant_f16 v10.l, 3; v_frexp_exp_i16_f16 v10.h, 3", |_, _| 0xffea_3a00),
        ("v_ldexp_f16 v10.l, 1.0, -16; v_ldexp_f16 v10.h, 1.0, 16", |_, _| 0x7c00_0100),
        ("v_sqrt_f64 v[2:3], 0x40190000; v_fract_f64 v[9:10], -v[2:3]", |_, _| 0x3fe0_0000),
        ("v_mov_b32 v2, 0x40003c00; v_mov_b32 v10, 1.0; v_dot2acc_f32_f16 v10, 2.0, v2", |_, _| 7f32.to_bits()),
        ("v_mov_b32 v2, 0x40003c00; v_dot2_f16_f16 v10.h, v2, v2, v2.l", |_, _| 0x4600_2222),
        ("v_mov_b32 v2, 0x40003f80; v_dot2_bf16_bf16 v10.l, v2, v2, v2.h", |_, _| 0x1111_40e0),
    ]);
}

/// The scalar bit operations. Each case leaves its result in s20, which starts as 0b1100.
#[test]
#[rustfmt::skip]
fn rare_scalar_operations() {
    macro_rules! scalar {
        ($body:literal) => { concat!("s_mov_b64 s[20:21], 12; ", $body, "; v_mov_b32 v10, s20") };
    }
    /// The new EXEC, after 0b1010, goes to the low byte and the saved one above it.
    macro_rules! saving {
        ($name:literal) => { concat!(
            "s_mov_b64 s[24:25], exec; s_mov_b64 exec, 10; s_", $name, "_saveexec_b32 s20, 12; s_and_b32 s21, exec_lo, 0xff
            s_mov_b64 exec, 10; s_", $name, "_saveexec_b64 s[22:23], 12; s_and_b32 s21, s21, exec_lo
            s_mov_b64 exec, s[24:25]; v_lshl_or_b32 v10, s20, 8, s21"
        ) };
    }
    check(&[
        (saving!("xor"), |_, _| 0xa06),
        (saving!("xnor"), |_, _| 0xaf9),
        (saving!("nand"), |_, _| 0xaf7),
        (saving!("nor"), |_, _| 0xaf1),
        (saving!("and_not0"), |_, _| 0xa02),
        (saving!("or_not0"), |_, _| 0xafb),
        (saving!("or_not1"), |_, _| 0xafd),
        (scalar!("s_nand_b32 s20, s20, 10; s_nand_b64 s[20:21], s[20:21], 9"), |_, _| !1),
        (scalar!("s_nor_b32 s20, s20, 10; s_nor_b64 s[20:21], s[20:21], 2"), |_, _| 12),
        (scalar!("s_xnor_b32 s20, s20, 10; s_xnor_b64 s[20:21], s[20:21], 3"), |_, _| 5),
        (scalar!("s_absdiff_i32 s20, -3, s20"), |_, _| 15),
        (scalar!("s_bcnt0_i32_b64 s20, s[20:21]; s_bcnt0_i32_b32 s20, s20"), |_, _| 27),
        (scalar!("s_bfm_b64 s[20:21], s20, 28; s_bfe_u64 s[20:21], s[20:21], 0x8001e"), |_, _| 0xff),
        (scalar!("s_bfm_b32 s20, s20, 4"), |_, _| 0xfff0),
        (scalar!("s_bitset1_b32 s20, 0; s_bitset0_b64 s[20:21], 2; s_bitset1_b64 s[20:21], 37; s_or_b32 s20, s20, s21"), |_, _| 41),
        (scalar!("s_bitcmp1_b32 s20, 34; s_cmov_b32 s20, 1; s_bitcmp1_b64 s[20:21], 32; s_cmov_b64 s[20:21], 2"), |_, _| 1),
        (scalar!("s_cls_i32_i64 s20, -16"), |_, _| 60),
        (scalar!("s_lshl3_add_u32 s20, s20, 1; s_lshl4_add_u32 s21, -1, 0; s_addc_u32 s20, s20, 0"), |_, _| 98),
        (scalar!("s_pack_lh_b32_b16 s21, s20, 0x50000; s_pack_hh_b32_b16 s20, s21, -1"), |_, _| 0xffff_0005),
    ]);
}

//! The encodings of the scalar ALU and of program control.

use super::{Decoder, Result, field, signed_field, unknown};
use crate::control;
use crate::op::{Flow, Handler, Kind, Op, Scalar};
use crate::scalar::{self, Definition};
use crate::wave::sgpr;

impl Decoder<'_> {
    /// Emits an operation whose sources have `codes`, or are `immediate` where there is no code.
    fn scalar_alu(
        &mut self,
        definition: Definition,
        dst: u32,
        codes: [Option<u32>; 2],
        immediate: u32,
    ) -> Result {
        self.named(definition.name);
        let mut op = Op::new(definition.run);
        for (slot, (&kind, code)) in definition.inputs.iter().zip(codes).enumerate() {
            op = match code {
                _ if kind == Kind::None => op,
                Some(code) => op.reading(slot, self.scalar_source(code, kind)?),
                None => op.reading(slot, Scalar::constant(immediate.into())),
            };
        }
        if definition.output != Kind::None {
            op.sdst = self.scalar_target(dst, definition.output.words())?;
        }
        self.emit(op);
        Ok(())
    }

    fn by_fields(&mut self, definition: Definition, word: u32) -> Result {
        let codes = [field(word, 0, 8), field(word, 8, 8)].map(Some);
        self.scalar_alu(definition, field(word, 16, 7), codes, 0)
    }

    pub(super) fn sop2(&mut self, word: u32) -> Result {
        let code = field(word, 23, 7);
        self.by_fields(
            scalar::binary(code).ok_or_else(|| unknown("SOP2", code))?,
            word,
        )
    }

    pub(super) fn sopc(&mut self, word: u32) -> Result {
        let code = field(word, 16, 7);
        self.by_fields(
            scalar::comparison(code).ok_or_else(|| unknown("SOPC", code))?,
            word,
        )
    }

    pub(super) fn sop1(&mut self, word: u32) -> Result {
        let (src, code, dst) = (field(word, 0, 8), field(word, 8, 8), field(word, 16, 7));
        let (name, kind) = match code {
            64 => ("s_movrels_b32", Kind::B32),
            65 => ("s_movrels_b64", Kind::B64),
            66 => ("s_movreld_b32", Kind::B32),
            67 => ("s_movreld_b64", Kind::B64),
            71 => ("s_getpc_b64", Kind::B64),
            72 => ("s_setpc_b64", Kind::B64),
            73 => ("s_swappc_b64", Kind::B64),
            76 => ("s_sendmsg_rtn_b32", Kind::B32),
            77 => ("s_sendmsg_rtn_b64", Kind::B64),
            _ => {
                let definition = scalar::unary(code).ok_or_else(|| unknown("SOP1", code))?;
                return self.by_fields(definition, word);
            }
        };
        self.named(name);
        let run: Handler = match (code, src) {
            (64 | 65, _) => control::move_from_relative,
            (66 | 67, _) => control::move_to_relative,
            (71, _) => scalar::unary(1).expect("s_mov_b64").run,
            (72 | 73, _) => control::call,
            (_, 128) => control::get_doorbell,
            (_, 131) => control::get_realtime,
            _ => return Err(format!("message {src}")),
        };
        let source = match code {
            71 | 76 | 77 => Scalar::constant(self.end()),
            _ => self.scalar_source(src, kind)?,
        };
        let mut op = Op::new(run).reading(0, source);
        (op.aux, op.constants[1]) = (kind.words().into(), self.end());
        if code != 72 {
            op.sdst = self.scalar_target(dst, kind.words())?;
        }
        self.emit(op);
        self.ends_trace = matches!(code, 72 | 73);
        Ok(())
    }

    pub(super) fn sopk(&mut self, word: u32) -> Result {
        #[rustfmt::skip]
        const NAMES: [&str; 28] = [
            "s_movk_i32", "s_version", "s_cmovk_i32", "s_cmpk_eq_i32", "s_cmpk_lg_i32",
            "s_cmpk_gt_i32", "s_cmpk_ge_i32", "s_cmpk_lt_i32", "s_cmpk_le_i32", "s_cmpk_eq_u32",
            "s_cmpk_lg_u32", "s_cmpk_gt_u32", "s_cmpk_ge_u32", "s_cmpk_lt_u32", "s_cmpk_le_u32",
            "s_addk_i32", "s_mulk_i32", "s_getreg_b32", "s_setreg_b32", "s_setreg_imm32_b32",
            "s_call_b64", "", "", "", "s_waitcnt_vscnt", "s_waitcnt_vmcnt", "s_waitcnt_expcnt",
            "s_waitcnt_lgkmcnt",
        ];
        let (code, register) = (field(word, 23, 5), field(word, 16, 7));
        let name = NAMES.get(code as usize).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| unknown("SOPK", code))?;
        self.named(name);
        let (first, second) = ([None, None], [Some(register), None]);
        let (definition, codes) = match code {
            0 | 2 => (scalar::unary(code), first),
            3..=14 => (scalar::comparison(code - 3), second),
            15 => (scalar::binary(2), second),
            16 => (scalar::binary(44), second),
            17..=19 => return self.hardware_register(code, register, word),
            20 => {
                let mut op = Op::new(control::call);
                op.constants = [self.branch_target(word), self.end()];
                op.sdst = self.scalar_target(register, 2)?;
                self.emit_last(op);
                return Ok(());
            }
            1 => return Ok(()),
            _ => {
                if code == 24 {
                    self.emit(Op::new(control::await_stores));
                }
                return self.sgpr(register, 1, sgpr::ZERO).map(drop);
            }
        };
        let immediate = match code {
            9..=14 => field(word, 0, 16),
            _ => signed_field(word, 16) as u32,
        };
        self.scalar_alu(
            definition.expect("in the table"),
            register,
            codes,
            immediate,
        )?;
        self.named(name);
        Ok(())
    }

    fn hardware_register(&mut self, code: u32, register: u32, word: u32) -> Result {
        let (id, offset, last) = (field(word, 0, 6), field(word, 6, 5), field(word, 11, 5));
        let bits = u32::MAX >> (31 - last) << offset;
        let run: Handler = match (code, id) {
            (17, 1) => control::get_mode,
            (17, 23) => control::get_place,
            (17, 29) => control::get_cycles,
            (18, 1) => {
                let value = self.scalar_source(register, Kind::B32)?;
                return self.set_mode(value, bits);
            }
            (19, 1) => {
                let value = self.literal()?;
                return self.set_mode(Scalar::constant(value.into()), bits);
            }
            _ => return Err(format!("hardware register {id}")),
        };
        let mut op = Op::new(run);
        (op.sdst, op.aux) = (self.scalar_target(register, 1)?, bits);
        self.emit(op);
        Ok(())
    }

    fn set_mode(&mut self, value: Scalar, bits: u32) -> Result {
        let mut op = Op::new(control::set_mode).reading(0, value);
        (op.aux, op.constants[1]) = (bits, self.end());
        self.emit_last(op);
        Ok(())
    }

    fn branch_target(&self, word: u32) -> u64 {
        self.end()
            .wrapping_add_signed(i64::from(signed_field(word, 16)) * 4)
    }

    pub(super) fn sopp(&mut self, word: u32) -> Result {
        let (code, immediate) = (field(word, 16, 7), field(word, 0, 16));
        self.named(match code {
            0 => "s_nop",
            3 => "s_sleep",
            4 => "s_set_inst_prefetch_distance",
            5 => "s_clause",
            7 => "s_delay_alu",
            8 => "s_waitcnt_depctr",
            9 => "s_waitcnt",
            10 => "s_wait_idle",
            16 => "s_trap",
            17 => "s_round_mode",
            18 => "s_denorm_mode",
            31 => "s_code_end",
            32 => "s_branch",
            33 => "s_cbranch_scc0",
            34 => "s_cbranch_scc1",
            35 => "s_cbranch_vccz",
            36 => "s_cbranch_vccnz",
            37 => "s_cbranch_execz",
            38 => "s_cbranch_execnz",
            48 => "s_endpgm",
            52 => "s_wakeup",
            53 => "s_setprio",
            54 => "s_sendmsg",
            56 => "s_incperflevel",
            57 => "s_decperflevel",
            58 => "s_ttracedata",
            59 => "s_ttracedata_imm",
            60 => "s_icache_inv",
            61 => "s_barrier",
            _ => return Err(unknown("SOPP", code)),
        });
        let (target, wide) = (self.branch_target(word), self.shape.halves == 2);
        let constant = Scalar::constant(immediate.into());
        match (code, immediate & 0xff) {
            (3, _) => self.emit(Op::new(|_, _, _| Flow::Sleep)),
            (10, _) => self.emit(Op::new(control::await_stores)),
            // Without a debugger, the runtime's handler returns from a debug trap.
            (16, 3) => {}
            (16, aux) => self.emit_last(Op {
                aux,
                ..Op::new(control::trap)
            }),
            (17, _) => self.set_mode(constant, 0x0f)?,
            (18, _) => self.set_mode(constant, 0xf0)?,
            (31, _) => return Err("the wave has run past its code".into()),
            (32, _) => self.emit_last(control::branch(target)),
            (33 | 34, _) => self.emit(control::branch_if(target, sgpr::SCC, false, code == 34)),
            (35 | 36, _) => self.emit(control::branch_if(target, sgpr::VCC, wide, code == 36)),
            (37 | 38, _) => self.emit(control::branch_if(target, sgpr::EXEC, wide, code == 38)),
            (48, _) => self.emit_last(Op::new(|_, _, _| Flow::End)),
            (54, 1) => self.emit(Op::new(control::interrupt)),
            // This one gives the VGPRs back early.
            (54, 3) => {}
            (54, message) => return Err(format!("message {message}")),
            (61, _) => self.emit(Op::new(|_, _, _| Flow::Barrier)),
            // The rest wait or give hints.
            _ => {}
        }
        Ok(())
    }
}

//! Writes random kernels that are free of races and of undefined behaviour.

use crate::Case;
use fastrand::Rng;

const START: &str = "KERNEL {
local uint shared[MAX_GROUP], tally[8];
uint v0 = IN(GID), v1 = GID, v2 = LID, v3 = limit, u0 = limit, u1 = get_group_id(0);
uint own[8] = {0};
ulong wide = get_global_id(0);
float real = GID;
uint4 quad = (uint4)(GID, 1, limit, v0);
uchar4 bytes = as_uchar4(v0);
";

const SET_UP_LOCAL: &str = "shared[LID] = v0;
for (uint at = LID; at < 8; at += GROUP) tally[at] = 0;
barrier(CLK_LOCAL_MEM_FENCE);
";

const FINISH: &str = "OUT(0) = v0 ^ v1 * 3 ^ v2 * 5 ^ v3 * 7 ^ u0 ^ u1;
OUT(1) = wide ^ wide >> 32 ^ as_uint(real) ^ as_uint(bytes);
OUT(2) = quad.x + quad.y * 3 + quad.z * 5 + quad.w * 7 + own[v0 % 8] + own[u0 % 8];
}
";

/// Near the ends of ranges, where indices wrap.
const CONSTANTS: [u32; 16] = [
    0,
    1,
    2,
    3,
    4,
    7,
    16,
    31,
    32,
    64,
    100,
    250,
    0x7ff5,
    0xfff9,
    0x7fff_fff3,
    0xffff_fffb,
];

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Scope {
    depth: u32,
    /// The whole group gets here together, so barriers are allowed.
    together: bool,
    /// Whether it is in a loop, and whether that one's work-items must stay together.
    in_loop: Option<bool>,
    loops: u32,
}

struct Generator {
    random: Rng,
    barriers: bool,
    waves: bool,
    /// Leaves out what GPUs may schedule in another way.
    portable: bool,
}

pub fn generate(seed: u64) -> Case {
    let mut random = Rng::with_seed(seed);
    let (barriers, waves, portable) = (random.u8(..3) > 0, random.u8(..3) == 0, random.bool());
    let mut generator = Generator {
        random,
        barriers,
        waves,
        portable,
    };
    let body = generator.block(
        Scope {
            depth: 0,
            together: true,
            in_loop: None,
            loops: 0,
        },
        7,
    );
    let text = [
        START,
        if barriers { SET_UP_LOCAL } else { "" },
        &body,
        FINISH,
    ]
    .concat();
    Case {
        name: format!("seed {seed}"),
        text,
        vectorizes: true,
        portable,
    }
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn constant(&mut self) -> String {
        format!("{}u", self.pick(&CONSTANTS))
    }

    /// A `uint` that is the same in the whole group.
    fn uniform(&mut self) -> String {
        match self.random.u8(..6) {
            0 => self.constant(),
            1 => format!("IN({})", self.uniform()),
            2 => format!(
                "({} {} {})",
                self.uniform(),
                self.pick(&["+", "*", "^"]),
                self.uniform()
            ),
            _ => self.pick(&["u0", "u1", "limit", "GROUP"]).into(),
        }
    }

    /// A `uint` that mostly steps evenly from lane to lane.
    fn linear(&mut self) -> String {
        match self.random.u8(..12) {
            0 | 1 => format!("({} + {})", self.linear(), self.uniform()),
            2 => format!("({} - {})", self.uniform(), self.linear()),
            3 => format!("({} * {}u)", self.linear(), self.pick(&[2, 3, 4, 8, 100])),
            4 => format!(
                "({} {} {}u)",
                self.linear(),
                self.pick(&[">>", "<<"]),
                self.pick(&[1, 2, 3, 4, 5, 6])
            ),
            5 => format!(
                "({} {} {}u)",
                self.linear(),
                self.pick(&["&", "|", "/", "%"]),
                self.pick(&[3, 8, 15, 31, 32, 96, 255, 1020, 0xffff_ffe0u32])
            ),
            6 => format!(
                "(uint)({})({} + {})",
                self.pick(&["uchar", "char", "short", "ushort"]),
                self.linear(),
                self.constant()
            ),
            _ => self
                .pick(&[
                    "GID",
                    "LID",
                    "(uint)get_local_id(0)",
                    "(uint)get_global_id(0)",
                    "v1",
                    "v2",
                    "(uint)wide",
                ])
                .into(),
        }
    }

    fn value(&mut self, depth: u32) -> String {
        let inner = |generator: &mut Self| generator.value(depth + 1);
        match self.random.u8(..if depth > 2 { 6 } else { 20 }) {
            0 => self.uniform(),
            1 | 2 => self.linear(),
            3 | 4 => format!("v{}", self.random.u8(..4)),
            5 => self
                .pick(&[
                    "quad.y",
                    "quad.w",
                    "(uint)bytes.z",
                    "(uint)(wide >> 13)",
                    "as_uint(real)",
                    "(uint)get_local_id(1)",
                ])
                .into(),
            6..=8 => format!(
                "({} {} {})",
                inner(self),
                self.pick(&["+", "-", "*", "^", "&", "|"]),
                inner(self)
            ),
            9 => format!(
                "({} {} ({} | 1))",
                inner(self),
                self.pick(&["/", "%"]),
                inner(self)
            ),
            10 => format!(
                "({} ? {} : {})",
                self.condition(depth + 1),
                inner(self),
                inner(self)
            ),
            11 => format!("IN({})", inner(self)),
            12 | 13 => format!("IN({})", self.linear()),
            14 => format!("own[{} % 8]", inner(self)),
            15 => format!(
                "(uint)((global const {} *)in)[{} % 1024]",
                self.pick(&["uchar", "short", "ulong"]),
                self.linear()
            ),
            16 => format!(
                "{}({}, {})",
                self.pick(&["min", "rotate", "mul_hi", "add_sat"]),
                inner(self),
                inner(self)
            ),
            17 => format!(
                "in[{}({} % 4096, {} % 4096)]",
                self.pick(&["min", "max"]),
                self.linear(),
                self.uniform()
            ),
            18 => format!(
                "fields(in + {} % 512 * {})",
                inner(self),
                self.pick(&[1, 3, 4, 7])
            ),
            _ => format!(
                "(uint)((long)(int)({} + {}) >> {})",
                self.linear(),
                self.constant(),
                self.pick(&[1, 31, 40])
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let order = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        match self.random.u8(..8) {
            0 => format!("{} % 3 {order} 1", self.uniform()),
            1 | 2 => format!("{} {order} {}", self.linear(), self.uniform()),
            3 => format!(
                "({0}){1} {order} ({0}){2}",
                self.pick(&["int", "short", "long)(int", "ulong"]),
                self.uniform(),
                self.linear()
            ),
            4 => format!(
                "({} {} {})",
                self.condition(depth + 1),
                self.pick(&["&&", "||"]),
                self.condition(depth + 1)
            ),
            _ => format!("{} % 5 {order} 2", self.value(depth + 1)),
        }
    }

    fn block(&mut self, scope: Scope, most: u8) -> String {
        (0..self.random.u8(most.div_ceil(2)..=most))
            .map(|_| self.statement(scope) + "\n")
            .collect()
    }

    fn statement(&mut self, scope: Scope) -> String {
        let target = format!("v{}", self.random.u8(..4));
        match self.random.u8(..20) {
            0..=3 if scope.depth < 4 => self.branch(scope),
            4..=6 if scope.depth < 4 && scope.loops < 2 => self.repeat(scope),
            7 | 8 => self.leave(scope),
            9..=11 if self.barriers && scope.together => match self.random.u8(..3) {
                0 => format!(
                    "atomic_add(&tally[{} % 8], {}); barrier(1); {target} += tally[LID % 8]; barrier(1);",
                    self.value(2),
                    self.value(2)
                ),
                _ => format!(
                    "if ({}) shared[LID] = {}; barrier(1); {target} += shared[{} % GROUP]; barrier(1);",
                    self.condition(1),
                    self.value(1),
                    self.linear()
                ),
            },
            12..=14 if self.waves && (scope.together || !self.portable) => match self.random.bool()
            {
                true => format!("{target} ^= ballot({});", self.condition(1)),
                false => format!(
                    "{target} += shuffled({}, {});",
                    self.value(1),
                    self.value(2)
                ),
            },
            15 if scope.together => format!("u{} += {};", self.random.u8(..2), self.uniform()),
            _ => self.assignment(&target),
        }
    }

    fn assignment(&mut self, target: &str) -> String {
        let value = self.value(0);
        match self.random.u8(..17) {
            0 => format!("own[{} % 8] += {value};", self.value(2)),
            1 => format!("own[{} % 8] = {value};", self.uniform()),
            2 => format!("OUT(3) += {value};"),
            3 => format!(
                "out[4 * ITEMS + 2 * GID + {}] = {value};",
                self.random.u8(..2)
            ),
            4 => format!("out[7 * ITEMS - 1 - GID] ^= {value};"),
            5 => format!("((global uchar4 *)out)[7 * ITEMS + GID] = bytes += (uchar){value};"),
            6 => format!(
                "((global uint4 *)out)[2 * ITEMS + GID] = quad; quad = quad.yzwx + {value};"
            ),
            7 => format!("quad += vload4({} % 1024, in);", self.linear()),
            8 => format!("((global ushort *)&out[12 * ITEMS])[GID] += {value};"),
            9 => format!("atomic_add(&counters[{} % 32], {value});", self.value(3)),
            10 => format!(
                "atomic_max(&counters[32 + {} % 32], {value});",
                self.uniform()
            ),
            11 => format!("wide += ({}){value};", self.pick(&["int", "uint"])),
            12 => format!("real = real * 0.5f + {value} % 1000;"),
            13 => format!("{target} += {};", self.uniform()),
            14 => format!(
                "out[14 * ITEMS + 2 * GID + 1] += {value}; out[14 * ITEMS + 2 * GID] = {target};"
            ),
            _ => format!("{target} = {value};"),
        }
    }

    fn branch(&mut self, scope: Scope) -> String {
        let together = scope.together && self.random.bool();
        let inner = Scope {
            depth: scope.depth + 1,
            together,
            ..scope
        };
        let condition = if together {
            format!("{} % 3", self.uniform())
        } else {
            self.condition(0)
        };
        match self.random.u8(..5) {
            // A `break` in a case would only leave the switch.
            0 if !together => {
                let inner = Scope {
                    in_loop: None,
                    ..inner
                };
                let cases: String = (0..3)
                    .map(|case| {
                        format!(
                            "case {case}:\n{}{}\n",
                            self.block(inner, 2),
                            self.pick(&["break;", "break;", ";"])
                        )
                    })
                    .collect();
                format!("switch ({} % 4) {{\n{cases}}}", self.value(2))
            }
            1 | 2 => format!(
                "if ({condition}) {{\n{}}} else {{\n{}}}",
                self.block(inner, 3),
                self.block(inner, 3)
            ),
            _ => format!("if ({condition}) {{\n{}}}", self.block(inner, 3)),
        }
    }

    fn repeat(&mut self, scope: Scope) -> String {
        let together = scope.together && self.random.bool();
        let inner = Scope {
            depth: scope.depth + 1,
            together,
            in_loop: Some(together),
            loops: scope.loops + 1,
        };
        let count = if together || self.random.bool() {
            self.uniform()
        } else {
            self.value(2)
        };
        let (counter, target) = (format!("i{}", scope.loops), self.random.u8(..4));
        format!(
            "for (uint {counter} = 0, end = {count} % 6; {counter} < end; {counter}++) {{\n{}v{target} += {counter};\n}}",
            self.block(inner, 4)
        )
    }

    fn leave(&mut self, scope: Scope) -> String {
        let jump = self.pick(&["break", "continue"]);
        match scope.in_loop {
            Some(false) => format!("if ({}) {jump};", self.condition(1)),
            Some(true) if scope.together => format!("if ({} % 4 == 0) {jump};", self.uniform()),
            // With threads gone, GPUs need not bring the rest of a wave together again.
            _ if self.portable && (self.waves || self.barriers) => String::new(),
            _ => format!(
                "if ({} && {}) {{ OUT(13) = v0 + v2; return; }}",
                self.condition(1),
                self.condition(1)
            ),
        }
    }
}

//! Runs OpenCL C on a device.

use std::cell::Cell;
use std::fmt::Write;

use rocclr::{
    Allocation, Command, Device, Grid, MemoryKind, Operation, Program, Queue, QueueOptions, Source,
    Transfer,
};

use crate::types::Type;

/// Every device that is present. A line on standard error names the kinds that are not.
pub fn devices() -> impl Iterator<Item = &'static Device> {
    clr_test_support::devices();
    rocclr::devices().iter().copied()
}

/// `bits(x)` is the word in which the host keeps a scalar: see [`Type`].
const PRELUDE: &str = "
#define BITS(T, value) static __attribute__((overloadable)) ulong bits(T x) { return value; }
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
BITS(half, as_ushort(x))
BITS(int, x) BITS(uint, x) BITS(long, x) BITS(ulong, x) BITS(float, as_uint(x)) BITS(double, as_ulong(x))
";

/// Without generic pointers, as in the OpenCL driver, calls reach the overloads for each address space.
const NAMED_SPACES: &str =
    "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue";

/// Runs a kernel with the statements `body`, and returns what it left in `global ulong *data`.
pub fn run(device: &'static Device, body: &str, grid: Grid, mut data: Vec<u64>) -> Vec<u64> {
    let text = format!("{PRELUDE}kernel void test(global ulong *data) {{\n{body}\n}}\n");
    let source = Source {
        text: text.clone().into_bytes(),
        args: vec!["-cl-std=CL3.0".into(), NAMED_SPACES.into()],
        directory: "/".into(),
        ..Source::default()
    };
    let (host, size) = (data.as_mut_ptr() as u64, size_of_val(&*data));
    let attempt = || -> rocclr::Result<()> {
        let memory = Allocation::new(device, size, MemoryKind::Device)?;
        let kernel = Program::compile(&source)?.kernel("test")?;
        let launch = kernel.launch(device, grid, &memory.address().to_le_bytes(), 0)?;
        let queue = Queue::new(device, QueueOptions::default())?;
        for operation in [
            Operation::Copy(Transfer::linear(host, memory.address(), size, true)),
            Operation::Launch(launch),
            Operation::Copy(Transfer::linear(memory.address(), host, size, true)),
        ] {
            let mut command = Command::new(operation);
            command.blocking = true;
            // SAFETY: the command blocks, and `data` and `memory` both hold `size` bytes.
            unsafe { queue.enqueue(command) }?;
        }
        Ok(())
    };
    attempt().unwrap_or_else(|error| panic!("on {device:?}: {error}\n{text}"));
    data
}

/// A one-dimensional launch.
pub fn line(groups: usize, size: usize) -> Grid {
    Grid::new([groups as u32, 1, 1], [size as u32, 1, 1])
}

/// An operand of expressions, with its value for each work-item.
pub struct Operand {
    pub name: &'static str,
    pub of_type: Type,
    pub values: Vec<u64>,
}

/// The value of each expression for each work-item. `setup` holds statements that come before them.
pub fn evaluate_in(
    device: &'static Device,
    grid: Grid,
    operands: &[Operand],
    setup: &str,
    expressions: &[impl AsRef<str>],
) -> Vec<Vec<u64>> {
    let sizes = grid.group_count.iter().chain(&grid.group_size);
    let items = sizes.product::<u32>() as usize;
    let mut body = "size_t item = get_global_linear_id();\n".to_owned();
    let mut data = Vec::new();
    for operand in operands {
        assert_eq!(operand.values.len(), items);
        let (name, of_type) = (operand.name, operand.of_type.name);
        let value = operand
            .of_type
            .read(&format!("data[{} + item]", data.len()));
        writeln!(body, "{of_type} {name} = {value};").unwrap();
        data.extend(&operand.values);
    }
    body += setup;
    let results = data.len();
    for expression in expressions {
        let (start, expression) = (data.len(), expression.as_ref());
        writeln!(body, "data[{start} + item] = bits(({expression}));").unwrap();
        data.resize(start + items, 0xbad0_bad0_bad0_bad0);
    }
    let data = run(device, &body, grid, data);
    data[results..].chunks(items).map(Vec::from).collect()
}

/// A launch with a work-item for each value of the operands, whose number is a multiple of 64.
pub fn line_for(operands: &[Operand]) -> Grid {
    line(operands[0].values.len() / 64, 64)
}

thread_local! {
    static WAVE_SIZE: Cell<usize> = const { Cell::new(0) };
}

/// For expected values: the size of a whole sub-group on the device whose results are being checked.
pub fn wave() -> usize {
    WAVE_SIZE.get()
}

/// What an expression should give for a work-item; `None` where OpenCL leaves that open.
type Expected<'a> = Box<dyn Fn(usize) -> Option<u64> + 'a>;

/// Expressions with exactly known values, evaluated in one kernel.
#[derive(Default)]
pub struct Checks<'a> {
    expressions: Vec<String>,
    expected: Vec<Expected<'a>>,
}

impl<'a> Checks<'a> {
    pub fn add(&mut self, expression: impl Into<String>, expected: impl Fn(usize) -> u64 + 'a) {
        self.add_partial(expression, move |item| Some(expected(item)));
    }

    pub fn add_partial(
        &mut self,
        expression: impl Into<String>,
        expected: impl Fn(usize) -> Option<u64> + 'a,
    ) {
        self.expressions.push(expression.into());
        self.expected.push(Box::new(expected));
    }

    /// Panics with the first wrong value of each expression, on any device.
    pub fn verify(&self, grid: Grid, operands: &[Operand], setup: &str) {
        let mut report = String::new();
        for device in devices() {
            WAVE_SIZE.set(device.info().wave_size as usize);
            let columns = evaluate_in(device, grid, operands, setup, &self.expressions);
            for ((expression, expected), column) in
                self.expressions.iter().zip(&self.expected).zip(columns)
            {
                let mut defined = (0..column.len())
                    .filter_map(|item| Some((item, column[item], expected(item)?)))
                    .peekable();
                assert!(defined.peek().is_some(), "{expression} is never checked");
                let Some((item, got, wanted)) = defined.find(|(_, got, wanted)| got != wanted)
                else {
                    continue;
                };
                let _ = write!(report, "\n{device:?}: {expression} is {got:#x}");
                let _ = write!(report, ", not {wanted:#x}, in item {item}");
                for operand in operands {
                    let (name, value) = (operand.name, operand.values[item]);
                    let _ = write!(report, ", {} {name} = {value:#x}", operand.of_type.name);
                }
            }
        }
        assert!(report.is_empty(), "{report}");
    }
}

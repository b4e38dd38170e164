//! The kernels and variables that executables register, known by their addresses on the host.
//!
//! Registering only notes addresses. A bundle is read when a device first needs something in it.

use crate::boundary::{Handle, Out, Pointer, Text};
use crate::code::module;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::kernel::function::Wishes;
use crate::memory::allocation::{self, ATTACH_GLOBAL};
use crate::memory::ranges::{self, Block, Owner};
use crate::process;
use parking_lot::Mutex;
use rocclr::{Kernel, MemoryKind, Program, Transfer};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::sync::Arc;

entry_points! {
    __hipRegisterFatBinary(wrapper: Pointer) -> BinaryId => register(wrapper);
    __hipRegisterFunction(
        binary: BinaryId, host: Pointer, _function: Pointer, name: Text, _thread_limit: i32,
        _thread: Pointer, _block: Pointer, _block_size: Pointer, _grid_size: Pointer, _warp_size: Pointer,
    ) => add_symbol(binary.get()?, host, name, Kind::Kernel);
    __hipRegisterVar(
        binary: BinaryId, host: Pointer, _host_name: Pointer, name: Text,
        _external: i32, _size: usize, _constant: i32, _global: i32,
    ) => add_symbol(binary.get()?, host, name, Kind::Variable);
    __hipRegisterManagedVar(
        binary: BinaryId, pointer: Out<Pointer>, initial: Pointer, name: Text, size: usize, _alignment: u32,
    ) => pointer.set_with(|| add_managed(&*binary.get()?, initial, name, size));
    __hipUnregisterFatBinary(binary: BinaryId) => unregister(binary);
}

type BinaryId = Handle<Binary>;

/// What clang passes to `__hipRegisterFatBinary`.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    bundle: Pointer,
}

const WRAPPER_MAGIC: u32 = u32::from_be_bytes(*b"HIPF");

/// The device code of one object file.
pub struct Binary {
    bundle: Pointer,
    /// The host addresses of its symbols.
    symbols: Mutex<Vec<Pointer>>,
    /// Its `__managed__` variables. The device's symbol of each name holds the variable's address.
    managed: Mutex<Vec<(Text, Pointer)>>,
}

object!(Binary, b'B', "registered binary");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Kernel,
    Variable,
}

#[derive(Clone)]
struct Symbol {
    binary: Arc<Binary>,
    name: Text,
    kind: Kind,
}

/// Each object that instantiates a template registers it at the same address. The first is used.
static SYMBOLS: Mutex<FxHashMap<Pointer, SmallVec<[Symbol; 1]>>> =
    Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

/// What one device has loaded.
#[derive(Default)]
pub struct Loaded {
    /// By the address of the bundle.
    programs: FxHashMap<Pointer, Arc<Program>>,
    kernels: FxHashMap<Pointer, Kernel>,
    /// By the kernel's address on the host.
    pub wishes: FxHashMap<Pointer, Wishes>,
}

fn register(wrapper: Pointer) -> Result<BinaryId> {
    process::check_fork()?;
    // SAFETY: clang passes its wrapper.
    match unsafe { wrapper.cast::<Wrapper>().as_ref() } {
        Some(&Wrapper {
            magic: WRAPPER_MAGIC,
            version: 1,
            bundle,
        }) if !bundle.is_null() => Handle::new(Arc::new(Binary {
            bundle,
            symbols: Mutex::default(),
            managed: Mutex::default(),
        })),
        _ => {
            Err(Code::InvalidImage
                .explained("the program registers device code in an unknown form"))
        }
    }
}

fn add_symbol(binary: Arc<Binary>, host: Pointer, name: Text, kind: Kind) -> Result<()> {
    binary.symbols.lock().push(host);
    SYMBOLS
        .lock()
        .entry(host)
        .or_default()
        .push(Symbol { binary, name, kind });
    Ok(())
}

/// Makes a managed variable at once, since the host uses it without any call.
fn add_managed(binary: &Binary, initial: Pointer, name: Text, size: usize) -> Result<Pointer> {
    let made = Context::current().and_then(|context| {
        Ok((
            context,
            allocation::obtain(context, size, MemoryKind::Managed)?,
        ))
    });
    let (context, allocation) = match made {
        Ok(made) => made,
        Err(code) => {
            // With no device to share it with, the host keeps using the initial value's storage.
            code.explained(format_args!(
                "no device can use the managed variable {name:?}"
            ));
            return Ok(initial);
        }
    };
    let address = allocation.address();
    // SAFETY: clang passes `size` bytes, and the host can write the new managed memory.
    unsafe {
        Pointer(address)
            .cast::<u8>()
            .copy_from_nonoverlapping(initial.cast(), size)
    };
    ranges::insert(Block {
        address,
        size,
        context,
        flags: ATTACH_GLOBAL,
        owner: Owner::Managed(allocation),
    });
    binary.managed.lock().push((name, Pointer(address)));
    Ok(Pointer(address))
}

fn unregister(id: BinaryId) -> Result<()> {
    // Destructors that run later in the exit may still launch kernels.
    if process::is_exiting() || process::is_forked() {
        return Ok(());
    }
    let binary = id.remove()?;
    let hosts = std::mem::take(&mut *binary.symbols.lock());
    let mut symbols = SYMBOLS.lock();
    for host in &hosts {
        let others = symbols.entry(*host).or_default();
        others.retain(|symbol| !Arc::ptr_eq(&symbol.binary, &binary));
        if others.is_empty() {
            symbols.remove(host);
        }
    }
    drop(symbols);

    let mut programs = Vec::new();
    let managed = binary.managed.lock().clone();
    for context in process::started_contexts() {
        let mut loaded = context.loaded.write();
        hosts.iter().for_each(|host| {
            loaded.kernels.remove(host);
            loaded.wishes.remove(host);
        });
        let program = loaded.programs.remove(&binary.bundle);
        drop(loaded);
        if program.is_some() || !managed.is_empty() {
            context.finish()?;
        }
        programs.extend(program);
    }
    programs.iter().for_each(ranges::remove_variables);
    managed
        .into_iter()
        .for_each(|(_, address)| drop(ranges::remove(address)));
    Ok(())
}

impl Binary {
    fn program(&self, context: &Context) -> Result<Arc<Program>> {
        if let Some(program) = context.loaded.read().programs.get(&self.bundle) {
            return Ok(program.clone());
        }
        // SAFETY: the bundle is part of a program that is still registered.
        let program = module::open(context, unsafe { module::bundle_at(self.bundle) })?;
        for (name, Pointer(address)) in self.managed.lock().clone() {
            let (slot, _) = program.variable(context.device, &name.get()?.to_string_lossy())?;
            let transfer =
                Transfer::linear(&raw const address as u64, slot, size_of_val(&address), true);
            // SAFETY: both sides hold one address.
            unsafe { context.device.copy(&transfer) }?;
        }
        // Of threads that load it at once, all use the first one's.
        Ok(context
            .loaded
            .write()
            .programs
            .entry(self.bundle)
            .or_insert(program)
            .clone())
    }
}

/// The program and the name on the device of what the host knows as `host`.
fn locate(
    context: &Context,
    host: Pointer,
    kind: Kind,
    missing: Code,
) -> Result<(Arc<Program>, String)> {
    let symbol = SYMBOLS.lock().get(&host).map(|symbols| symbols[0].clone());
    let symbol = symbol.filter(|symbol| symbol.kind == kind);
    let symbol =
        symbol.ok_or_else(|| missing.because(format_args!("{host:?} is not registered as one")))?;
    Ok((
        symbol.binary.program(context)?,
        symbol.name.get()?.to_string_lossy().into_owned(),
    ))
}

/// The kernel whose address on the host is `host`.
pub fn kernel(context: &Context, host: Pointer) -> Result<Kernel> {
    if let Some(kernel) = context.loaded.read().kernels.get(&host) {
        return Ok(kernel.clone());
    }
    let (program, name) = locate(context, host, Kind::Kernel, Code::InvalidDeviceFunction)?;
    let kernel = program
        .kernel(&name)
        .map_err(|error| Code::InvalidDeviceFunction.explained(error))?;
    context.loaded.write().kernels.insert(host, kernel.clone());
    Ok(kernel)
}

/// The memory of the variable whose address on the host is `host`.
pub fn variable(context: &'static Context, host: Pointer) -> Result<Block> {
    let managed =
        |block: &Block| matches!(block.owner, Owner::Managed(_)) && block.address == host.0;
    if let Some(block) = ranges::find(host)?.filter(managed) {
        return Ok(block);
    }
    let (program, name) = locate(context, host, Kind::Variable, Code::InvalidSymbol)?;
    let block = ranges::add_variable(context, &program, &name);
    block.map_err(|code| {
        if code == Code::NotFound {
            Code::InvalidSymbol
        } else {
            code
        }
    })
}

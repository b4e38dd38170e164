//! The kernels and variables that executables register, known by their addresses on the host.
//!
//! Registering only notes addresses. A bundle is read when a device first needs something in it.

use super::binary::{Binary, Bytes};
use super::function::{Function, FunctionId, Handles, Origin};
use super::{image, managed};
use crate::boundary::{Handle, Out, Pointer, Text};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::kernel::function::Wishes;
use crate::memory::ranges::{self, Block, Owner};
use crate::process;
use parking_lot::Mutex;
use rocclr::{Kernel, Program};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

entry_points! {
    __hipRegisterFatBinary(wrapper: Pointer) -> RegistrationId => register(wrapper);
    __hipRegisterFunction(
        owner: RegistrationId, host: Pointer, _function: Pointer, name: Text, _thread_limit: i32,
        _thread: Pointer, _block: Pointer, _block_size: Pointer, _grid_size: Pointer, _warp_size: Pointer,
    ) => add_symbol(owner, host, name, Kind::Kernel);
    __hipRegisterVar(
        owner: RegistrationId, host: Pointer, _host_name: Pointer, name: Text,
        _external: i32, _size: usize, _constant: i32, _global: i32,
    ) => add_symbol(owner, host, name, Kind::Variable);
    __hipRegisterTexture(
        owner: RegistrationId, host: Pointer, _host_name: Pointer, name: Text,
        _shape: i32, _normalized: i32, _external: i32,
    ) => add_symbol(owner, host, name, Kind::Variable);
    __hipRegisterSurface(
        owner: RegistrationId, host: Pointer, _host_name: Pointer, name: Text, _shape: i32, _external: i32,
    ) => add_symbol(owner, host, name, Kind::Variable);
    __hipRegisterManagedVar(
        owner: RegistrationId, pointer: Out<Pointer>, initial: Pointer, name: Text, size: usize, _alignment: u32,
    ) => pointer.set_with(|| add_managed(&owner.get()?.binary, initial, name, size));
    __hipUnregisterFatBinary(owner: RegistrationId) => unregister(owner);

    hipGetFuncBySymbol(function: Out<FunctionId>, host: Pointer) => function.set_with(|| function_at(host));
    hipKernelNameRefByPtr(host: Pointer, _stream: Pointer) -> Text => Ok(find(host, Kind::Kernel)?.name);
}

type RegistrationId = Handle<Registration>;

/// What one object file has registered, or with `-fgpu-rdc` all those of one executable.
struct Registration {
    binary: Arc<Binary>,
    /// The host addresses of its symbols.
    hosts: Mutex<Vec<Pointer>>,
}

object!(Registration, b'B', "registered binary");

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

/// By the address of the initial value. The objects that register one variable share its memory.
static MANAGED: Mutex<FxHashMap<Pointer, Weak<managed::Variable>>> =
    Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

static FUNCTIONS: Handles<Pointer> = Handles::new();

static HAS_PORTABLE_CODE: AtomicBool = AtomicBool::new(false);

/// Whether any code that hipcc has built was ever registered.
pub fn has_portable_code() -> bool {
    HAS_PORTABLE_CODE.load(Relaxed)
}

/// What one device has loaded.
#[derive(Default)]
pub struct Loaded {
    /// By the address of the binary.
    pub(super) programs: FxHashMap<Pointer, Arc<Program>>,
    kernels: FxHashMap<Pointer, Kernel>,
    /// By the kernel's address on the host.
    pub wishes: FxHashMap<Pointer, Wishes>,
}

fn register(wrapper: Pointer) -> Result<RegistrationId> {
    process::check_fork()?;
    let bundle = image::unwrap(wrapper);
    if !has_portable_code() && bundle.is_some_and(image::is_portable) {
        HAS_PORTABLE_CODE.store(true, Relaxed);
    }
    Handle::new(Arc::new(Registration {
        binary: Binary::new(bundle.map_or(Bytes::Foreign, Bytes::Registered)),
        hosts: Mutex::default(),
    }))
}

fn add_symbol(owner: RegistrationId, host: Pointer, name: Text, kind: Kind) -> Result<()> {
    let owner = owner.get()?;
    let binary = owner.binary.clone();
    owner.hosts.lock().push(host);
    if kind == Kind::Variable {
        binary.add_variable(name);
    }
    let mut symbols = SYMBOLS.lock();
    symbols
        .entry(host)
        .or_default()
        .push(Symbol { binary, name, kind });
    Ok(())
}

/// Makes a managed variable at once, since the host uses it without any call.
fn add_managed(binary: &Binary, initial: Pointer, name: Text, size: usize) -> Result<Pointer> {
    let mut known = MANAGED.lock();
    let variable = match known.get(&initial).and_then(Weak::upgrade) {
        Some(variable) => variable,
        None => {
            let text = name.get()?.to_string_lossy().into_owned();
            let made = Context::current().and_then(|on| managed::Variable::new(on, text, size));
            let Ok(variable) = made.inspect_err(|code| {
                code.explained(format_args!(
                    "no device can use the managed variable {name:?}"
                ));
            }) else {
                // With no device to share it with, the host keeps using the initial value's storage.
                return Ok(initial);
            };
            let memory = Pointer(variable.address).cast::<u8>();
            // SAFETY: clang passes `size` bytes, and the host can write the new managed memory.
            unsafe { memory.copy_from_nonoverlapping(initial.cast(), size) };
            known.insert(initial, Arc::downgrade(&variable));
            variable
        }
    };
    binary.add_managed(variable.clone())?;
    Ok(Pointer(variable.address))
}

fn unregister(id: RegistrationId) -> Result<()> {
    // Destructors that run later in the exit may still launch kernels.
    if process::is_exiting() || process::is_forked() {
        return Ok(());
    }
    let owner = id.remove()?;
    let hosts = std::mem::take(&mut *owner.hosts.lock());
    let (mut symbols, mut gone) = (SYMBOLS.lock(), Vec::new());
    for &host in &hosts {
        let others = symbols.entry(host).or_default();
        others.retain(|symbol| !Arc::ptr_eq(&symbol.binary, &owner.binary));
        if others.is_empty() {
            symbols.remove(&host);
            gone.push(host);
        }
    }
    drop(symbols);

    gone.iter().for_each(|host| FUNCTIONS.end(host));
    for context in process::started_contexts() {
        let mut loaded = context.loaded.write();
        for host in &hosts {
            loaded.kernels.remove(host);
        }
        for host in &gone {
            loaded.wishes.remove(host);
        }
    }
    let outcome = owner.binary.unload();
    MANAGED
        .lock()
        .retain(|_, variable| variable.strong_count() > 0);
    outcome
}

fn find(host: Pointer, kind: Kind) -> Result<Symbol> {
    let symbol = SYMBOLS.lock().get(&host).map(|symbols| symbols[0].clone());
    let missing = match kind {
        Kind::Kernel => Code::InvalidDeviceFunction,
        Kind::Variable => Code::InvalidSymbol,
    };
    let symbol = symbol.filter(|symbol| symbol.kind == kind);
    symbol.ok_or_else(|| missing.because(format_args!("{host:?} is not registered as one")))
}

/// The kernel whose address on the host is `host`.
pub fn kernel(context: &Context, host: Pointer) -> Result<Kernel> {
    if let Some(kernel) = context.loaded.read().kernels.get(&host) {
        return Ok(kernel.clone());
    }
    let symbol = find(host, Kind::Kernel)?;
    let program = symbol.binary.program(context)?;
    let kernel = program.kernel(&symbol.name.get()?.to_string_lossy());
    let kernel = kernel.map_err(|error| Code::InvalidDeviceFunction.explained(error))?;
    context.loaded.write().kernels.insert(host, kernel.clone());
    Ok(kernel)
}

fn function_at(host: Pointer) -> Result<FunctionId> {
    let context = Context::current()?;
    let kernel = kernel(context, host)?;
    FUNCTIONS.get(host, || {
        Ok(Function::new(context, kernel, Origin::Registered(host)))
    })
}

/// The memory of the variable whose address on the host is `host`.
pub fn variable(context: &'static Context, host: Pointer) -> Result<Block> {
    let managed =
        |block: &Block| matches!(block.owner, Owner::Managed(_)) && block.address == host.0;
    if let Some(block) = ranges::find(host)?.filter(managed) {
        return Ok(block);
    }
    let symbol = find(host, Kind::Variable)?;
    let (program, name) = (symbol.binary.program(context)?, symbol.name.get()?);
    ranges::add_variable(context, &program, &name.to_string_lossy()).map_err(|code| match code {
        Code::NotFound => Code::InvalidSymbol.explained(format_args!(
            "the device code lacks {name:?}; a constant that kernels use only by its value must be \
             `__constant__` or `extern`"
        )),
        code => code,
    })
}

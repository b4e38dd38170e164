//! Libraries: code that the application loads for all devices. They outlast a reset.

use super::binary::{Binary, Bytes};
use super::function::{Function, FunctionId, Handles, Origin};
use super::image::{self, Image};
use super::module::symbol_name;
use super::{jit, managed};
use crate::boundary::{Handle, Out, Pointer, Text, slice};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::thread;
use clr_hip_bundle::Bundle;
use std::sync::Arc;

entry_points! {
    hipLibraryLoadData(
        library: Out<LibraryId>, image: Pointer, jit_keys: Pointer, jit_values: Pointer, jit_count: u32,
        keys: Pointer, _values: Pointer, count: u32,
    ) => library.set_with(|| {
        // SAFETY: the application passed an image, which is copied, and two lists of options.
        unsafe { load(image::given(image)?, jit::Options::read(jit_count, jit_keys, jit_values)?, keys, count) }
    });
    hipLibraryLoadFromFile(
        library: Out<LibraryId>, path: Text, jit_keys: Pointer, jit_values: Pointer, jit_count: u32,
        keys: Pointer, _values: Pointer, count: u32,
    ) => library.set_with(|| {
        let bytes = image::read_file(path)?;
        // SAFETY: the application passed two lists of options.
        unsafe { load(Bundle::parse(&bytes), jit::Options::read(jit_count, jit_keys, jit_values)?, keys, count) }
    });
    hipLibraryUnload(library: LibraryId) => unload(library);
    hipLibraryGetKernel(kernel: Out<FunctionId>, library: LibraryId, name: Text) =>
        kernel.set_with(|| get_kernel(library, &symbol_name(name)?));
    hipLibraryGetKernelCount(count: Out<u32>, library: LibraryId) =>
        count.set_with(|| Ok(library.get()?.names.len() as u32));
    hipLibraryEnumerateKernels(kernels: Pointer, room: u32, library: LibraryId) => enumerate(kernels, room, library);
}

/// The last `hipLibraryOption`. Both are hints.
const BINARY_IS_PRESERVED: u32 = 1;

pub type LibraryId = Handle<Library>;

pub struct Library {
    binary: Arc<Binary>,
    /// Those of its kernels.
    names: Vec<String>,
    kernels: Handles<String>,
}

object!(Library, b'L', "library");

/// Opens the code on the current device at once, so that this call reports a bad image.
///
/// # Safety
/// `keys` is null, or has `count` entries.
unsafe fn load(image: Image, jit: jit::Options, keys: Pointer, count: u32) -> Result<LibraryId> {
    // SAFETY: the caller vouches for it.
    let keys = unsafe { slice::<u32>(keys, count as usize) }?;
    if let Some(key) = keys.iter().find(|&&key| key > BINARY_IS_PRESERVED) {
        return Err(Code::InvalidValue.because(format_args!("{key} is no hipLibraryOption")));
    }
    let context = Context::current()?;
    let bytes = image.as_ref().map(Bundle::to_vec).unwrap_or_default();
    let program = jit.answer(image::open(context, image))?;
    let binary = Binary::new(Bytes::Owned(bytes));
    for variable in managed::create_all(context, &program)? {
        binary.add_managed(variable)?;
    }
    let kernels = program.info().kernels.iter();
    let library = Handle::new(Arc::new(Library {
        binary: binary.clone(),
        names: kernels.map(|kernel| kernel.name.clone()).collect(),
        kernels: Handles::new(),
    }))?;
    binary.adopt(context, program);
    Ok(library)
}

fn unload(id: LibraryId) -> Result<()> {
    thread::check_may_wait()?;
    let library = id.remove()?;
    library.kernels.end_all();
    library.binary.unload()
}

fn get_kernel(id: LibraryId, name: &str) -> Result<FunctionId> {
    let (library, context) = (id.get()?, Context::current()?);
    library.kernels.get(name.into(), || {
        let kernel = library.binary.program(context)?.kernel(name)?;
        let origin = Origin::Library(id, library.binary.clone());
        Ok(Function::new(context, kernel, origin))
    })
}

fn enumerate(kernels: Pointer, room: u32, id: LibraryId) -> Result<()> {
    if kernels.is_null() {
        return Err(Code::InvalidValue.because("the list for the kernels is null"));
    }
    for (index, name) in id.get()?.names.iter().take(room as usize).enumerate() {
        let kernel = get_kernel(id, name)?;
        // SAFETY: the application passed room for this many handles.
        unsafe { kernels.cast::<FunctionId>().add(index).write(kernel) };
    }
    Ok(())
}

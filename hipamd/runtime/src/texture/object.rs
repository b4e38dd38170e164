//! Texture objects and surface objects.

use super::descriptions::{DriverResourceDesc, DriverSettings, ResourceDesc, Settings, ViewDesc};
use super::resource::{Resource, View};
use super::{MAX_LINEAR_WIDTH, required};
use crate::array::{ChannelDesc, Format};
use crate::boundary::{Out, Pointer};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::{process, thread};
use parking_lot::Mutex;
use rocclr::image::Uploaded;
use std::collections::BTreeMap;

entry_points! {
    hipDeviceGetTexture1DLinearMaxWidth(width: Out<usize>, channels: Option<&ChannelDesc>, device: i32) =>
        width.set_with(|| {
            Context::get(device)?;
            Format::from_channels(required(channels)?).map(|_| MAX_LINEAR_WIDTH)
        });

    hipCreateTextureObject(
        object: Out<Pointer>, resource: Option<&ResourceDesc>, settings: Option<&Settings>, view: Option<&ViewDesc>,
    ) => object.set_with(|| create_texture(required(resource)?.resource()?, *required(settings)?, view));
    hipTexObjectCreate(
        object: Out<Pointer>, resource: Option<&DriverResourceDesc>, settings: Option<&DriverSettings>,
        view: Option<&ViewDesc>,
    ) => object.set_with(|| create_texture(required(resource)?.resource()?, required(settings)?.settings()?, view));
    hipDestroyTextureObject(object: Pointer) => destroy(object, true);
    hipTexObjectDestroy(object: Pointer) => destroy(object, true);

    hipGetTextureObjectResourceDesc(resource: Out<ResourceDesc>, object: Pointer) =>
        resource.set_with(|| Ok(texture(object)?.resource.into()));
    hipTexObjectGetResourceDesc(resource: Out<DriverResourceDesc>, object: Pointer) =>
        resource.set_with(|| Ok(texture(object)?.resource.into()));
    hipGetTextureObjectTextureDesc(settings: Out<Settings>, object: Pointer) =>
        settings.set_with(|| Ok(texture(object)?.settings));
    hipTexObjectGetTextureDesc(settings: Out<DriverSettings>, object: Pointer) =>
        settings.set_with(|| Ok(texture(object)?.settings.into()));
    hipGetTextureObjectResourceViewDesc(view: Out<ViewDesc>, object: Pointer) =>
        view.set_with(|| Ok(texture(object)?.view));
    hipTexObjectGetResourceViewDesc(view: Out<ViewDesc>, object: Pointer) =>
        view.set_with(|| Ok(texture(object)?.view));

    hipCreateSurfaceObject(object: Out<Pointer>, resource: Option<&ResourceDesc>) =>
        object.set_with(|| create_surface(required(resource)?));
    hipDestroySurfaceObject(object: Pointer) => destroy(object, false);
}

/// The live objects, by what kernels know them as.
static OBJECTS: Mutex<BTreeMap<u64, Object>> = Mutex::new(BTreeMap::new());

struct Object {
    context: &'static Context,
    descriptor: Uploaded,
    /// `None` for a surface.
    texture: Option<Texture>,
}

/// What a texture was made from.
#[derive(Clone, Copy)]
struct Texture {
    resource: Resource,
    settings: Settings,
    view: ViewDesc,
}

impl Object {
    fn enter(self) -> Pointer {
        let handle = self.descriptor.handle;
        OBJECTS.lock().insert(handle, self);
        Pointer(handle)
    }
}

fn create_texture(
    resource: Resource,
    settings: Settings,
    view: Option<&ViewDesc>,
) -> Result<Pointer> {
    if view.is_some() && resource.pointer().is_some() {
        return Err(Code::InvalidValue.because("only arrays and mipmaps have views"));
    }
    let (context, seen) = (Context::current()?, view.map(ViewDesc::view).transpose()?);
    let descriptor = resource
        .layout(seen.unwrap_or_default())?
        .upload(context, Some(&settings))?;
    let view = view.copied().unwrap_or_default();
    let texture = Some(Texture {
        resource,
        settings,
        view,
    });
    Ok(Object {
        context,
        descriptor,
        texture,
    }
    .enter())
}

fn create_surface(description: &ResourceDesc) -> Result<Pointer> {
    let resource @ Resource::Array(_) = description.resource()? else {
        return Err(Code::InvalidValue.because("only an array can be a surface"));
    };
    let context = Context::current()?;
    let descriptor = resource.layout(View::default())?.upload(context, None)?;
    Ok(Object {
        context,
        descriptor,
        texture: None,
    }
    .enter())
}

fn stale(handle: Pointer) -> Code {
    Code::InvalidValue.because(format_args!("{handle:?} is not a live object of that kind"))
}

fn texture(handle: Pointer) -> Result<Texture> {
    process::check_fork()?;
    let found = OBJECTS.lock().get(&handle.0).and_then(|it| it.texture);
    found.ok_or_else(|| stale(handle))
}

fn destroy(handle: Pointer, is_texture: bool) -> Result<()> {
    if handle.is_null() {
        return Ok(());
    }
    process::check_fork()?;
    thread::check_may_wait()?;
    let matches = |_: &u64, object: &mut Object| object.texture.is_some() == is_texture;
    let removed = OBJECTS
        .lock()
        .extract_if(handle.0..=handle.0, matches)
        .next();
    // Any kernel may hold the handle, so `object` keeps the descriptor until they have all ended.
    let (_, object) = removed.ok_or_else(|| stale(handle))?;
    object.context.finish()
}

pub fn reset(context: &'static Context) {
    OBJECTS.lock().retain(|_, object| object.context != context);
}

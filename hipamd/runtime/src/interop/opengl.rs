//! Sharing with OpenGL, by copying at each map and unmap, and as `mirror` asks in between.

use super::mirror;
use super::storage::Storage;
use crate::array::ArrayId;
use crate::boundary::{Handle, Out, Pointer, slice};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::stream::StreamId;
use crate::{graph, process};
use parking_lot::Mutex;
use rocclr::gl::{
    Contents, Direction, Fault, GL_RENDERBUFFER, Object, Problem, Session, Source, Target,
};
use std::sync::{Arc, Weak};

entry_points! {
    hipGLGetDevices(count: Out<u32>, devices: Out<i32>, room: u32, which: u32) => devices_of(count, devices, room, which);
    hipGraphicsGLRegisterBuffer(resource: Out<ResourceId>, buffer: u32, flags: u32) => resource.set_with(|| {
        check_flags(flags, READ_ONLY | WRITE_DISCARD)?;
        register(vec![Object::Buffer(buffer)], flags)
    });
    hipGraphicsGLRegisterImage(resource: Out<ResourceId>, image: u32, target: u32, flags: u32) =>
        resource.set_with(|| register_image(image, target, flags));
    hipGraphicsUnregisterResource(resource: ResourceId) => unregister(resource);

    hipGraphicsMapResources(count: i32, resources: Pointer, stream: StreamId) =>
        hand_over(count, resources, stream, Direction::FromGl);
    hipGraphicsUnmapResources(count: i32, resources: Pointer, stream: StreamId) =>
        hand_over(count, resources, stream, Direction::ToGl);
    hipGraphicsResourceGetMappedPointer(pointer: Out<Pointer>, size: Out<usize>, resource: ResourceId) =>
        resource.get()?.mapped(|storage| storage.range()).map(|(start, bytes)| {
            pointer.set_if_wanted(start);
            size.set_if_wanted(bytes);
        });
    hipGraphicsSubResourceGetMappedArray(array: Out<ArrayId>, resource: ResourceId, index: u32, level: u32) =>
        array.set_with(|| resource.get()?.mapped(|storage| storage.array(index as usize, level as usize)));
}

/// `hipGraphicsRegisterFlags`. Every array can be a surface and can be gathered from.
const READ_ONLY: u32 = 0x1;
const WRITE_DISCARD: u32 = 0x2;
const SURFACE: u32 = 0x4;
const GATHER: u32 = 0x8;

type ResourceId = Handle<Resource>;

pub struct Resource {
    pub context: &'static Context,
    session: Arc<Session>,
    /// One, or the faces of a cube map.
    objects: Vec<Object>,
    flags: u32,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_mapped: bool,
    /// Lasts from one map to the next, so that its address and arrays do.
    storage: Option<Storage>,
}

object!(Resource, b'R', "graphics resource");

impl From<Fault> for Code {
    fn from(Fault(problem, cause): Fault) -> Self {
        match problem {
            Problem::Object | Problem::Level => Self::InvalidValue.because(cause),
            Problem::Format => Self::InvalidValue.explained(cause),
            Problem::Context => Self::InvalidGraphicsContext.because(cause),
            Problem::Operation => Self::MapFailed.explained(cause),
            Problem::Resources => Self::OutOfMemory.because(cause),
        }
    }
}

/// A session in the share group of the calling thread's context.
fn session() -> Result<Arc<Session>> {
    static OPEN: Mutex<Vec<(Source, Weak<Session>)>> = Mutex::new(Vec::new());
    process::check_fork()?;
    let none =
        || Code::InvalidGraphicsContext.because("the thread has no current context of OpenGL");
    let (source, mut open) = (Source::current().ok_or_else(none)?, OPEN.lock());
    let known = open.iter().find(|(own, _)| *own == source);
    let known = known.and_then(|(_, session)| session.upgrade());
    if let Some(session) = known.filter(|session| session.shares_with_caller()) {
        return Ok(session);
    }
    // SAFETY: the display of a current context is open.
    let session = Arc::new(unsafe { Session::open(source) }?);
    open.retain(|(own, session)| *own != source && session.strong_count() > 0);
    open.push((source, Arc::downgrade(&session)));
    Ok(session)
}

fn devices_of(count: Out<u32>, devices: Out<i32>, room: u32, which: u32) -> Result<()> {
    count.required()?;
    devices.required()?;
    match (which, room) {
        (1 | 2, 1..) => {}
        (3, 1..) => return Err(Code::NotSupported.because("frames are not rendered in turns")),
        _ => return Err(Code::InvalidValue.because("the list is unknown, or has no room")),
    }
    let names = process::contexts()?
        .iter()
        .map(|context| &*context.device.info().name);
    devices.set(session()?.renderer(names)?.unwrap_or(0) as i32)?;
    count.set(1)
}

fn register_image(name: u32, target: u32, flags: u32) -> Result<ResourceId> {
    check_flags(flags, READ_ONLY | WRITE_DISCARD | SURFACE | GATHER)?;
    let all_levels = |target| Object::Texture {
        name,
        target,
        level: -1,
    };
    let objects: Vec<_> = match target {
        GL_RENDERBUFFER => vec![Object::Renderbuffer(name)],
        _ => Target::all_of(target).into_iter().map(all_levels).collect(),
    };
    match objects.is_empty() {
        true => {
            Err(Code::InvalidValue.because(format_args!("{target:#x} is no target of an image")))
        }
        false => register(objects, flags),
    }
}

fn register(objects: Vec<Object>, flags: u32) -> Result<ResourceId> {
    if flags & READ_ONLY != 0 && flags & WRITE_DISCARD != 0 {
        return Err(Code::InvalidValue.because("it cannot be both only read and only written"));
    }
    let (context, session) = (Context::current()?, session()?);
    let resource = Resource {
        context,
        session,
        objects,
        flags,
        state: Mutex::default(),
    };
    resource.describe()?;
    Handle::new(Arc::new(resource))
}

fn unregister(id: ResourceId) -> Result<()> {
    let resource = id.get()?;
    if resource.state.lock().is_mapped {
        return Err(Code::AlreadyMapped.because("it must be unmapped first"));
    }
    // Any kernel may hold the address, so `resource` keeps the storage until they have all ended.
    resource.context.finish()?;
    id.remove().map(drop)
}

fn hand_over(count: i32, resources: Pointer, stream: StreamId, direction: Direction) -> Result<()> {
    if count <= 0 {
        return Err(Code::InvalidValue.because("there are no resources"));
    }
    // SAFETY: the caller of the API passed that many.
    let ids = unsafe { slice::<ResourceId>(resources, count as usize) }?;
    let resources = ids.iter().map(|id| id.get()).collect::<Result<Vec<_>>>()?;
    let (stream, maps) = (stream.resolve()?, direction == Direction::FromGl);
    for (index, resource) in resources.iter().enumerate() {
        if resources[..index]
            .iter()
            .any(|it| Arc::ptr_eq(it, resource))
        {
            return Err(Code::InvalidHandle.because("a resource is named twice"));
        }
        if resource.state.lock().is_mapped == maps {
            return Err(if maps {
                Code::AlreadyMapped
            } else {
                Code::NotMapped
            });
        }
    }
    graph::check_unsafe()?;
    stream.synchronize()?;
    let step = if maps { Resource::map } else { Resource::unmap };
    resources.iter().try_for_each(step)
}

impl Resource {
    fn describe(&self) -> Result<Vec<(Object, Contents)>> {
        self.session.finish_caller();
        let objects = self.objects.clone().into_iter();
        Ok(self
            .session
            .run(|gl| objects.map(|it| Ok((it, it.describe(gl)?))).collect())?)
    }

    fn map(self: &Arc<Self>) -> Result<()> {
        let (parts, mut state) = (self.describe()?, self.state.lock());
        let mut storage = match state.storage.take() {
            Some(storage) if storage.holds(&parts) => storage,
            // OpenGL has given the object new storage. Another stream may still use the old.
            Some(_old) => self
                .context
                .finish()
                .and_then(|()| Storage::new(self.context, parts))?,
            None => Storage::new(self.context, parts)?,
        };
        if self.flags & WRITE_DISCARD == 0 {
            storage.copy(&self.session, Direction::FromGl)?;
        }
        *state = State {
            is_mapped: true,
            storage: Some(storage),
        };
        drop(state);
        if self.flags & READ_ONLY == 0 {
            mirror::start(self.clone());
        }
        Ok(())
    }

    /// Gives OpenGL the device's changes so far.
    pub fn show(&self) -> Result<()> {
        self.mapped(|storage| storage.show(&self.session))
    }

    fn unmap(self: &Arc<Self>) -> Result<()> {
        mirror::stop(|resource| std::ptr::eq(resource, &**self));
        let mut state = self.state.lock();
        state.is_mapped = false;
        let written = state
            .storage
            .as_mut()
            .filter(|_| self.flags & READ_ONLY == 0);
        written.map_or(Ok(()), |storage| {
            storage.copy(&self.session, Direction::ToGl)
        })
    }

    fn mapped<T>(&self, ask: impl FnOnce(&mut Storage) -> Result<T>) -> Result<T> {
        match &mut *self.state.lock() {
            State {
                is_mapped: true,
                storage: Some(storage),
            } => ask(storage),
            _ => Err(Code::NotMapped),
        }
    }
}

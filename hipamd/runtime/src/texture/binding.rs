//! What a texture reference is bound to.
//!
//! A reference is a variable on the host with a twin on each device. Binding makes a descriptor
//! from the host's settings, and copies the variable with the descriptor's handle to the twin.

use super::descriptions::{Detail, Settings};
use super::resource::{Resource, View};
use crate::array::{ChannelDesc, Format, Kind};
use crate::boundary::Pointer;
use crate::code::registry;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::{graph, process};
use parking_lot::Mutex;
use rocclr::image::Uploaded;
use rocclr::{Address, Program, Transfer};
use std::cell::UnsafeCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// `textureReference`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Variable {
    normalized: i32,
    read_mode: u32,
    filter: u32,
    addressing: [u32; 3],
    channels: ChannelDesc,
    srgb: i32,
    detail: Detail,
    object: Pointer,
    channel_count: u32,
    driver_format: u32,
}

/// A `textureReference*`.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Reference(Pointer);

/// What the variables have no room for, by their addresses.
static STATES: Mutex<BTreeMap<Address, State>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct State {
    border: [f32; 4],
    /// At most one for each device.
    bindings: Vec<Binding>,
    module: Option<InModule>,
}

struct Binding {
    context: &'static Context,
    resource: Resource,
    _descriptor: Uploaded,
}

/// A module has only the twin, so the host's variable is ours.
struct InModule {
    context: &'static Context,
    program: Weak<Program>,
    twin: Address,
    _variable: Box<UnsafeCell<Variable>>,
}

impl Variable {
    fn set_format(&mut self, format: Format) {
        self.channels = format.channel_desc();
        (self.channel_count, self.driver_format) = (format.channels, format.driver_format());
    }
}

impl Reference {
    /// The reference that a program has registered at `host`.
    pub fn registered(host: Pointer) -> Result<Self> {
        Self(host).twin(Context::current()?).map(|_| Self(host))
    }

    pub fn in_module(
        context: &'static Context,
        program: &Arc<Program>,
        name: &str,
    ) -> Result<Self> {
        let (twin, size) = program.variable(context.device, name)?;
        if size != size_of::<Variable>() {
            return Err(Code::NotFound.because(format_args!("{name} is not a texture")));
        }
        let mut states = STATES.lock();
        states.retain(|_, state| state.module.iter().all(|it| it.program.strong_count() > 0));
        let is_known = |state: &State| state.module.iter().any(|it| it.twin == twin);
        if let Some((&host, _)) = states.iter().find(|(_, state)| is_known(state)) {
            return Ok(Self(Pointer(host)));
        }
        let mut variable = Box::new(UnsafeCell::new(Variable::default()));
        variable.get_mut().set_format(Format {
            kind: Kind::Float,
            bits: 32,
            channels: 1,
        });
        let (host, program) = (variable.get() as Address, Arc::downgrade(program));
        let module = Some(InModule {
            context,
            program,
            twin,
            _variable: variable,
        });
        states.insert(
            host,
            State {
                module,
                ..State::default()
            },
        );
        Ok(Self(Pointer(host)))
    }

    fn read(self) -> Result<Variable> {
        process::check_fork()?;
        // SAFETY: the caller of the API passed null or a reference.
        let variable = unsafe { self.0.cast::<Variable>().as_ref() }.copied();
        variable.ok_or_else(|| Code::InvalidValue.because("the texture reference is null"))
    }

    fn modify(self, change: impl FnOnce(&mut Variable)) -> Result<Variable> {
        let mut variable = self.read()?;
        change(&mut variable);
        // SAFETY: it has just been read, and a reference is never constant.
        unsafe { self.0.cast::<Variable>().write(variable) };
        Ok(variable)
    }

    fn state<T>(self, ask: impl FnOnce(&State) -> Option<T>) -> Option<T> {
        STATES.lock().get(&self.0.0).and_then(ask)
    }

    /// The device that calls without one act on.
    fn context(self) -> Result<&'static Context> {
        self.read()?;
        let own = self.state(|state| Some(state.module.as_ref()?.context));
        own.map_or_else(Context::current, Ok)
    }

    fn twin(self, context: &'static Context) -> Result<Address> {
        match self.state(|state| {
            state
                .module
                .as_ref()
                .map(|it| (it.twin, it.program.strong_count()))
        }) {
            Some((_, 0)) => {
                Err(Code::InvalidHandle.because("the texture's module has been unloaded"))
            }
            Some((twin, _)) => Ok(twin),
            None => match registry::variable(context, self.0)? {
                block if block.size == size_of::<Variable>() => Ok(block.address),
                _ => Err(Code::InvalidSymbol.because(format_args!("{self:?} is not a texture"))),
            },
        }
    }

    pub fn format(self) -> Result<Format> {
        Format::from_channels(&self.read()?.channels)
    }

    pub fn settings(self) -> Result<Settings> {
        let Variable {
            normalized,
            read_mode,
            filter,
            addressing,
            srgb,
            detail,
            ..
        } = self.read()?;
        let border = self.state(|state| Some(state.border)).unwrap_or_default();
        Ok(Settings {
            addressing,
            filter,
            read_mode,
            srgb,
            border,
            normalized,
            detail,
        })
    }

    /// What it is bound to, if anything.
    pub fn resource(self) -> Result<Option<Resource>> {
        let context = self.context()?;
        Ok(self.state(|state| {
            Some(
                state
                    .bindings
                    .iter()
                    .find(|it| it.context == context)?
                    .resource,
            )
        }))
    }

    /// Changes the settings, also of what is bound already.
    pub fn change(self, change: impl FnOnce(&mut Settings) -> Result<()>) -> Result<()> {
        let mut settings = self.settings()?;
        change(&mut settings)?;
        self.modify(|it| {
            (it.addressing, it.filter, it.detail) =
                (settings.addressing, settings.filter, settings.detail);
            (it.normalized, it.read_mode, it.srgb) =
                (settings.normalized, settings.read_mode, settings.srgb);
        })?;
        STATES.lock().entry(self.0.0).or_default().border = settings.border;
        self.bind_again()
    }

    pub fn set_format(self, format: Format) -> Result<()> {
        self.modify(|variable| variable.set_format(format))?;
        self.bind_again()
    }

    /// If the resource is gone or does not suit the format, the change was meant for the next one.
    fn bind_again(self) -> Result<()> {
        let Some(resource) = self.resource()? else {
            return Ok(());
        };
        let format = Some(self.format()?);
        match resource.layout(View {
            format,
            ..View::default()
        }) {
            Ok(_) => self.bind(resource, format),
            Err(_) => Ok(()),
        }
    }

    /// Without a format, the resource's own is taken.
    pub fn bind(self, resource: Resource, format: Option<Format>) -> Result<()> {
        let (context, view) = (
            self.context()?,
            View {
                format,
                ..View::default()
            },
        );
        let layout = resource.layout(view)?;
        let format = layout.format;
        let descriptor = layout.upload(context, Some(&self.settings()?))?;
        self.publish(context, |variable| {
            variable.set_format(format);
            variable.object = Pointer(descriptor.handle);
        })?;
        let mut states = STATES.lock();
        let bindings = &mut states.entry(self.0.0).or_default().bindings;
        bindings.push(Binding {
            context,
            resource,
            _descriptor: descriptor,
        });
        Ok(())
    }

    pub fn unbind(self) -> Result<()> {
        match self.resource()? {
            Some(_) => self.publish(self.context()?, |variable| variable.object = Pointer::NULL),
            None => Ok(()),
        }
    }

    /// Changes the variable and its twin, and ends the old binding.
    fn publish(self, context: &'static Context, change: impl FnOnce(&mut Variable)) -> Result<()> {
        graph::check_unsafe()?;
        let twin = self.twin(context)?;
        // The kernels that have been launched use the old binding.
        context.finish()?;
        let variable = self.modify(change)?;
        let transfer = Transfer::linear(
            &raw const variable as Address,
            twin,
            size_of::<Variable>(),
            true,
        );
        // SAFETY: both sides hold a `Variable`.
        unsafe { context.device.copy(&transfer) }?;
        if let Some(state) = STATES.lock().get_mut(&self.0.0) {
            state.bindings.retain(|binding| binding.context != context);
        }
        Ok(())
    }
}

pub fn reset(context: &'static Context) {
    for state in STATES.lock().values_mut() {
        state.bindings.retain(|binding| binding.context != context);
    }
}

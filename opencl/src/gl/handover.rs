//! Acquiring and releasing shared objects, and the order between the commands of the two APIs.

use super::memory::Shared;
use crate::boundary::{HostPointer, Ref};
use crate::context::Context;
use crate::enqueue::Events;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::memory::{Memory, Uses};
use crate::queue::Queue;
use opencl_sys::*;
use rocclr::gl::{Direction, Gl, copy};
use rocclr::{Access, Command, Operation, Place};

pub fn acquire(queue: Ref<Queue>, objects: Vec<Ref<Memory>>, events: Events) -> Result<()> {
    let command = transfer(&queue.context, &objects, Direction::FromGl)?;
    let sharing = super::sharing(&queue.context)?;
    if sharing.synchronises {
        sharing.session.finish_caller();
    }
    // SAFETY: the command holds the memory that it names.
    unsafe { queue.enqueue(CL_COMMAND_ACQUIRE_GL_OBJECTS, command, events) }
}

pub fn release(queue: Ref<Queue>, objects: Vec<Ref<Memory>>, events: Events) -> Result<()> {
    let mut command = transfer(&queue.context, &objects, Direction::ToGl)?;
    let sharing = super::sharing(&queue.context)?;
    // OpenGL cannot wait for us, so the thread that would give it commands does.
    if sharing.synchronises && sharing.session.in_caller().is_some() {
        command.blocking = !sharing.awaits_application();
        if !command.blocking {
            let cause = "a user event is not set, so OpenGL may go on before objects are released";
            queue.context.explain(cause);
        }
    }
    // SAFETY: the command holds the memory that it names.
    unsafe { queue.enqueue(CL_COMMAND_RELEASE_GL_OBJECTS, command, events) }
}

fn transfer(
    context: &Ref<Context>,
    objects: &[Ref<Memory>],
    direction: Direction,
) -> Result<Command> {
    let session = super::sharing(context)?.session.clone();
    let access = match direction {
        Direction::FromGl => Access::Overwrite,
        Direction::ToGl => Access::Read,
    };
    let (mut buffers, mut parts) = (Uses::new(), Vec::new());
    // Where an object of OpenGL is shared twice, what kernels wrote must be copied back last.
    let mut objects: Vec<_> = objects.iter().collect();
    objects.sort_by_key(|memory| memory.flags.kernels_write());
    for memory in objects {
        let shared = Shared::of(memory)?.clone();
        context.check_same(&memory.context)?;
        let host = memory.bind(&mut buffers, memory.whole(), Place::Host, access)?;
        parts.push((shared, host));
    }
    let job = move |gl: &Gl| {
        for (Shared { object, contents }, host) in parts {
            // SAFETY: the memory object has the size of the contents, and the command holds it.
            unsafe { copy(gl, object, &contents, direction, host as _) }?;
        }
        gl.finish();
        Ok(())
    };
    let step = move || session.run(job).map_err(super::into_core);
    Ok(Command {
        buffers,
        ..Command::new(Operation::Host(Box::new(step)))
    })
}

pub fn event_of_fence(context: Ref<Context>, fence: HostPointer) -> Result<Ref<Event>> {
    let session = super::sharing(&context)?.session.clone();
    if let Some(gl) = session.in_caller() {
        gl.flush();
    }
    // Once our context waits for the fence, the application may delete it.
    let fence = fence.address().unwrap_or(0) as usize;
    let waiting = session.run(move |gl| gl.wait_for(fence));
    waiting.map_err(|fault| super::explained(fault, &context))?;
    let event = Event::of_gl_fence(context);
    let core = event.core.clone();
    let watch = move || {
        let passed = session.run(|gl| {
            gl.finish();
            Ok(())
        });
        // The application may end the process as soon as it sees the event.
        drop(session);
        core.set(passed.map_err(super::into_core));
    };
    let thread = std::thread::Builder::new().name("clr-fence".into());
    thread
        .spawn(watch)
        .map_err(|_| Error(CL_OUT_OF_HOST_MEMORY))?;
    Ok(event)
}

//! The application's counted objects, which graphs and their launches keep alive.

use super::live;
use super::structure::GraphId;
use super::task::HostFunction;
use crate::boundary::{Handle, Out, Pointer};
use crate::error::{Code, Result, check_flags};
use crate::thread;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock, Weak};

entry_points! {
    hipUserObjectCreate(
        object: Out<ObjectId>, data: Pointer, destructor: Option<HostFunction>, references: u32, flags: u32,
    ) => object.set_with(|| create(data, destructor, references, flags));
    hipUserObjectRetain(object: ObjectId, references: u32) => account(object, references, |owner, object| {
        owner.references.lock().add(object, references);
        Ok(())
    });
    hipUserObjectRelease(object: ObjectId, references: u32) =>
        account(object, references, |owner, object| owner.references.lock().remove(object, references));
    hipGraphRetainUserObject(graph: GraphId, object: ObjectId, references: u32, flags: u32) => {
        check_flags(flags, MOVE)?;
        let graph = graph.graph()?;
        account(object, references, |owner, object| {
            if flags == MOVE {
                owner.references.lock().remove(object, references)?;
            }
            graph.contents.lock().objects.add(object, references);
            Ok(())
        })
    };
    hipGraphReleaseUserObject(graph: GraphId, object: ObjectId, references: u32) => {
        let graph = graph.graph()?;
        account(object, references, |_, object| graph.contents.lock().objects.remove(object, references))
    };
}

type ObjectId = Handle<Owner>;

const NO_DESTRUCTOR_SYNC: u32 = 1;
const MOVE: u32 = 1;

/// Dropping it calls the application.
pub struct UserObject {
    id: ObjectId,
    data: Pointer,
    destructor: HostFunction,
}

impl Drop for UserObject {
    fn drop(&mut self) {
        let _ = self.id.remove();
        thread::as_callback(|| (self.destructor)(self.data));
    }
}

/// The application's own references. The handle lasts as long as the object, even without any.
#[derive(Default)]
struct Owner {
    object: OnceLock<Weak<UserObject>>,
    references: Mutex<References>,
}

object!(Owner, b'U', "user object");

/// How many references one holder has to each object.
#[derive(Clone, Default)]
pub struct References(Vec<(Arc<UserObject>, u64)>);

impl References {
    pub fn objects(&self) -> impl Iterator<Item = Arc<UserObject>> {
        self.0.iter().map(|(object, _)| object.clone())
    }

    fn find(&self, object: &Arc<UserObject>) -> Option<usize> {
        (self.0.iter()).position(|(held, _)| Arc::ptr_eq(held, object))
    }

    fn add(&mut self, object: &Arc<UserObject>, count: u32) {
        match self.find(object) {
            Some(index) => self.0[index].1 += u64::from(count),
            None => self.0.push((object.clone(), count.into())),
        }
    }

    fn remove(&mut self, object: &Arc<UserObject>, count: u32) -> Result<()> {
        let enough = |&index: &usize| self.0[index].1 >= count.into();
        let index = self.find(object).filter(enough).ok_or_else(|| {
            Code::InvalidValue.because(format_args!("fewer than {count} references are held"))
        })?;
        self.0[index].1 -= u64::from(count);
        if self.0[index].1 == 0 {
            self.0.swap_remove(index);
        }
        Ok(())
    }
}

fn check_count(count: u32) -> Result<()> {
    match count as i32 {
        1.. => Ok(()),
        _ => Err(Code::InvalidValue.because("a count of references is from 1 to INT_MAX")),
    }
}

fn create(
    data: Pointer,
    destructor: Option<HostFunction>,
    count: u32,
    flags: u32,
) -> Result<ObjectId> {
    check_count(count)?;
    let Some(destructor) = destructor.filter(|_| flags == NO_DESTRUCTOR_SYNC) else {
        return Err(Code::InvalidValue
            .because("an object needs a destructor and hipUserObjectNoDestructorSync"));
    };
    let owner = Arc::new(Owner::default());
    let id = Handle::new(owner.clone())?;
    let object = Arc::new(UserObject {
        id,
        data,
        destructor,
    });
    owner.object.get_or_init(|| Arc::downgrade(&object));
    owner.references.lock().add(&object, count);
    Ok(id)
}

/// Moves references with `change`. If that was the last, the destructor runs afterwards, outside
/// every lock.
fn account(
    id: ObjectId,
    count: u32,
    change: impl FnOnce(&Owner, &Arc<UserObject>) -> Result<()>,
) -> Result<()> {
    check_count(count)?;
    let outcome = live(id.get()).and_then(|owner| {
        let object = owner.object.get().and_then(Weak::upgrade);
        change(&owner, &object.ok_or(Code::InvalidValue)?)
    });
    match outcome {
        // HIP 6 ignores references that are not there.
        Err(Code::InvalidValue) if thread::is_hip6() && id.value() != 0 => Ok(()),
        outcome => outcome,
    }
}

//! What several test modules share.

use std::fmt::Debug;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use uniquer::ThreadPool;
use uniquer_ir::{
    Attribute, ErrorKind, IrContext, NamedAttribute, Result, Signedness, Threading, Type,
    TypeConverter,
};

/// Defines dialects that register one operation, `<namespace>.op`, after loading their dependencies.
macro_rules! dialects {
    ($($Name:ident = $namespace:literal $(needs $($Dependency:ident)+)?;)*) => {$(
        struct $Name;

        impl uniquer_ir::Dialect for $Name {
            const NAMESPACE: &'static str = $namespace;

            fn load(builder: &mut uniquer_ir::DialectBuilder<'_>) -> uniquer_ir::Result<Self> {
                $($(builder.depend_on::<$Dependency>()?;)+)?
                builder.register_operation(concat!($namespace, ".op"))?;
                Ok(Self)
            }
        }
    )*};
}

/// Asserts how each handle prints.
macro_rules! assert_prints {
    ($cx:expr, $($handle:expr => $text:expr),+ $(,)?) => {
        $(assert_eq!($handle.display($cx).to_string(), $text);)+
    };
}

pub(crate) use {assert_prints, dialects};

/// Asserts that a call is refused for the given cause, and that it interns nothing.
#[track_caller]
pub fn assert_refused<T: Debug>(cx: &IrContext, cause: &str, call: impl FnOnce() -> Result<T>) {
    let entries = || cx.usage().iter().map(|kind| kind.entries).sum::<usize>();
    let before = entries();
    let message = call().unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    assert_eq!(entries(), before);
}

#[track_caller]
pub fn error_kind<T: Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

/// Runs `work` on four threads that start together.
pub fn race<R: Send>(work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let (barrier, work) = (&Barrier::new(4), &work);
    thread::scope(|scope| {
        let spawn = |thread| {
            scope.spawn(move || {
                barrier.wait();
                work(thread)
            })
        };
        [0, 1, 2, 3]
            .map(spawn)
            .map(|thread| thread.join().unwrap())
            .into()
    })
}

/// Runs `work`, and fails if it hangs.
#[track_caller]
pub fn within_deadline(work: impl FnOnce() + Send + 'static) {
    let (running, ended) = mpsc::channel::<()>();
    let worker = thread::spawn(move || {
        let _running = running;
        work();
    });
    let outcome = ended.recv_timeout(Duration::from_secs(30));
    assert_eq!(outcome, Err(RecvTimeoutError::Disconnected), "it hangs");
    worker.join().unwrap();
}

/// A pool that starts a thread for each task.
pub struct Spawner(pub usize);

impl ThreadPool for Spawner {
    fn num_threads(&self) -> usize {
        self.0
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(task))));
    }
}

/// A context in each of the six threading states, and then a scope over each.
pub fn every_context() -> impl Iterator<Item = IrContext> {
    let states = || {
        let changes: [fn(&IrContext); 3] = [
            |cx| cx.disable_multithreading(),
            |cx| {
                cx.disable_multithreading();
                cx.enable_thread_safe_locking();
            },
            |cx| cx.enable_multithreading(),
        ];
        [false, true].into_iter().flat_map(move |has_pool| {
            changes.map(|change| {
                let cx = IrContext::with_threading(Threading::Disabled);
                if has_pool {
                    cx.set_thread_pool(Arc::new(Spawner(2))).unwrap();
                }
                change(&cx);
                cx
            })
        })
    };
    states().chain(states().map(|cx| cx.freeze().scope()))
}

pub fn signless(cx: &IrContext, width: u32) -> Type {
    cx.integer_type(width, Signedness::Signless).unwrap()
}

pub fn number(cx: &IrContext, value: i128) -> Attribute {
    cx.integer_attr(cx.i64_type(), value).unwrap()
}

pub fn named(cx: &IrContext, name: &str, value: Attribute) -> NamedAttribute {
    NamedAttribute {
        name: cx.string_attr(name),
        value,
    }
}

pub fn define(cx: &IrContext, name: &str, elements: &[Type]) -> Type {
    let ty = cx.identified_struct(name);
    cx.set_struct_body(ty, elements, false).unwrap();
    ty
}

/// Turns `index` into `i64` at any depth, keeps integers and floats, and declines the rest.
pub fn lowering(cx: &IrContext) -> TypeConverter<'_> {
    let mut converter = TypeConverter::new(cx);
    converter.add_container_conversions();
    converter.add_struct_conversion();
    converter.add_conversion(|_, ty| {
        let lowered = if ty == cx.index_type() {
            cx.i64_type()
        } else {
            ty
        };
        Ok(ty.bit_width(cx).map(|_| vec![lowered]))
    });
    converter
}

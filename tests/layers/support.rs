//! Pools and process tools that the tests share.

use std::sync::Arc;
use std::thread;

use uniquer::{Context, ThreadPool, Threading};

/// A caller's own executor, which starts this many threads for each call.
pub struct FreshThreads(pub usize);

impl ThreadPool for FreshThreads {
    fn num_threads(&self) -> usize {
        self.0
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        assert!((1..=self.0).contains(&count));
        thread::scope(|threads| (0..count).for_each(|_| drop(threads.spawn(task))));
    }
}

#[cfg(feature = "rayon")]
pub fn rayon_pool(threads: usize) -> Arc<rayon_core::ThreadPool> {
    let builder = rayon_core::ThreadPoolBuilder::new().num_threads(threads);
    Arc::new(builder.build().unwrap())
}

pub fn context_on(pool: Arc<dyn ThreadPool>) -> Context {
    let cx = Context::with_threading(Threading::Disabled);
    cx.set_thread_pool(pool).unwrap();
    cx
}

#[cfg(target_os = "linux")]
pub mod process {
    use std::process::Command;
    use std::{env, fs, thread};

    /// Runs the calling test's `body` in a process of its own, where no other test's threads or
    /// memory count.
    pub fn isolated(body: impl FnOnce()) {
        const MARKER: &str = "UNIQUER_ISOLATED_TEST";
        if env::var_os(MARKER).is_some() {
            return body();
        }
        let output = Command::new(env::current_exe().unwrap())
            .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
            .env(MARKER, "1")
            .output()
            .unwrap();
        let log = [output.stdout, output.stderr].concat();
        let log = String::from_utf8_lossy(&log);
        assert!(output.status.success() && log.contains("1 passed"), "{log}");
    }

    /// A number from the kernel's account of this process.
    pub fn status(field: &str) -> u64 {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let mut words = status.split_whitespace().skip_while(|&word| word != field);
        words.nth(1).unwrap().parse().unwrap()
    }

    /// Runs `body` with room for only `megabytes` of new address space.
    pub fn with_spare_memory(megabytes: u64, body: impl FnOnce()) {
        let space = rlimit::Resource::AS;
        let (soft, hard) = space.get().unwrap();
        let limit = (status("VmSize:") << 10) + (megabytes << 20);
        space.set(limit, hard).unwrap();
        body();
        space.set(soft, hard).unwrap();
    }
}

//! What an interrupt must not leave behind.

use std::{
    fs, io,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Something that this process made.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Litter {
    File(PathBuf),
    Folder(PathBuf),
    /// A program that leads a process group, so that whatever it starts ends with it.
    Program(u32),
}

/// `None` until signals are watched.
static LITTER: Mutex<Option<Vec<Litter>>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<Vec<Litter>>> {
    LITTER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An interrupt removes the litter for as long as this lives.
pub(crate) struct Watched(Litter);

impl Drop for Watched {
    fn drop(&mut self) {
        lock().iter_mut().for_each(|all| all.retain(|litter| *litter != self.0));
    }
}

impl Litter {
    /// Runs `make`, which no interrupt can split from the record of what it made.
    pub fn watch<T>(make: impl FnOnce() -> io::Result<(T, Self)>) -> io::Result<(T, Watched)> {
        let mut all = lock();
        if all.is_none() {
            watch_signals()?;
        }
        let all = all.get_or_insert_default();
        let (made, litter) = make()?;
        all.push(litter.clone());
        Ok((made, Watched(litter)))
    }

    /// Ends every program that is running.
    pub fn end_programs() {
        let all = lock();
        all.iter().flatten().filter(|it| matches!(it, Self::Program(_))).for_each(Self::remove);
    }

    fn remove(&self) {
        match self {
            Self::File(path) => drop(fs::remove_file(path)),
            Self::Folder(path) => drop(fs::remove_dir_all(path)),
            Self::Program(id) => end_group(*id),
        }
    }
}

#[cfg(unix)]
fn end_group(id: u32) {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

    if let Some(leader) = Pid::from_raw(id as i32) {
        let _ = kill_process_group(leader, Signal::KILL);
        // The thread that started it collects its status.
        let _ = waitid(WaitId::Pid(leader), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
    }
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::{
        consts::{SIGINT, SIGQUIT, SIGTERM, SIGXFSZ},
        iterator::Signals,
        low_level::emulate_default_handler,
    };

    let mut signals = Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGXFSZ])?;
    let watch = move || {
        // Once caught, a limit on file size is an ordinary failed write.
        for signal in signals.forever().filter(|signal| *signal != SIGXFSZ) {
            let all = lock();
            all.iter().flatten().rev().for_each(Litter::remove);
            let _ = emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

#[cfg(not(unix))]
fn end_group(_: u32) {}

#[cfg(not(unix))]
fn watch_signals() -> io::Result<()> {
    Ok(())
}

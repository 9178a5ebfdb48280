//! A result that appears whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use tempfile::{NamedTempFile, SpooledTempFile};

use super::Diagnostic;

/// A result for a stream stays in memory up to this size.
const SPOOL_BYTES: usize = 4 << 20;

/// The drafts that an interrupt must remove.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

enum Draft {
    /// Beside the file that it will replace.
    Beside(NamedTempFile, PathBuf),
    /// For standard output, a device or a pipe, none of which can be replaced.
    Spooled(SpooledTempFile),
}

/// Nothing reaches the destination before [`Output::commit`].
pub(crate) struct Output {
    /// `None` is standard output.
    path: Option<PathBuf>,
    draft: Draft,
}

/// Makes SIGINT and SIGTERM remove the drafts before they end the process.
#[cfg(unix)]
fn watch_for_interrupts() -> io::Result<()> {
    use signal_hook::{
        consts::{SIGINT, SIGTERM, SIGXFSZ},
        iterator::Signals,
        low_level::emulate_default_handler,
    };

    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let watch = move || {
        // Once caught, a limit on file size is an ordinary failed write.
        for signal in signals.forever().filter(|signal| *signal != SIGXFSZ) {
            let drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
            drafts.iter().for_each(|draft| drop(fs::remove_file(draft)));
            let _ = emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

fn draft_beside(path: &Path) -> io::Result<Draft> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    #[cfg(unix)]
    if drafts.is_empty() {
        watch_for_interrupts()?;
    }
    // `create_new` gives the permissions of an ordinary new file.
    let draft = tempfile::Builder::new()
        .prefix(".wavefold-")
        .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?;
    drafts.push(draft.path().into());
    if let Ok(existing) = fs::metadata(&path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Draft::Beside(draft, path))
}

fn cannot_write(path: Option<&Path>, error: io::Error) -> Diagnostic {
    let name = path.map_or("standard output".into(), |path| path.display().to_string());
    Diagnostic::error(format!("cannot write {name}: {error}"))
}

impl Output {
    /// Starts a result for a file, or for standard output if there is no path or it is `-`.
    pub fn create(path: Option<&Path>) -> Result<Self, Diagnostic> {
        let path = path.filter(|path| *path != Path::new("-"));
        let is_stream = |path: &&Path| {
            path.starts_with("/dev") && !path.starts_with("/dev/shm")
                || fs::metadata(path).is_ok_and(|entry| !entry.is_file())
        };
        let draft = match path.filter(|path| !is_stream(path)) {
            Some(file) => draft_beside(file).map_err(|error| cannot_write(path, error))?,
            None => Draft::Spooled(tempfile::spooled_tempfile(SPOOL_BYTES)),
        };
        Ok(Self { path: path.map(Path::to_path_buf), draft })
    }

    pub fn write_whole(path: Option<&Path>, bytes: &[u8]) -> Result<(), Diagnostic> {
        let mut output = Self::create(path)?;
        output.put(bytes)?;
        output.commit()
    }

    pub fn is_stdout(&self) -> bool {
        self.path.is_none()
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        let written = match &mut self.draft {
            Draft::Beside(draft, _) => draft.as_file_mut().write_all(bytes),
            Draft::Spooled(draft) => draft.write_all(bytes),
        };
        written.map_err(|error| cannot_write(self.path.as_deref(), error))
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        let send = |mut draft: SpooledTempFile| {
            draft.rewind()?;
            let mut draft = io::BufReader::with_capacity(1 << 16, draft);
            match &self.path {
                Some(path) => io::copy(&mut draft, &mut File::create(path)?).map(drop),
                None => io::copy(&mut draft, &mut io::stdout().lock())
                    .and_then(|_| io::stdout().flush()),
            }
        };
        let committed = match self.draft {
            Draft::Beside(draft, path) => {
                draft.persist(path).map(drop).map_err(|failure| failure.error)
            }
            Draft::Spooled(draft) => send(draft),
        };
        committed.map_err(|error| cannot_write(self.path.as_deref(), error))
    }
}

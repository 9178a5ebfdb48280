//! A result that appears whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use tempfile::{NamedTempFile, SpooledTempFile};

use super::{
    diagnostic::Diagnostic,
    interrupt::{Litter, Watched},
    paths::Place,
};

/// A result for a stream stays in memory up to this size.
const SPOOL_BYTES: usize = 4 << 20;

enum Draft {
    /// Beside the file that it will replace.
    Beside {
        draft: NamedTempFile,
        path: PathBuf,
        _watched: Watched,
    },
    Spooled(SpooledTempFile, Place),
}

/// Nothing reaches the destination before [`Output::commit`].
pub(crate) struct Output {
    name: String,
    draft: Draft,
}

fn draft_beside(path: PathBuf) -> io::Result<Draft> {
    let (draft, _watched) = Litter::watch(|| {
        // `create_new` gives the permissions of an ordinary new file.
        let draft = tempfile::Builder::new()
            .prefix(".wavefold-")
            .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?;
        let litter = Litter::File(draft.path().into());
        Ok((draft, litter))
    })?;
    if let Ok(existing) = fs::metadata(&path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Draft::Beside { draft, path, _watched })
}

fn send(mut draft: SpooledTempFile, place: Place) -> io::Result<()> {
    let mut stream: Box<dyn Write> = match place {
        Place::Stdout => Box::new(io::stdout().lock()),
        Place::Stderr => Box::new(io::stderr().lock()),
        Place::Stream(path) | Place::File(path) => {
            Box::new(File::options().append(true).open(path)?)
        }
    };
    draft.rewind()?;
    io::copy(&mut io::BufReader::with_capacity(1 << 16, draft), &mut stream)?;
    stream.flush()
}

fn cannot_write(name: &str, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write {name}: {error}"))
}

impl Output {
    /// Starts a result for a file, or for standard output if there is no path or it is `-`.
    pub fn create(path: Option<&Path>) -> Result<Self, Diagnostic> {
        let path = path.filter(|path| *path != Path::new("-"));
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let draft = match path.map_or(Place::Stdout, Place::of) {
            Place::File(path) => draft_beside(path).map_err(|error| cannot_write(&name, error))?,
            stream => Draft::Spooled(tempfile::spooled_tempfile(SPOOL_BYTES), stream),
        };
        Ok(Self { name, draft })
    }

    pub fn write_whole(path: Option<&Path>, bytes: &[u8]) -> Result<(), Diagnostic> {
        let mut output = Self::create(path)?;
        output.put(bytes)?;
        output.commit()
    }

    /// Whether a result for this path takes the place of an earlier one, rather than follow it.
    pub fn replaces(path: &Path) -> bool {
        matches!(Place::of(path), Place::File(_))
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.draft, Draft::Spooled(_, Place::Stdout))
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        let written = match &mut self.draft {
            Draft::Beside { draft, .. } => draft.as_file_mut().write_all(bytes),
            Draft::Spooled(draft, _) => draft.write_all(bytes),
        };
        written.map_err(|error| cannot_write(&self.name, error))
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        let committed = match self.draft {
            Draft::Beside { draft, path, _watched } => {
                draft.persist(path).map(drop).map_err(|failure| failure.error)
            }
            Draft::Spooled(draft, place) => send(draft, place),
        };
        committed.map_err(|error| cannot_write(&self.name, error))
    }
}

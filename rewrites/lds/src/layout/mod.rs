//! The layout of one workgroup's buffers, from sizes, alignments and live ranges alone.

mod extent;
mod gaps;
mod pack;
mod reuse;

use std::ops::Range;

pub(crate) use extent::{Extent, Packing};
pub(crate) use pack::{pack, pack_as_llvm};

/// A piece of LDS that [`layout`] finds a place for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buffer {
    extent: Extent,
    live: Option<Range<u32>>,
}

impl Buffer {
    /// A buffer of `size` bytes, at a multiple of `align`, that lives as long as the workgroup.
    pub fn new(size: u64, align: u64) -> Self {
        Self { extent: Extent { size, align }, live: None }
    }

    /// Limits the buffer's life to `steps`, so that others may have its bytes before and after.
    ///
    /// The caller numbers the steps. A workgroup barrier must lie between the last use of one
    /// buffer and the first use of another whose range does not overlap its own.
    #[must_use]
    pub fn live(self, steps: Range<u32>) -> Self {
        Self { live: Some(steps), ..self }
    }
}

/// Where [`layout`] put each buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The offset of each buffer, in the order given.
    pub offsets: Vec<u64>,
    /// The bytes needed in all. Compare it with `Target::lds_bytes`.
    pub size: u64,
    /// The alignment that offset 0 must have.
    pub align: u64,
}

/// Why buffers have no layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// An alignment is not a power of two.
    #[error("buffer {buffer} has alignment {align}, which is not a power of two")]
    Alignment {
        /// The buffer's index.
        buffer: usize,
        /// Its alignment.
        align: u64,
    },
    /// A live range holds no step.
    #[error("buffer {buffer} is never live: its range of steps is empty")]
    NeverLive {
        /// The buffer's index.
        buffer: usize,
    },
    /// Offsets could exceed 64 bits.
    #[error("the buffers' sizes add up to more than 64 bits can hold")]
    TooLarge,
}

/// Gives each buffer an aligned offset, such that buffers which are live together do not overlap.
///
/// The result is deterministic, takes `n log n` time, and is never larger than it would be
/// without the live ranges.
///
/// ```
/// use wavefold_lds::{Buffer, layout};
///
/// let counters = Buffer::new(64, 4);
/// let input_tile = Buffer::new(4096, 16).live(0..2);
/// let output_tile = Buffer::new(2048, 16).live(2..3);
/// let placed = layout(&[counters, input_tile, output_tile])?;
/// assert_eq!(placed.size, 4160);
/// assert_eq!(placed.offsets[1], placed.offsets[2]);
/// # Ok::<(), wavefold_lds::LayoutError>(())
/// ```
pub fn layout(buffers: &[Buffer]) -> Result<Layout, LayoutError> {
    validate(buffers)?;
    let extents: Vec<Extent> = buffers.iter().map(|buffer| buffer.extent).collect();
    let mut best = pack(&extents, &[]);
    if buffers.iter().any(|buffer| buffer.live.is_some()) {
        let life = |it: &Buffer| reuse::Life {
            extent: it.extent,
            steps: it.live.clone().unwrap_or(0..u32::MAX),
        };
        let lives: Vec<_> = buffers.iter().map(life).collect();
        best = best.or_smaller(reuse::share_bytes(&lives));
    }
    Ok(Layout {
        offsets: best.offsets,
        size: best.end,
        align: extents.iter().map(|extent| extent.align).max().unwrap_or(1),
    })
}

fn validate(buffers: &[Buffer]) -> Result<(), LayoutError> {
    let mut worst_end = 0u64;
    for (buffer, Buffer { extent, live }) in buffers.iter().enumerate() {
        let Extent { size, align } = *extent;
        if !align.is_power_of_two() {
            return Err(LayoutError::Alignment { buffer, align });
        }
        if live.as_ref().is_some_and(Range::is_empty) {
            return Err(LayoutError::NeverLive { buffer });
        }
        worst_end = (worst_end.checked_add(size))
            .and_then(|end| end.checked_add(align))
            .ok_or(LayoutError::TooLarge)?;
    }
    Ok(())
}

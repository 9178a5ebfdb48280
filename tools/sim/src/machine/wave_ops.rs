//! Operations between lanes, after AMD's instruction set manuals.

use wavefold_target::Dpp;

use super::registers::Register;
use crate::arithmetic::{ScalarOp, Word};
use crate::lanes::Lanes;
use crate::program::WaveOp;

const ROW: u32 = 16;

pub(super) fn execute(
    op: WaveOp,
    wave_size: u32,
    active: Lanes,
    [a, b, c]: [&Register; 3],
    result: &Register,
) {
    let define = |value: &dyn Fn(u32) -> Word| {
        for lane in active {
            result.set(lane, value(lane));
        }
    };
    let broadcast = |word: Word| result.fill(active, word);
    let read_active = |value: &Register, lane: u32| active.contains(lane).then(|| value.get(lane));
    let selected_lane = || b.uniform(active).map(|lane| (lane % u64::from(wave_size)) as u32);
    let fetch = |lane, source, fetch_inactive: bool, zero_fill: bool| match (
        fetch_inactive || active.contains(source),
        zero_fill,
    ) {
        (true, _) => b.get(source),
        (false, true) => Word::ZERO,
        (false, false) => a.get(lane),
    };
    match op {
        WaveOp::Ballot => broadcast(ballot(a, active)),
        WaveOp::Any => broadcast(any(ballot(a, active))),
        WaveOp::All => {
            let votes = ballot(a, active);
            let refused = any(Word::partial(active.0 & !votes.bits, votes.undefined));
            broadcast(Word::partial(refused.bits ^ 1, refused.undefined));
        }
        WaveOp::Rank => define(&|lane| Word::new((active & Lanes::first(lane)).len())),
        WaveOp::ReadLane => broadcast(selected_lane().map_or(Word::POISON, |lane| a.get(lane))),
        WaveOp::ReadFirstLane => broadcast(a.get(active.lowest())),
        WaveOp::WriteLane => {
            let first = a.get(active.lowest());
            let same =
                a.alike(active).is_some() || active.into_iter().all(|lane| a.get(lane) == first);
            let (written, selected) = (if same { first } else { Word::POISON }, selected_lane());
            define(&|lane| match selected {
                Some(selected) if selected == lane => written,
                Some(_) => c.get(lane),
                None => Word::POISON,
            });
        }
        WaveOp::Shuffle | WaveOp::Gather => {
            let missing = if matches!(op, WaveOp::Gather) { Word::ZERO } else { Word::POISON };
            define(&|lane| match b.get(lane).known() {
                Some(source) => read_active(a, source.min(64) as u32).unwrap_or(missing),
                None => Word::POISON,
            });
        }
        WaveOp::Scatter if !b.unknown_in(active).is_empty() => broadcast(Word::POISON),
        WaveOp::Scatter => define(&|lane| {
            let senders = active.into_iter().filter(|&sender| b.bits(sender) == u64::from(lane));
            senders.last().map_or(Word::ZERO, |sender| a.get(sender))
        }),
        WaveOp::Swizzle(control) => {
            define(&|lane| {
                read_active(a, swizzle_source(control.into(), lane)).unwrap_or(Word::ZERO)
            });
        }
        WaveOp::Dpp { control, row_mask, bank_mask, zero_fill } => define(&|lane| {
            if row_mask >> (lane / ROW) & 1 == 0 || bank_mask >> (lane % ROW / 4) & 1 == 0 {
                return a.get(lane);
            }
            let moved = dpp_source(control, lane).and_then(|source| read_active(b, source));
            moved.unwrap_or(if zero_fill { Word::ZERO } else { a.get(lane) })
        }),
        WaveOp::Permlane16 { other_row, fetch_inactive, zero_fill, own_selector } => {
            let selectors = c.uniform(active);
            define(&|lane| {
                let shared = || Some(selectors? >> (lane % ROW * 4));
                let selector = if own_selector { c.get(lane).known() } else { shared() };
                let row = (lane / ROW) ^ u32::from(other_row);
                selector.map_or(Word::POISON, |selector| {
                    fetch(lane, row * ROW + selector as u32 % ROW, fetch_inactive, zero_fill)
                })
            });
        }
        WaveOp::SwapRows { span, upper, fetch_inactive, zero_fill } => define(&|lane| {
            if (lane & span != 0) == upper {
                fetch(lane, lane ^ span, fetch_inactive, zero_fill)
            } else {
                a.get(lane)
            }
        }),
        WaveOp::Reduce { op, cluster } => {
            for start in (0..wave_size).step_by(cluster as usize) {
                let members = active & Lanes(Lanes::first(cluster).0 << start);
                if let Some(total) = scan(op, a, members, |_, _, _| {}) {
                    result.fill(members, total);
                }
            }
        }
        WaveOp::InclusiveScan(op) => {
            _ = scan(op, a, active, |lane, _, with| result.set(lane, with))
        }
        WaveOp::ExclusiveScan(op) => {
            scan(op, a, active, |lane, before, _| result.set(lane, before.unwrap_or(b.get(lane))));
        }
        WaveOp::SetInactive => {
            for lane in 0..wave_size {
                result.set(lane, read_active(a, lane).unwrap_or(b.get(lane)));
            }
        }
        WaveOp::LeaveWholeWave => result.copy_from(a, active),
    }
}

fn ballot(condition: &Register, active: Lanes) -> Word {
    let set = active.matching(|lane| condition.bits(lane) != 0);
    Word::partial(set.0, condition.unknown_in(active).0)
}

fn any(votes: Word) -> Word {
    Word::partial((votes.bits != 0).into(), (votes.bits == 0 && votes.undefined != 0).into())
}

/// Combines the lanes from the lowest up, showing `visit` each lane with the running value before
/// and after it.
fn scan(
    op: ScalarOp,
    values: &Register,
    lanes: Lanes,
    mut visit: impl FnMut(u32, Option<Word>, Word),
) -> Option<Word> {
    lanes.into_iter().fold(None, |before, lane| {
        let own = values.get(lane);
        let with = before.map_or(own, |before| op.apply([before, own, Word::ZERO]));
        visit(lane, before, with);
        Some(with)
    })
}

/// The lane that `lane` reads, if there is one.
fn dpp_source(control: Dpp, lane: u32) -> Option<u32> {
    let (row_start, column) = (lane / ROW * ROW, lane % ROW);
    let in_row = |column: u32| (column < ROW).then_some(row_start.wrapping_add(column));
    match control {
        Dpp::QuadPerm(picks) => Some(lane / 4 * 4 + u32::from(picks[lane as usize % 4])),
        Dpp::RowShl(distance) => in_row(column + u32::from(distance)),
        Dpp::RowShr(distance) => in_row(column.wrapping_sub(distance.into())),
        Dpp::RowRor(distance) => in_row(column.wrapping_sub(distance.into()) % ROW),
        Dpp::WaveShl => Some(lane + 1),
        Dpp::WaveRol => Some((lane + 1) % 64),
        Dpp::WaveShr => lane.checked_sub(1),
        Dpp::WaveRor => Some((lane + 63) % 64),
        Dpp::RowMirror => Some(lane ^ 15),
        Dpp::RowHalfMirror => Some(lane ^ 7),
        Dpp::RowBcast15 => row_start.checked_sub(1),
        Dpp::RowBcast31 => (lane >= 32).then_some(31),
        Dpp::RowShare(column) => in_row(column.into()),
        Dpp::RowXmask(mask) => in_row(column ^ u32::from(mask)),
    }
}

/// The lane that `ds_swizzle_b32` reads. Each half of a wave of 64 keeps to itself.
fn swizzle_source(control: u32, lane: u32) -> u32 {
    let five_bits = |first: u32| control >> first & 31;
    let (own, mask) = (lane % 32, five_bits(0));
    let source = match control {
        0xe000.. => (own.reverse_bits() >> 27 >> mask.count_ones()) | own & mask,
        0xc000.. => {
            let distance = if control & 0x400 == 0 { five_bits(5) } else { 32 - five_bits(5) };
            own & mask | (own + distance) & !mask
        }
        0x8000.. => own / 4 * 4 + (control >> (own % 4 * 2) & 3),
        _ => (own & mask | five_bits(5)) ^ five_bits(10),
    };
    lane / 32 * 32 + source % 32
}

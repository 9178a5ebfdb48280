//! Registers with a word for each lane.

use std::cell::{Cell, OnceCell};

use crate::arithmetic::Word;
use crate::lanes::Lanes;
use crate::origins::Origin;
use crate::program::Reg;

type PerLane = [Cell<u64>; 64];

/// Made of cells, so that an instruction can write one register of a call while it reads others.
pub(crate) struct Register {
    /// The lanes that are poison or have undefined bits. Most registers have none.
    suspect: Cell<u64>,
    poison: Cell<u64>,
    /// Lanes that are known to hold one defined value, so that work on them is done once.
    alike: Cell<u64>,
    /// Of the undefined bits that it got last.
    pub origin: Cell<Origin>,
    bits: PerLane,
    undefined: OnceCell<Box<PerLane>>,
}

impl Register {
    pub fn new() -> Self {
        Self {
            suspect: Cell::new(u64::MAX),
            poison: Cell::new(u64::MAX),
            alike: Cell::new(0),
            origin: Cell::default(),
            bits: [const { Cell::new(0) }; 64],
            undefined: OnceCell::new(),
        }
    }

    pub fn splat(word: Word) -> Self {
        let register = Self::new();
        register.fill(Lanes::first(64), word);
        register
    }

    /// Makes every lane poison.
    pub fn clear(&self) {
        self.suspect.set(u64::MAX);
        self.poison.set(u64::MAX);
        self.alike.set(0);
    }

    /// The lanes among `lanes` that have no fully defined value.
    #[inline]
    pub fn unknown_in(&self, lanes: Lanes) -> Lanes {
        lanes & Lanes(self.suspect.get())
    }

    /// Where the undefined bits of these lanes come from, if they have any.
    #[inline]
    pub fn origin_in(&self, lanes: Lanes) -> Origin {
        let undefined = self.unknown_in(lanes) - Lanes(self.poison.get());
        if undefined.is_empty() { Origin::default() } else { self.origin.get() }
    }

    /// Takes on the origin of the first of `sources` that has one in these lanes.
    pub fn inherit<'a>(&self, lanes: Lanes, sources: impl IntoIterator<Item = &'a Self>) {
        let mut origins = sources.into_iter().map(|source| source.origin_in(lanes));
        if let Some(origin) = origins.find(|&origin| origin != Origin::default()) {
            self.origin.set(origin);
        }
    }

    /// The lanes that differ from the first. Those without a value may be taken to agree.
    pub fn dissenters(&self, lanes: Lanes) -> Lanes {
        if self.alike(lanes).is_some() {
            return Lanes::default();
        }
        let known = lanes - self.unknown_in(lanes);
        known.matching(|lane| self.bits(lane) != self.bits(known.lowest()))
    }

    /// The value of a lane that is known to have one.
    #[inline]
    pub fn bits(&self, lane: u32) -> u64 {
        self.bits[lane as usize % 64].get()
    }

    #[inline]
    pub fn get(&self, lane: u32) -> Word {
        if self.suspect.get() >> lane & 1 == 0 {
            return Word::new(self.bits(lane));
        }
        match self.undefined.get() {
            Some(undefined) if self.poison.get() >> lane & 1 == 0 => {
                Word::partial(self.bits(lane), undefined[lane as usize].get())
            }
            _ => Word::POISON,
        }
    }

    #[inline]
    pub fn set(&self, lane: u32, word: Word) {
        let bit = 1 << lane;
        self.alike.set(self.alike.get() & !bit);
        self.bits[lane as usize % 64].set(word.bits);
        if !word.poison && word.undefined == 0 {
            self.suspect.set(self.suspect.get() & !bit);
            return;
        }
        self.suspect.set(self.suspect.get() | bit);
        self.poison.set(self.poison.get() & !bit | u64::from(word.poison) << lane);
        if !word.poison {
            let undefined = self.undefined.get_or_init(|| Box::new([const { Cell::new(0) }; 64]));
            undefined[lane as usize].set(word.undefined);
        }
    }

    /// Gives each of `lanes` the defined value that `value` computes, or poison for `None`.
    #[inline]
    pub fn set_known(&self, lanes: Lanes, value: impl Fn(u32) -> Option<u64>) {
        self.suspect.set(self.suspect.get() & !lanes.0);
        self.alike.set(self.alike.get() & !lanes.0);
        for lane in lanes {
            match value(lane) {
                Some(bits) => self.bits[lane as usize % 64].set(bits),
                None => self.set(lane, Word::POISON),
            }
        }
    }

    /// Gives all of `lanes` one value.
    pub fn fill(&self, lanes: Lanes, word: Word) {
        let Some(bits) = word.known() else {
            return lanes.into_iter().for_each(|lane| self.set(lane, word));
        };
        if lanes == Lanes::first(lanes.len() as u32) {
            self.bits[..lanes.len() as usize].iter().for_each(|lane| lane.set(bits));
        } else {
            lanes.into_iter().for_each(|lane| self.bits[lane as usize % 64].set(bits));
        }
        self.suspect.set(self.suspect.get() & !lanes.0);
        self.alike.set(lanes.0);
    }

    pub fn copy_from(&self, source: &Self, lanes: Lanes) {
        match source.alike(lanes) {
            Some(bits) => self.fill(lanes, Word::new(bits)),
            None if source.unknown_in(lanes).is_empty() => {
                self.set_known(lanes, |lane| Some(source.bits(lane)))
            }
            None => {
                self.inherit(lanes, [source]);
                lanes.into_iter().for_each(|lane| self.set(lane, source.get(lane)));
            }
        }
    }

    /// The value of all of `lanes`, if they are known without looking to have the same.
    #[inline]
    pub fn alike(&self, lanes: Lanes) -> Option<u64> {
        (lanes - Lanes(self.alike.get())).is_empty().then(|| self.bits(lanes.lowest()))
    }

    /// Whether all of `lanes` hold the same defined value.
    #[inline]
    pub fn uniform(&self, lanes: Lanes) -> Option<u64> {
        let first = self.bits(lanes.lowest());
        let same = || {
            self.unknown_in(lanes).is_empty()
                && lanes.into_iter().all(|lane| self.bits(lane) == first)
        };
        self.alike(lanes).or_else(|| same().then_some(first))
    }
}

/// The registers that one call sees.
#[derive(Clone, Copy)]
pub(crate) struct Registers<'a> {
    pub(super) locals: &'a [Register],
    pub(super) constants: &'a [Register],
}

impl<'a> Registers<'a> {
    #[inline]
    pub fn at(self, reg: Reg) -> &'a Register {
        match reg {
            Reg::Local(index) => &self.locals[index as usize],
            Reg::Constant(index) => &self.constants[index as usize],
        }
    }

    #[inline]
    pub fn define(self, reg: Reg, lanes: Lanes, mut value: impl FnMut(u32) -> Word) {
        let register = self.at(reg);
        for lane in lanes {
            register.set(lane, value(lane));
        }
    }
}

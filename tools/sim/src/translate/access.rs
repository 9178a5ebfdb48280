//! Pointers, and the instructions that go through them.

use wavefold_target::{AddressSpace, RmwKind};

use super::emitter::{Emitter, Supported};
use crate::abi::{LDS_APERTURE, PRIVATE_APERTURE};
use crate::arithmetic::{FloatOp, IntOp, ScalarOp, low_bits};
use crate::program::{Access, Action, Computation, Field, Manner, Pointer, Space};
use crate::shape::{Part, Scalar, Shape, words};

/// What a function's casts need to know.
#[derive(Clone, Copy, Default)]
pub(crate) struct CastRules {
    /// The upper half of the address that a 32-bit constant pointer stands for.
    pub constant32_high_bits: u64,
    /// Whether null is zero in LDS and private memory too, as in SPIR, and not all ones.
    pub null_is_zero: bool,
}

pub(crate) fn aperture(space: AddressSpace) -> Option<u64> {
    match space {
        AddressSpace::Lds => Some(LDS_APERTURE),
        AddressSpace::Private => Some(PRIVATE_APERTURE),
        _ => None,
    }
}

fn space_of(scalar: Scalar) -> Supported<AddressSpace> {
    match scalar {
        Scalar::Pointer { space, .. } => Ok(space),
        _ => Err("an address that is no pointer".into()),
    }
}

/// `None` for an exchange.
pub(crate) fn rmw_op(kind: RmwKind, operand: &Part) -> Supported<Option<ScalarOp>> {
    let int = |op| Ok(Some(ScalarOp::int(op, operand.narrow_width()?)));
    let float = |op| Ok(Some(ScalarOp::Float(op, operand.format()?)));
    match kind {
        RmwKind::Xchg => Ok(None),
        RmwKind::Add => int(IntOp::Add),
        RmwKind::Sub => int(IntOp::Sub),
        RmwKind::And => int(IntOp::And),
        RmwKind::Nand => int(IntOp::Nand),
        RmwKind::Or => int(IntOp::Or),
        RmwKind::Xor => int(IntOp::Xor),
        RmwKind::Max => int(IntOp::SMax),
        RmwKind::Min => int(IntOp::SMin),
        RmwKind::UMax => int(IntOp::UMax),
        RmwKind::UMin => int(IntOp::UMin),
        RmwKind::UIncWrap => int(IntOp::UIncWrap),
        RmwKind::UDecWrap => int(IntOp::UDecWrap),
        RmwKind::USubCond => int(IntOp::USubCond),
        RmwKind::USubSat => int(IntOp::USubSat),
        RmwKind::FAdd => float(FloatOp::Add),
        RmwKind::FSub => float(FloatOp::Sub),
        RmwKind::FMax => float(FloatOp::MaxNumber),
        RmwKind::FMin => float(FloatOp::MinNumber),
        RmwKind::FMaximum => float(FloatOp::Maximum),
        RmwKind::FMinimum => float(FloatOp::Minimum),
    }
}

impl Emitter {
    pub fn pointer(&mut self, pointer: &Part, rules: CastRules) -> Supported<Pointer> {
        let (descriptor, word) = (Scalar::Int(128), Scalar::Int(32));
        let space = space_of(pointer.scalar)?;
        let address = match space {
            AddressSpace::BufferFatPointer => {
                let fields = self.bitcast(std::slice::from_ref(pointer), &[word, descriptor]);
                return Ok(self.buffer_pointer(&fields[1..], None, &fields[0]));
            }
            AddressSpace::BufferStridedPointer => {
                let fields = self.bitcast(std::slice::from_ref(pointer), &[word, word, descriptor]);
                return Ok(self.buffer_pointer(&fields[2..], Some(&fields[1]), &fields[0]));
            }
            AddressSpace::Constant32 => {
                self.int_with(IntOp::Or, 64, pointer.reg(), rules.constant32_high_bits << 32)
            }
            _ => pointer.reg(),
        };
        let space = Space::of(space)
            .ok_or_else(|| format!("an access to address space {}", space.number()))?;
        Ok(Pointer { space, address, room: None })
    }

    pub fn buffer_pointer(
        &mut self,
        descriptor: &[Part],
        index: Option<&Part>,
        offset: &Part,
    ) -> Pointer {
        let halves = self.bitcast(descriptor, &[Scalar::Int(64); 2]);
        let descriptor = [halves[0].reg(), halves[1].reg()];
        let (index, offset) = (index.map(Part::reg), offset.reg());
        let [address, room] = [false, true].map(|gives_room| {
            self.compute(Computation::Buffer { descriptor, index, offset, gives_room })
        });
        Pointer { space: Space::Global, address, room: Some(room) }
    }

    /// Adds a signed 64-bit number of bytes to the part of a pointer that is its offset.
    pub fn offset_pointer(&mut self, pointer: &Part, bytes: &Part) -> Part {
        let mut moved = pointer.clone();
        let sum = self.int(IntOp::Add, 64, pointer.reg(), bytes.reg());
        moved.words[0] = match pointer.width() {
            64 => sum,
            width @ ..64 => self.int_with(IntOp::And, 64, sum, low_bits(width as u8)),
            _ => {
                let offset = self.int_with(IntOp::And, 64, sum, low_bits(32));
                let rest = self.int_with(IntOp::And, 64, pointer.reg(), !low_bits(32));
                self.int(IntOp::Or, 64, rest, offset)
            }
        };
        moved
    }

    pub fn is_in_space(&mut self, flat: &Part, space: AddressSpace) -> Supported<Part> {
        let aperture = aperture(space).ok_or("a test for this address space")?;
        let high = self.int_with(IntOp::LShr, 64, flat.reg(), 32);
        Ok(Part::new(Scalar::BOOL, self.equals(high, aperture >> 32)))
    }

    /// An `addrspacecast`. One that has no meaning gives poison, as does null with `nonnull`.
    pub fn cast_space(
        &mut self,
        pointer: &Part,
        to: Scalar,
        nonnull: bool,
        rules: CastRules,
    ) -> Supported<Part> {
        use AddressSpace::{
            BufferFatPointer, BufferResource, BufferStridedPointer, Constant, Constant32, Flat,
            Global, Lds, Private,
        };
        let segment_null = if rules.null_is_zero { 0 } else { -1 };
        let (cast, nulls) = match (space_of(pointer.scalar)?, space_of(to)?) {
            (from, to_space) if from == to_space => return Ok(pointer.clone()),
            (Flat | Global | Constant, Flat | Global | Constant | Constant32) => {
                return Ok(self.resize(pointer, to, false));
            }
            (Constant32, Flat | Global | Constant) => {
                return Ok(Part::new(to, self.pointer(pointer, rules)?.address));
            }
            (BufferResource, BufferFatPointer | BufferStridedPointer) => {
                let zeros = self.integer(Scalar::Int(to.width() - pointer.width()), 0);
                return Ok(self.bitcast(&[zeros, pointer.clone()], &[to]).remove(0));
            }
            (from @ (Lds | Private), Flat) => (
                self.int_with(IntOp::Or, 64, pointer.reg(), aperture(from).unwrap_or(0)),
                [segment_null, 0],
            ),
            (Flat, Lds | Private) => {
                (self.int_with(IntOp::And, 64, pointer.reg(), low_bits(32)), [0, segment_null])
            }
            _ => return Ok(self.poison(to)),
        };
        let old_null = self.integer(pointer.scalar, nulls[0]);
        let is_null = self.compare(crate::arithmetic::Relations::EQUAL, false, pointer, &old_null);
        let new_null = if nonnull { self.poison(to) } else { self.integer(to, nulls[1]) };
        Ok(self.select(is_null.reg(), &new_null, &Part::new(to, cast)))
    }

    /// The registers that a value has in memory, where some vectors' elements share bytes.
    pub fn fields(&mut self, shape: &Shape, parts: &[Part]) -> Vec<Field> {
        let mut fields = Vec::new();
        for (offset, run) in shape.runs() {
            let whole = Scalar::Int(parts[run.clone()].iter().map(Part::width).sum());
            let format = parts.get(run.start).and_then(|part| part.format().ok());
            let packed = self.bitcast(&parts[run], &[whole]);
            fields.extend(fields_of(&packed[0], offset).map(|field| Field { format, ..field }));
        }
        fields
    }

    /// Registers for a value that `fill` reads from memory.
    pub fn read_into(
        &mut self,
        shape: &Shape,
        fill: impl FnOnce(&mut Self, Vec<Field>),
    ) -> Vec<Part> {
        let whole = |run: std::ops::Range<usize>| {
            Scalar::Int(shape.scalars[run].iter().map(|scalar| scalar.width()).sum())
        };
        let packed: Vec<Part> = shape.runs().map(|(_, run)| self.fresh(whole(run))).collect();
        fill(
            self,
            shape
                .runs()
                .zip(&packed)
                .flat_map(|((offset, _), part)| fields_of(part, offset))
                .collect(),
        );
        let runs = shape.runs().zip(packed);
        runs.flat_map(|((_, run), part)| self.bitcast(&[part], &shape.scalars[run])).collect()
    }

    pub fn load(&mut self, pointer: Pointer, shape: &Shape, manner: Manner) -> Vec<Part> {
        self.read_into(shape, |emitter, fields| {
            if shape.size > 0 {
                emitter.push(Action::Load(access(pointer, shape, manner, fields)));
            }
        })
    }

    pub fn store(&mut self, pointer: Pointer, shape: &Shape, manner: Manner, value: &[Part]) {
        let fields = self.fields(shape, value);
        if shape.size > 0 {
            self.push(Action::Store(access(pointer, shape, manner, fields)));
        }
    }

    pub fn update(
        &mut self,
        pointer: Pointer,
        shape: &Shape,
        manner: Manner,
        kind: RmwKind,
        value: &[Part],
    ) -> Supported<Vec<Part>> {
        let op = rmw_op(kind, value.first().ok_or("an atomic on nothing")?)?;
        let access = access(pointer, shape, manner, self.fields(shape, value));
        Ok(self.read_into(shape, |emitter, old| {
            emitter.push(Action::Update {
                access,
                op,
                old: old.iter().map(|field| field.reg).collect(),
                old_is_used: emitter.result_is_used,
            });
        }))
    }

    /// Gives the old value, then whether it was replaced.
    pub fn compare_swap(
        &mut self,
        pointer: Pointer,
        shape: &Shape,
        manner: Manner,
        expected: &[Part],
        new: &[Part],
    ) -> Vec<Part> {
        let access = access(pointer, shape, manner, self.fields(shape, new));
        let (mut results, success) = (self.fresh_parts(&shape.scalars), self.register());
        self.push(Action::CompareSwap {
            access,
            expected: words(expected),
            old: words(&results),
            success,
        });
        results.push(Part::new(Scalar::BOOL, success));
        results
    }
}

fn fields_of(part: &Part, offset: usize) -> impl Iterator<Item = Field> {
    let words = part.words.iter().zip(part.scalar.word_widths()).enumerate();
    words.map(move |(index, (&reg, width))| Field {
        reg,
        offset: offset + 8 * index,
        width,
        format: None,
    })
}

fn access(pointer: Pointer, shape: &Shape, manner: Manner, fields: Vec<Field>) -> Access {
    Access {
        pointer,
        size: shape.size,
        manner,
        element: shape.element(),
        addresses: shape.addresses().collect(),
        fields,
    }
}

//! Known bits and bounds against plain arithmetic, and the origins of pointers.

use wavefold_analysis::{Integers, Known, Memory, Object, Pointers};
use wavefold_dialects::prelude::*;
use wavefold_pass::{Facts, Settings};

use crate::Analysed;

const WIDTH: u32 = 6;
const ALL: u128 = (1 << WIDTH) - 1;

fn signed(value: u128) -> i128 {
    (value as i128) << (128 - WIDTH) >> (128 - WIDTH)
}

fn admits(known: Known, value: u128) -> bool {
    (known.min()..=known.max()).contains(&value)
        && value & known.zeros() == 0
        && !value & known.ones() == 0
}

/// `None` where the result is poison or undefined.
fn execute(opcode: Opcode, flags: Flags, left: u128, right: u128) -> Option<u128> {
    let exact = |l: i128, r: i128| match opcode {
        Opcode::Shl | Opcode::LShr | Opcode::AShr if right >= WIDTH.into() => None,
        Opcode::Add => Some(l + r),
        Opcode::Sub => Some(l - r),
        Opcode::Mul => Some(l * r),
        Opcode::Shl => Some(l << right),
        Opcode::LShr | Opcode::AShr => Some(l >> right),
        Opcode::UDiv | Opcode::SDiv => l.checked_div(r),
        Opcode::URem | Opcode::SRem => l.checked_rem(r),
        Opcode::And => Some(l & r),
        Opcode::Or => Some(l | r),
        _ => Some(l ^ r),
    };
    let (plain, with_sign) =
        (exact(left as i128, right as i128)?, exact(signed(left), signed(right))?);
    let is_signed = matches!(opcode, Opcode::AShr | Opcode::SDiv | Opcode::SRem);
    let bits = if is_signed { with_sign } else { plain } as u128 & ALL;
    let wraps = (flags.contains(Flags::NUW) && plain != bits as i128)
        || (flags.contains(Flags::NSW) && with_sign != signed(bits));
    (!wraps).then_some(bits)
}

#[test]
fn arithmetic_admits_every_result() {
    use Opcode::{AShr, Add, And, LShr, Mul, Or, SDiv, SRem, Shl, Sub, UDiv, URem, Xor};
    let mut random = fastrand::Rng::with_seed(1);
    let mut some = || {
        let (base, spread) = (random.u128(..=ALL), random.u128(..=ALL) >> random.u32(..=WIDTH));
        let values = [(); 3].map(|()| base ^ (random.u128(..) & spread));
        let known = values.map(|value| Known::constant(WIDTH, value));
        (values, known.into_iter().reduce(Known::or_else).unwrap())
    };
    let mut decided = 0;
    for _ in 0..2000 {
        let ((lefts, left), (rights, right)) = (some(), some());
        let pairs = || lefts.into_iter().flat_map(|left| rights.map(|right| (left, right)));
        let plain = [Add, Sub, Mul, Shl, LShr, AShr, UDiv, SDiv, URem, SRem, And, Or, Xor];
        let flagged =
            [Add, Sub, Mul, Shl].map(|opcode| [(opcode, Flags::NUW), (opcode, Flags::NSW)]);
        for (opcode, flags) in
            plain.map(|it| (it, Flags::empty())).into_iter().chain(flagged.concat())
        {
            let known = left.binary(opcode, flags, right);
            for result in pairs().filter_map(|(l, r)| execute(opcode, flags, l, r)) {
                assert!(
                    admits(known, result),
                    "{opcode:?} {flags:?} {left:?} {right:?}: {known:?}"
                );
            }
        }
        for (l, r) in pairs() {
            assert!(admits(left.resize(3), l & 7) && admits(left.resize(9), l));
            assert!(admits(left.resize_signed(9), signed(l) as u128 & 511));
            for (predicate, truth) in
                [(ICmp::NE, l != r), (ICmp::ULE, l <= r), (ICmp::SGE, signed(l) >= signed(r))]
            {
                let outcome = left.compare(predicate, right);
                assert_ne!(outcome, Some(!truth), "{left:?} {right:?}");
                decided += usize::from(outcome.is_some());
            }
        }
    }
    assert!(decided > 10_000);
}

impl Analysed {
    fn subject(&self, settings: &Settings) -> (Function, Facts) {
        let function = self.module.definitions(&self.ctx)[0];
        (function, Facts::of(&self.ctx, function, &self.module, settings).unwrap())
    }

    fn value(&self, name: &str) -> Value {
        self.named().find(|(other, _)| other == name).unwrap().1
    }
}

#[test]
fn bounds_follow_ids_promises_and_branches() {
    let it = Analysed::new(
        r#"define amdgpu_kernel void @k(ptr align 8 %p, i32 range(i32 1, 9) %n, i32 %any) !reqd_work_group_size !0 {
        entry:
          %x = call i32 @llvm.amdgcn.workitem.id.x()
          %y = call i32 @llvm.amdgcn.workitem.id.y()
          %loaded = load i32, ptr %p, !range !1
          %step = mul nuw i32 %loaded, %n
          %low = call i32 @llvm.smax.i32(i32 %any, i32 0)
          %clamped = call i32 @llvm.smin.i32(i32 %low, i32 15)
          %frozen = freeze i32 %step
          %odd = getelementptr { i16, i16 }, ptr %p, i32 %any, i32 1
          %start = shl i32 %x, 2
          %fits = icmp ult i32 %any, 10
          br i1 %fits, label %loop, label %out
        loop:
          %i = phi i32 [ %start, %entry ], [ %next, %loop ]
          %next = add i32 %i, 256
          %more = icmp ult i32 %next, 1000
          br i1 %more, label %loop, label %out
        out:
          %small = icmp ult i32 %any, 4
          br i1 %small, label %guarded, label %end
        guarded:
          %use = add i32 %any, 1
          br label %end
        end:
          ret void
        }
        !0 = !{i32 64, i32 1, i32 1}
        !1 = !{i32 2, i32 4}"#,
    );
    let (function, facts) = it.subject(&Settings::default());
    let integers = Integers::new(function, &it.module, &facts);
    let of = |name| integers.of(&it.ctx, it.value(name));
    let bounds = |known: Known| (known.min(), known.max());
    assert_eq!((bounds(of("x")), of("y").as_constant()), ((0, 63), Some(0)));
    assert_eq!((bounds(of("step")), bounds(of("clamped"))), ((2, 24), (0, 15)));
    assert_eq!(of("frozen"), Known::any(32));
    assert_eq!((of("odd").remainder(4), of("odd").remainder(8)), (Some(2), None));
    assert_eq!((of("i").alignment(), of("i").max() < 1000), (4, true));
    let user = it.value("use").defining_op().unwrap();
    assert_eq!(bounds(integers.at(&it.ctx, it.value("use"), user)), (1, 4));
    assert_eq!(of("use"), Known::any(32));
}

#[test]
fn pointers_lead_to_their_memory_and_object() {
    let it = Analysed::new(
        r#"@a = addrspace(3) global [4 x i32] poison
        define amdgpu_kernel void @k(ptr %p, ptr %q, i1 %c) {
        entry:
          %lds = addrspacecast ptr addrspace(3) @a to ptr
          %slot = alloca i32, addrspace(5)
          %own = addrspacecast ptr addrspace(5) %slot to ptr
          br label %loop
        loop:
          %walk = phi ptr [ %lds, %entry ], [ %next, %loop ]
          %next = getelementptr inbounds i32, ptr %walk, i32 1
          %either = select i1 %c, ptr %next, ptr %own
          %optional = select i1 %c, ptr %next, ptr null
          %disguised = getelementptr i8, ptr null, i64 64
          %second = getelementptr i32, ptr %p, i32 1
          %through.p = load i32, ptr %p
          %through.q = load i32, ptr %q
          %through.second = load i32, ptr %second
          %through.walk = load i32, ptr %walk
          br i1 %c, label %loop, label %out
        out:
          ret void
        }"#,
    );
    let (ctx, (function, facts)) = (&it.ctx, it.subject(&Settings::default()));
    let pointers = Pointers::new(function, &it.module, &facts);
    let of = |name| pointers.origin(ctx, it.value(name));
    assert!(matches!(of("next").object, Object::Variable(_)) && of("next").is_never_null());
    assert_eq!(
        (of("either").memory, of("either").object),
        (Memory::LDS | Memory::PRIVATE, Object::Unknown)
    );
    assert_eq!((of("optional").memory, of("optional").may_be_null), (Memory::LDS, true));
    assert_eq!(of("disguised").memory, Memory::FLAT);
    assert!(of("second").is_from_host && of("second").may_stray && !of("walk").is_from_host);

    let overlaps = |pointers: &Pointers, other: &str| {
        let place = |name| pointers.place_read(ctx, it.value(name).defining_op().unwrap()).unwrap();
        place("through.p").may_overlap(&place(other))
    };
    assert!(overlaps(&pointers, "through.q"));
    assert!(!overlaps(&pointers, "through.second") && !overlaps(&pointers, "through.walk"));
    let (_, promised) = it.subject(&Settings::default().noalias_parameters(true));
    assert!(!overlaps(&Pointers::new(function, &it.module, &promised), "through.q"));
}

//! Vector clocks over all waves of a launch.
//!
//! A clock is a tree by the digits of a workgroup's number, and shares its branches with the clocks
//! that it was joined from. So a counter that a million waves release and acquire costs each of
//! them one path, and not a million entries.

use std::array;
use std::rc::Rc;

const MOST_WAVES: usize = 32;
const DIGIT_BITS: u32 = 3;
const BRANCHES: usize = 1 << DIGIT_BITS;

/// For each wave, the latest of its times that is known to have passed.
#[derive(Clone, Default)]
pub(super) struct Clock(Option<Rc<Node>>);

#[derive(PartialEq)]
enum Node {
    Waves([u32; MOST_WAVES]),
    /// By the digit that starts at this bit.
    Groups(u32, [Clock; BRANCHES]),
}

/// Clocks are the same if they share their tree.
impl PartialEq for Clock {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}

impl Clock {
    /// The time of one wave, in a launch of `groups` workgroups.
    pub fn of_wave(groups: u64, group: u64, wave: u8, time: u32) -> Self {
        let mut times = [0; MOST_WAVES];
        times[usize::from(wave)] = time;
        let bits = (0..u64::BITS - (groups - 1).leading_zeros()).step_by(DIGIT_BITS as usize);
        bits.fold(Self(Some(Node::Waves(times).into())), |below, bit| {
            let mut branches: [Self; BRANCHES] = Default::default();
            branches[(group >> bit) as usize % BRANCHES] = below;
            Self(Some(Node::Groups(bit, branches).into()))
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn time(&self, group: u64, wave: u8) -> u32 {
        let mut clock = self;
        loop {
            match clock.0.as_deref() {
                None => return 0,
                Some(Node::Waves(times)) => return times[usize::from(wave)],
                Some(Node::Groups(bit, below)) => {
                    clock = &below[(group >> bit) as usize % BRANCHES]
                }
            }
        }
    }

    pub fn join(&mut self, other: &Self) {
        let (Some(ours), Some(theirs)) = (self.0.as_deref(), other.0.as_deref()) else {
            self.0 = self.0.take().or_else(|| other.0.clone());
            return;
        };
        let joined = match (ours, theirs) {
            _ if self == other => return,
            (Node::Waves(a), Node::Waves(b)) => Node::Waves(array::from_fn(|at| a[at].max(b[at]))),
            (Node::Groups(bit, a), Node::Groups(_, b)) => {
                let mut branches = a.clone();
                branches.iter_mut().zip(b).for_each(|(ours, theirs)| ours.join(theirs));
                Node::Groups(*bit, branches)
            }
            _ => unreachable!("the clocks of one launch are equally deep"),
        };
        if joined == *theirs {
            self.0.clone_from(&other.0);
        } else if joined != *ours {
            self.0 = Some(joined.into());
        }
    }
}

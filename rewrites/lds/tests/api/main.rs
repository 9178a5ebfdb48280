//! The crate as a front end uses it.

mod layout;
mod stock;

//! Values, by the spelling that they were given.

use pliron::{r#type::TypeHandle, value::Value};

use super::{
    names::{Form, Span, Spelled},
    printer::Printer,
};

impl Printer<'_> {
    pub(super) fn span(&mut self, span: Span) -> &mut Self {
        self.out.push_str(&self.names.text[span.range()]);
        self
    }

    #[cold]
    fn undefined(&mut self) -> Option<Spelled> {
        self.fail("an operand of this op is not defined in its function".into());
        None
    }

    #[inline]
    fn spelled(&mut self, value: Value) -> Option<Spelled> {
        let Some(&spelled) = self.names.values.get(&value) else { return self.undefined() };
        self.names.saw_erased |= spelled.form == Form::Erased;
        Some(spelled)
    }

    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        let span = self.spelled(value).map(|spelled| spelled.span);
        self.span(span.unwrap_or_default())
    }

    pub(super) fn type_of(&mut self, value: Value) -> &mut Self {
        match self.spelled(value) {
            Some(spelled) => self.ty(spelled.ty),
            None => self,
        }
    }

    /// A type and a value.
    pub(super) fn operand(&mut self, value: Value) -> &mut Self {
        match self.spelled(value) {
            Some(spelled) => self.ty(spelled.ty).text(" ").span(spelled.span),
            None => self,
        }
    }

    pub(super) fn operands(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.list(values, |this, value| _ = this.operand(value))
    }

    /// Spells a value as whatever `write` writes.
    pub(super) fn define_constant(
        &mut self,
        value: Value,
        ty: TypeHandle,
        write: impl FnOnce(&mut Self),
    ) {
        let start = self.out.len();
        write(self);
        let span = self.names.add(&self.out[start..]);
        self.out.truncate(start);
        let form =
            if std::mem::take(&mut self.names.saw_erased) { Form::Erased } else { Form::Constant };
        self.names.values.insert(value, Spelled { ty, span, form });
    }

    /// Call this after writing anything but debug information.
    pub(super) fn refuse_erased(&mut self) {
        if std::mem::take(&mut self.names.saw_erased) {
            self.fail("this still uses a symbol that a pass removed".into());
        }
    }
}

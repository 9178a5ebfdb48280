//! The options of one pass.

/// One option, for the pipeline's parser and for `--list-passes`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    /// The key.
    pub name: &'static str,
    /// The values that it takes. The first is its default.
    pub values: &'static [&'static str],
    /// What it does, in a sentence.
    pub help: &'static str,
}

impl OptionInfo {
    /// An option that takes one of these values; the first is its default.
    pub const fn new(
        name: &'static str,
        values: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self { name, values, help }
    }

    /// An option that is off unless it is named.
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self::new(name, &["false", "true"], help)
    }
}

/// The options that a pipeline gave a pass, checked against what it takes.
#[derive(Clone, Debug)]
pub struct Options {
    known: &'static [OptionInfo],
    given: Vec<(&'static str, &'static str)>,
}

impl Options {
    /// Checks keys and values. The error says what the pass takes.
    pub fn new(known: &'static [OptionInfo], given: &[(String, String)]) -> Result<Self, String> {
        let check = |(key, value): &(String, String)| {
            let Some(option) = known.iter().find(|option| option.name == key) else {
                let names: Vec<_> = known.iter().map(|option| option.name).collect();
                let names = if names.is_empty() { "none".into() } else { names.join(", ") };
                return Err(format!("there is no option `{key}`; it takes {names}"));
            };
            let found = option.values.iter().find(|allowed| allowed.eq_ignore_ascii_case(value));
            let choices =
                || format!("`{key}` cannot be `{value}`; it takes {}", option.values.join(", "));
            Ok((option.name, *found.ok_or_else(choices)?))
        };
        Ok(Self { known, given: given.iter().map(check).collect::<Result<_, _>>()? })
    }

    /// The value of an option, if the pipeline gave one.
    pub fn given(&self, name: &str) -> Option<&'static str> {
        self.given.iter().rfind(|pair| pair.0 == name).map(|pair| pair.1)
    }

    /// The value of an option, or its default.
    pub fn get(&self, name: &str) -> &'static str {
        let default = || {
            self.known
                .iter()
                .find(|option| option.name == name)
                .expect("the pass lists this option")
                .values[0]
        };
        self.given(name).unwrap_or_else(default)
    }

    /// Whether an option is `true`.
    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == "true"
    }
}

//! The text form of an argument.

use std::io::{BufRead, Read};
use std::str::FromStr;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use thiserror::Error;

use crate::argument::{Argument, Buffer, Element};
use crate::arithmetic::low_bits;
use crate::bytes::{Bytes, MAX_REGION};
use crate::paged::PAGE;

/// Why the text of an [`Argument`] is not understood.
#[derive(Clone, Debug, Error)]
#[error("{0}")]
pub struct SpecError(String);

const FORMS: &str =
    "expected one of i32:5, f32[64], i32[64]:7, i32[]:1,2,3, @data.npy, lds[256], bytes:HEX";

/// Only a type with thousands of fields needs a longer header.
const MAX_NPY_HEADER: u32 = 1 << 16;

impl FromStr for Argument {
    type Err = SpecError;

    fn from_str(spec: &str) -> Result<Self, SpecError> {
        parse(spec).map_err(SpecError)
    }
}

fn parse(spec: &str) -> Result<Argument, String> {
    if let Some(path) = spec.strip_prefix('@') {
        return read_npy(path).map(Argument::Buffer).map_err(|error| format!("{path}: {error}"));
    }
    let (head, values) =
        spec.split_once(':').map_or((spec, None), |(head, values)| (head, Some(values)));
    let (name, length) = match head.strip_suffix(']').and_then(|head| head.split_once('[')) {
        Some((name, length)) => (name, Some(length.trim())),
        None => (head, None),
    };
    let count = |text: &str| {
        text.parse::<u32>().map_err(|_| format!("`{text}` is not a length below 2^32"))
    };
    match (name, length, values) {
        ("bytes", None, Some(digits)) => parse_hex(digits).map(Argument::Bytes),
        ("lds", Some(length), None) => count(length).map(Argument::Lds),
        (_, None, Some(value)) => {
            let element = parse_element(name)?;
            Ok(Argument::Scalar(element, parse_number(element, value)?))
        }
        (_, Some(""), Some(values)) => parse_buffer(parse_element(name)?, None, values),
        (_, Some(length), _) => {
            parse_buffer(parse_element(name)?, Some(count(length)?), values.unwrap_or("0"))
        }
        _ => Err(FORMS.into()),
    }
}

fn parse_buffer(element: Element, length: Option<u32>, values: &str) -> Result<Argument, String> {
    let values: Vec<u64> =
        values.split(',').map(|value| parse_number(element, value)).collect::<Result<_, _>>()?;
    let length = length.map_or(values.len(), |length| length as usize);
    if values.len() != 1 && values.len() != length {
        return Err(format!(
            "{} values for {length} elements: give one, or one for each",
            values.len()
        ));
    }
    if (length * element.size()) as u64 > MAX_REGION {
        return Err(format!("a buffer can have at most {MAX_REGION} bytes"));
    }
    let period = values.len().max(PAGE);
    Ok(Buffer::from_bits(element, values.into_iter().cycle().take(period)).cycled(length).into())
}

fn parse_element(name: &str) -> Result<Element, String> {
    Element::ALL.into_iter().find(|element| element.to_string() == name).ok_or_else(|| {
        format!(
            "`{name}` is not a type; they are {}",
            Element::ALL.map(|element| element.to_string()).join(", ")
        )
    })
}

/// Hexadecimal gives the bits themselves, of floats too. LLVM's integers have no sign, so either
/// reading of the bits is accepted.
fn parse_number(element: Element, text: &str) -> Result<u64, String> {
    let text = text.trim();
    let all = low_bits(element.width());
    let bits = match (text, text.strip_prefix("0x"), element.format()) {
        (_, Some(digits), _) => u64::from_str_radix(digits, 16).ok().filter(|&bits| bits <= all),
        (_, _, Some(_)) if element == Element::F32 => {
            text.parse().ok().map(|value: f32| value.to_bits().into())
        }
        (_, _, Some(format)) => text.parse().ok().map(|value| format.encode(value)),
        ("true" | "false", ..) if element == Element::I1 => Some((text == "true").into()),
        _ => (text.parse::<i128>().ok())
            .filter(|value| (-1 << (element.width() - 1)..=all.into()).contains(value))
            .map(|value| value as u64 & all),
    };
    bits.ok_or_else(|| format!("`{text}` is not a value of {element}"))
}

fn parse_hex(digits: &str) -> Result<Vec<u8>, String> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let bytes =
        digits.as_bytes().chunks(2).map(|pair| Some(digit(pair[0])? << 4 | digit(*pair.get(1)?)?));
    bytes
        .collect::<Option<_>>()
        .ok_or_else(|| format!("`{digits}` is not pairs of hexadecimal digits"))
}

fn read_npy(path: &str) -> Result<Buffer, Box<dyn std::error::Error>> {
    let mut file = std::io::BufReader::new(std::fs::File::open(path)?);
    // `npyz` allocates whatever length the header states for itself.
    if let [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _, a, b, c, d, ..] = *file.fill_buf()?
        && let length @ MAX_NPY_HEADER.. = u32::from_le_bytes([a, b, c, d])
    {
        return Err(format!("the file claims a header of {length} bytes").into());
    }
    let header = NpyHeader::from_reader(&mut file)?;
    let dtype = header.dtype();
    let unsupported = || format!("elements of type {} are not supported", dtype.descr());
    let DType::Plain(plain) = &dtype else { return Err(unsupported().into()) };
    let name = match plain.type_char() {
        TypeChar::Bool => "i1".into(),
        letter => format!("{}{}", letter.to_str(), plain.size_field().saturating_mul(8)),
    };
    let element = parse_element(&name).map_err(|_| unsupported())?;
    if header.order() == Order::Fortran
        && header.shape().iter().filter(|&&side| side > 1).count() > 1
    {
        return Err("the array is in Fortran order; save numpy.ascontiguousarray of it".into());
    }
    let size = header.len().saturating_mul(element.size() as u64);
    if size > MAX_REGION {
        return Err(format!("a buffer can have at most {MAX_REGION} bytes").into());
    }
    let (mut bytes, mut chunk) = (Bytes::zeros(size as usize), Vec::new());
    for start in (0..bytes.len()).step_by(PAGE) {
        let wanted = PAGE.min(bytes.len() - start);
        chunk.clear();
        if file.by_ref().take(wanted as u64).read_to_end(&mut chunk)? < wanted {
            let found = start + chunk.len();
            return Err(format!("the file ends after {found} of {size} bytes of data").into());
        }
        if plain.endianness() == Endianness::Big {
            chunk.chunks_mut(element.size()).for_each(<[u8]>::reverse);
        }
        bytes.copy_in(start, &chunk);
    }
    Ok(Buffer::of_bytes(element, bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_parses() {
        assert_eq!(parse("i32:-5"), Ok((-5).into()));
        assert_eq!(parse("i1:true"), Ok(true.into()));
        assert_eq!(parse("f32:0x7f000000"), Ok(2f32.powi(127).into()));
        assert_eq!(parse("f64[2]"), Ok(vec![0f64; 2].into()));
        assert_eq!(parse("u8[3]:7"), Ok(vec![7u8; 3].into()));
        assert_eq!(parse("f32[]:1, -inf"), Ok(vec![1.0, f32::NEG_INFINITY].into()));
        assert_eq!(parse("lds[256]"), Ok(Argument::Lds(256)));
        assert_eq!(parse("bytes:01fF"), Ok(Argument::Bytes(vec![1, 255])));
    }

    #[test]
    fn mistakes_are_explained() {
        for (spec, cause) in [
            ("5", "expected one of"),
            ("i8:256", "not a value of i8"),
            ("i33:1", "not a type"),
            ("i32[3]:1,2", "2 values for 3 elements"),
            ("i32[-1]", "not a length"),
            ("i64[4000000000]", "at most"),
            ("bytes:abc", "pairs of hexadecimal"),
            ("@no-such-file.npy", "no-such-file.npy: "),
        ] {
            assert!(parse(spec).unwrap_err().contains(cause), "{spec}");
        }
    }
}

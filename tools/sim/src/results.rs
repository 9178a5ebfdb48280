//! Gathering the [`Outcome`] from the machine once a launch has ended.

use std::collections::BTreeMap;

use crate::abi;
use crate::argument::{Buffer, Element};
use crate::bytes::Bytes;
use crate::fault::{Fault, FaultKind};
use crate::machine::{Culprit, Device, Setup};
use crate::memory::Region;
use crate::outcome::{Outcome, Output, Record};
use crate::translate::Shape;

/// Gives the outcome, and the fault of whoever left its first undefined bit.
pub(crate) fn collect(
    setup: &Setup,
    mut device: Device,
    mut records: Vec<Record>,
    returned: &Shape,
) -> (Outcome, Option<Box<Fault>>) {
    let symbols = symbols(setup, &device);
    let [lds, private] = std::mem::take(&mut device.first_memories);
    let regions = [std::mem::take(&mut device.global), lds, private]
        .into_iter()
        .flat_map(|segment| segment.regions);
    for Region { output, size, bytes, accessed_as, writes, .. } in regions {
        let Some(record) = output.map(|index| &mut records[index]) else { continue };
        // Of private memory, the first lane's copy.
        let bytes = if bytes.len() as u64 == size { bytes } else { bytes.cycled(size as usize) };
        (record.buffer.bytes, record.accessed_as, record.writes) = (bytes, accessed_as, writes);
    }
    // What a variable lacked from the start is nobody's fault.
    let mut undefined = device.undefined_stores.iter().find_map(|(&(index, byte), culprit)| {
        let Record { output, buffer, .. } = &records[index];
        (byte < buffer.bytes.len() && buffer.bytes.read(byte, 8).undefined != 0).then_some(())?;
        let place = format!("the results: {output}, index {}", byte / buffer.element.size());
        Some(culprit.fault(setup, FaultKind::Poison(place)))
    });
    if !returned.scalars.is_empty() {
        let (record, culprit) = returned_values(&device, returned);
        records.push(record);
        undefined = undefined.or_else(|| {
            Some(culprit?.fault(setup, FaultKind::Poison("the results: the returned value".into())))
        });
    }
    let outcome = Outcome {
        records,
        counters: device.counters,
        summing: device.summing,
        wrote_results: device.wrote_output || !returned.scalars.is_empty(),
        symbols,
    };
    (outcome, undefined)
}

fn symbols(setup: &Setup, device: &Device) -> BTreeMap<u64, String> {
    let functions = setup.program.functions.iter().enumerate();
    let functions =
        functions.map(|(index, function)| (abi::function_address(index), function.name.clone()));
    functions
        .chain(device.global.regions.iter().map(|region| (region.base, region.name.to_string())))
        .collect()
}

/// The values of all work-items, and the first that is not wholly defined.
fn returned_values(device: &Device, shape: &Shape) -> (Record, Option<Culprit>) {
    let element = shape.element().unwrap_or(Element::U8);
    let words = shape.scalars.iter().flat_map(|&scalar| {
        let format = scalar.element().and_then(Element::format);
        scalar.word_widths().map(move |width| (width, format))
    });
    let layout: Vec<_> = words.collect();
    let size: usize = layout.iter().map(|(width, _)| usize::from(width.div_ceil(8))).sum();
    let mut record = Record::new(Output::Returned, element);
    let mut bytes = Bytes::zeros(size * device.returned.len());
    let mut offset = 0;
    for (&word, &(width, format)) in
        device.returned.values().flat_map(|(words, _)| words.iter().zip(&layout))
    {
        bytes.write(offset, width, word);
        if let Some(format) = format {
            record.writes.note_float(offset, format);
        }
        offset += usize::from(width.div_ceil(8));
    }
    record.writes.note_bytes(0..offset);
    let undefined =
        device.returned.values().find(|(words, _)| words.iter().any(|word| word.known().is_none()));
    (Record { buffer: Buffer { element, bytes }, ..record }, undefined.map(|&(_, culprit)| culprit))
}

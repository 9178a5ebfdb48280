//! Gathering the [`Outcome`] from the machine once a launch has ended.

use crate::argument::{Buffer, Element};
use crate::fault::{Fault, FaultKind};
use crate::machine::{Culprit, Device, Setup};
use crate::memory::{Bytes, Region};
use crate::outcome::{Outcome, Output};
use crate::translate::Shape;

/// Gives the outcome, and the fault of whoever left its first undefined bit.
pub(crate) fn collect(
    setup: &Setup,
    mut device: Device,
    outputs: Vec<(Output, Element)>,
    returned: &Shape,
) -> (Outcome, Option<Box<Fault>>) {
    let [lds, private] = std::mem::take(&mut device.first_memories);
    let regions = [std::mem::take(&mut device.global), lds, private]
        .into_iter()
        .flat_map(|segment| segment.regions);
    let mut regions: Vec<Region> = regions.filter(|region| region.output.is_some()).collect();
    regions.sort_by_key(|region| region.output);

    let mut outcome = Outcome {
        outputs: Vec::new(),
        counters: device.counters,
        float_addends: device.float_addends,
        wrote_results: device.wrote_output || !returned.scalars.is_empty(),
        accessed_as: Vec::new(),
    };
    let mut undefined = None;
    for (index, ((output, element), mut region)) in outputs.into_iter().zip(regions).enumerate() {
        // Of private memory, the first lane's copy.
        region.bytes.values.truncate(region.size as usize);
        region.bytes.undefined.truncate(region.size as usize);
        let first = region.bytes.undefined.iter().position(|&bits| bits != 0);
        if let Some(byte) =
            first.filter(|_| undefined.is_none() && matches!(output, Output::Argument(_)))
        {
            let place = format!("the results: {output}, index {}", byte / element.size());
            undefined = device
                .undefined_stores
                .get(&(index, byte))
                .map(|culprit| culprit.fault(setup, FaultKind::Poison(place)));
        }
        outcome.accessed_as.push(region.accessed_as);
        outcome.outputs.push((output, Buffer { element, bytes: region.bytes }));
    }
    if !returned.scalars.is_empty() {
        let (buffer, culprit) = returned_values(&device, returned);
        outcome.outputs.push((Output::Returned, buffer));
        undefined = undefined.or_else(|| {
            Some(culprit?.fault(setup, FaultKind::Poison("the results: the returned value".into())))
        });
    }
    (outcome, undefined)
}

/// The values of all work-items, and the first that is not wholly defined.
fn returned_values(device: &Device, shape: &Shape) -> (Buffer, Option<Culprit>) {
    let element = shape.element().unwrap_or(Element::U8);
    let widths: Vec<u8> = shape.words().map(|(_, width)| width).collect();
    let size: usize = widths.iter().map(|width| usize::from(width.div_ceil(8))).sum();
    let mut bytes = Bytes::defined(vec![0; size * device.returned.len()]);
    let mut offset = 0;
    for (&word, &width) in device.returned.values().flat_map(|(words, _)| words.iter().zip(&widths))
    {
        bytes.write(offset, width, word);
        offset += usize::from(width.div_ceil(8));
    }
    let undefined =
        device.returned.values().find(|(words, _)| words.iter().any(|word| word.known().is_none()));
    (Buffer { element, bytes }, undefined.map(|&(_, culprit)| culprit))
}

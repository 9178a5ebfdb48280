//! Gathering the [`Outcome`] from the machine once a launch has ended.

use std::collections::BTreeMap;

use wavefold_dialects::Module;
use wavefold_dialects::prelude::*;

use crate::abi;
use crate::argument::{Buffer, Element};
use crate::bytes::Bytes;
use crate::fault::{Fault, Related, describe_lane};
use crate::incident::{Culprit, Incident};
use crate::machine::{Device, Setup};
use crate::memory::{Miss, Region};
use crate::outcome::{Outcome, Output, Record};
use crate::shape::Shape;
use crate::source::SourceLine;

/// A launch as far as it came.
pub(crate) struct Run {
    pub outcome: Outcome,
    pub fault: Option<(Box<Fault>, OpPtr)>,
    pub miss: Option<Miss>,
    pub seen: Vec<Seen>,
    /// Every op of the functions that the kernel can reach.
    pub ops: Vec<OpPtr>,
    pub static_lds: u64,
}

/// What the kernel took one of its inputs to hold.
pub(crate) struct Seen {
    pub input: Output,
    pub is_from_host: bool,
    pub size: usize,
    pub element: Option<Element>,
    pub pointers: Vec<usize>,
}

pub(crate) fn inputs_seen(device: &Device) -> Vec<Seen> {
    let regions = device.first_memories.iter().chain([&device.global]).flat_map(|it| &it.regions);
    let seen = regions.filter_map(|region| {
        let (size, element) = (region.size as usize, region.accessed_as);
        let is_used = element.is_some() || !region.loaded_pointers.is_empty();
        let is_from_host = region.is_from_host;
        let pointers = region.loaded_pointers.iter().copied().collect();
        Some(Seen {
            input: region.input.clone().filter(|_| is_used)?,
            is_from_host,
            size,
            element,
            pointers,
        })
    });
    seen.collect()
}

/// Puts an incident in the user's terms.
pub(crate) fn fault(ctx: &Context, module: &Module, setup: &Setup, incident: Incident) -> Fault {
    let place = |at: Culprit| {
        let (op, function) = setup.program.sites[at.site.0 as usize];
        let workgroup = abi::coordinates(at.group, setup.grid.groups);
        (op, setup.program.functions[function].name.clone(), workgroup)
    };
    let Incident { kind, at, other } = incident;
    let related = other.map(|(words, at)| {
        let (op, function, workgroup) = place(at);
        let lane = describe_lane(&function, workgroup, at.wave.into(), at.lane.into());
        let (location, source) = (op.location(ctx), SourceLine::of(ctx, module, op));
        Related { description: format!("{words}, {lane}"), location, source }
    });
    let (op, function, workgroup) = place(at);
    let (location, source) = (op.location(ctx), SourceLine::of(ctx, module, op));
    let (wave, lane) = (at.wave.into(), at.lane.into());
    Fault { kind, location, function, workgroup, wave, lane, source, related }
}

/// Gives the outcome but for its warnings and profile, and blames whoever left an undefined bit.
pub(crate) fn collect(
    setup: &Setup,
    device: &mut Device,
    mut records: Vec<Record>,
    returned: &Shape,
) -> (Outcome, Option<Box<Incident>>) {
    let symbols = symbols(setup, device);
    let [lds, private] = std::mem::take(&mut device.first_memories);
    let segments = [std::mem::take(&mut device.global), lds, private];
    let mut undefined = None;
    for region in segments.into_iter().flat_map(|segment| segment.regions) {
        let Region { output, size, bytes, writes, origins, spoilers, .. } = region;
        let Some(record) = output.map(|index| &mut records[index]) else { continue };
        // Of private memory, the first lane's copy.
        let bytes = if bytes.len() as u64 == size { bytes } else { bytes.cycled(size as usize) };
        // What a variable lacked from the start is nobody's fault.
        undefined = undefined.or_else(|| {
            let is_spoiled = |byte| byte < bytes.len() && bytes.read(byte, 8).undefined != 0;
            let (byte, culprit) = spoilers.entries().find(|&(byte, _)| is_spoiled(byte))?;
            let index = byte / record.buffer.element.size();
            let place = format!("the results: {}, index {index}", record.output);
            Some(device.origins.blame(origins.get(byte), &place, culprit?))
        });
        (record.buffer.bytes, record.writes) = (bytes, writes);
    }
    if !returned.scalars.is_empty() {
        records.push(returned_values(device, returned));
        undefined = undefined.or_else(|| {
            let mut values = device.returned.values();
            let &(_, at, origin) =
                values.find(|(words, ..)| words.iter().any(|word| word.known().is_none()))?;
            Some(device.origins.blame(origin, "the results: the returned value", at))
        });
    }
    let sites = setup.program.sites.iter().zip(&device.costs.by_site);
    let outcome = Outcome {
        records,
        counters: device.costs.total(),
        warnings: Vec::new(),
        profile: Vec::new(),
        reached: sites.filter(|(_, cost)| cost.instructions > 0).map(|(site, _)| site.0).collect(),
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

/// The values of all work-items.
fn returned_values(device: &Device, shape: &Shape) -> Record {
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
        device.returned.values().flat_map(|(words, ..)| words.iter().zip(&layout))
    {
        bytes.write(offset, width, word);
        if let Some(format) = format {
            record.writes.note_float(offset, format);
        }
        offset += usize::from(width.div_ceil(8));
    }
    record.writes.note_bytes(0..offset);
    Record { buffer: Buffer::of_bytes(element, bytes), ..record }
}

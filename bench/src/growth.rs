//! What ten times the input costs, for each way in which an install can grow.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::cost::{Job, compare};
use crate::table::{self, grouped, megabytes, milliseconds, ratio};
use crate::{Options, inputs};

struct Shape {
    /// What there are `size` of.
    unit: &'static str,
    size: usize,
    input: Input,
    /// How many servers are wired, each with a CA and a leaf of its own, at a given size.
    wired: fn(usize) -> usize,
}

enum Input {
    Stream(fn(usize) -> String),
    Tree,
}

const fn stream(
    size: usize,
    unit: &'static str,
    text: fn(usize) -> String,
    wired: fn(usize) -> usize,
) -> Shape {
    Shape { unit, size, input: Input::Stream(text), wired }
}

const SHAPES: &[Shape] = &[
    stream(5, "MB of schemas", |size| inputs::platform(size, size), |size| size),
    Shape { unit: "files", size: 1200, input: Input::Tree, wired: |size| size / inputs::FILES },
    stream(1000, "servers, in one namespace", |size| inputs::servers(size, false), |size| size),
    stream(1000, "servers, a namespace each", |size| inputs::servers(size, true), |size| size),
    stream(500, "workloads on one Secret", inputs::workloads_on_one_secret, |_| 1),
    stream(500, "Services on one pod", inputs::services_on_one_pod, |_| 1),
    stream(500, "mounts with flags", inputs::mounts_with_flags, |_| 1),
    stream(500, "webhooks in one configuration", inputs::webhooks_of_one_server, |_| 1),
    stream(500, "servers in one configuration", inputs::servers_in_one_configuration, |_| 1),
    stream(500, "servers that admit pods", inputs::servers_that_admit_pods, |size| size),
];

pub fn run(options: &Options, folder: &Path) -> Result<()> {
    let columns =
        ["Growth", "Command", "CPU, 1x", "10x", "ratio", "Peak memory, 1x", "10x", "ratio"];
    table::header(&columns);
    for shape in SHAPES.iter().filter(|shape| shape.unit.contains(&options.shape)) {
        let sizes = [shape.size, 10 * shape.size];
        let path = |size| folder.join(format!("{size} {}", shape.unit));
        for size in sizes {
            match shape.input {
                Input::Stream(text) => fs::write(path(size), text(size))?,
                Input::Tree => inputs::write_tree(&path(size), size)?,
            }
        }
        let [from, to] = sizes.map(|size| grouped(size as u64));
        for (command, exit_code, proof, each) in
            [("render", 0, "\nkind: Certificate\n", 2), ("check", 1, "[certgen-job]", 1)]
        {
            let job = |size| Job {
                command: [&options.certwire, command, &path(size).to_string_lossy()]
                    .map(String::from)
                    .into(),
                stdin: None,
                exit_code,
                proof: (proof, each * (shape.wired)(size)),
            };
            let costs = compare(&sizes.map(job), options.runs)?;
            let (small, large) = (costs[0], costs[1]);
            table::row(&[
                format!("{from} to {to} {}", shape.unit),
                format!("`{command}`"),
                milliseconds(small.cpu),
                milliseconds(large.cpu),
                ratio(large.cpu, small.cpu),
                megabytes(small.peak),
                megabytes(large.peak),
                ratio(large.peak, small.peak),
            ]);
        }
    }
    Ok(())
}

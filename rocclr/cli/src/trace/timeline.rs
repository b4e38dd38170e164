//! The timeline, in the JSON trace event format that Perfetto and Chrome read.

use rocclr::trace::{Record, Subject};
use serde_json::{Value, json};
use std::io::{self, Write};

/// Each queue is shown as a thread. Linux numbers its own threads below this.
const QUEUE_THREADS: u32 = 1 << 22;

pub struct Timeline<W> {
    out: W,
    events: u64,
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e3
}

impl<W: Write> Timeline<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(br#"{"displayTimeUnit":"ns","traceEvents":["#)?;
        Ok(Self { out, events: 0 })
    }

    pub fn add(&mut self, record: &Record) -> io::Result<()> {
        let (pid, name, [start, end]) = (record.process, record.name, record.span);
        let mut label = |kind, tid: u32, name: &str| {
            self.write(
                json!({"ph": "M", "name": kind, "pid": pid, "tid": tid, "args": {"name": name}}),
            )
        };
        let (category, mut details) = match record.subject {
            Subject::Process => return label("process_name", pid, name),
            Subject::Queue(number) => {
                let name = format!("Queue {number} on {name}");
                return label("thread_name", QUEUE_THREADS + number, &name);
            }
            Subject::Call => ("call", json!({})),
            Subject::Host => ("host", json!({})),
            Subject::Kernel { groups, group_size } => {
                let shape = |[x, y, z]: [u32; 3]| format!("{x} x {y} x {z}");
                let details = json!({"groups": shape(groups), "group size": shape(group_size)});
                ("kernel", details)
            }
            Subject::Copy(bytes) => ("copy", json!({"bytes": bytes})),
        };
        if record.failed {
            details["failed"] = true.into();
        }
        let tid = (record.submission).map_or(record.thread, |it| QUEUE_THREADS + it.queue);
        let [ts, dur] = [start, end.saturating_sub(start)].map(microseconds);
        self.write(json!({
            "ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid,
            "ts": ts, "dur": dur, "args": details,
        }))?;
        let Some(submission) = record.submission else {
            return Ok(());
        };
        // An arrow from the call in which the work went to the device.
        let id = self.events;
        let from = ("s", record.thread, microseconds(submission.time));
        [from, ("f", tid, ts)]
            .into_iter()
            .try_for_each(|(ph, tid, ts)| {
                self.write(json!({
                    "ph": ph, "cat": "submit", "name": "submit", "id": id, "bp": "e",
                    "pid": pid, "tid": tid, "ts": ts,
                }))
            })
    }

    fn write(&mut self, event: Value) -> io::Result<()> {
        let separator = if self.events == 0 { "" } else { "," };
        self.events += 1;
        write!(self.out, "{separator}\n{event}")
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()
    }
}

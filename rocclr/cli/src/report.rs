//! The lines of `clr doctor`.

use std::io::{self, Write};

/// How one thing stands.
pub enum Finding {
    Fine(String),
    /// Something is absent or limited, and kernels still run. The second text is the remedy.
    Missing(String, String),
    /// Kernels cannot run as they should. The second text is the remedy.
    Failed(String, String),
}

pub struct Report<W> {
    out: W,
    pub healthy: bool,
}

impl<W: Write> Report<W> {
    pub fn new(out: W) -> Self {
        Self { out, healthy: true }
    }

    pub fn add(&mut self, subject: &str, finding: Finding) -> io::Result<()> {
        self.healthy &= !matches!(finding, Finding::Failed(..));
        let (verdict, text) = match finding {
            Finding::Fine(text) => ("ok", text),
            Finding::Missing(text, remedy) => ("missing", with_remedy(&text, &remedy)),
            Finding::Failed(text, remedy) => ("FAILED", with_remedy(&text, &remedy)),
        };
        let text = text.replace('\n', &format!("\n{:20}", ""));
        writeln!(self.out, "{subject:<10}{verdict:<10}{text}")
    }
}

fn with_remedy(text: &str, remedy: &str) -> String {
    format!("{}\nremedy: {remedy}", text.trim_end())
}

//! Reads and checks `versions.toml`, for this crate's build script and for `cargo xtask version`.

use toml::{Table, Value};

pub struct Versions {
    pub project: [u32; 3],
    pub opencl_api: [u32; 2],
    pub opencl_build: u32,
    pub hip_api: [u32; 3],
    pub hip_sonames: Vec<u32>,
    pub rocm: [u32; 3],
    pub rocm_device_libraries: [u32; 3],
    pub llvm: u32,
    pub oldest_translator: u32,
}

impl Versions {
    /// An error is one line, which names the key to fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::read(text).map_err(|problem| format!("versions.toml: {problem}"))
    }

    fn read(text: &str) -> Result<Self, String> {
        let mut keys = Keys(text.parse().map_err(|error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            let number = text[..start].matches('\n').count();
            let line = text.lines().nth(number).unwrap_or_default();
            let problem = error.message().replace('\n', "; ");
            format!("line {}, `{line}`: {problem}", number + 1)
        })?);
        let (three, whole) = ("three numbers in quotes, like \"1.2.3\"", "a whole number");
        let versions = Self {
            project: keys.take("project.version", three, dotted)?,
            opencl_api: keys.take("opencl.api", "two numbers in quotes, like \"1.2\"", dotted)?,
            opencl_build: keys.take("opencl.build", whole, number)?,
            hip_api: keys.take("hip.api", three, dotted)?,
            hip_sonames: keys.take("hip.sonames", "a list of rising numbers", rising)?,
            rocm: keys.take("rocm.tested", three, dotted)?,
            rocm_device_libraries: keys.take("rocm.device-libraries", three, dotted)?,
            llvm: keys.take("llvm.major", whole, number)?,
            oldest_translator: keys.take("llvm.oldest-translator", whole, number)?,
        };
        if let Some(key) = keys.left_over() {
            return Err(format!("{key} is not a known key"));
        }
        let [major, minor, patch] = versions.hip_api;
        if major > 200 || minor > 99 || patch > 99_999 {
            return Err("hip.api has a part that is too large for HIP_VERSION".into());
        }
        if versions.hip_sonames.last() != Some(&major) {
            return Err(format!(
                "hip.sonames must end with {major}, the major version of hip.api"
            ));
        }
        if versions.oldest_translator > versions.llvm {
            return Err("llvm.oldest-translator must not be above llvm.major".into());
        }
        Ok(versions)
    }
}

/// The keys that have not been read yet.
struct Keys(Table);

impl Keys {
    fn take<T>(
        &mut self,
        key: &str,
        form: &str,
        read: fn(&Value) -> Option<T>,
    ) -> Result<T, String> {
        let value = key
            .split_once('.')
            .and_then(|(section, name)| self.0.get_mut(section)?.as_table_mut()?.remove(name));
        let value = value.ok_or(format!("{key} is missing; it must be {form}"))?;
        read(&value).ok_or(format!("{key} must be {form}"))
    }

    fn left_over(&self) -> Option<String> {
        self.0.iter().find_map(|(section, value)| match value {
            Value::Table(rest) => rest.keys().next().map(|name| format!("{section}.{name}")),
            _ => Some(section.clone()),
        })
    }
}

fn number(value: &Value) -> Option<u32> {
    value.as_integer()?.try_into().ok()
}

fn dotted<const N: usize>(value: &Value) -> Option<[u32; N]> {
    let plain = |part: &str| part.parse().ok().filter(|it: &u32| it.to_string() == part);
    let parts: Option<Vec<_>> = value.as_str()?.split('.').map(plain).collect();
    parts?.try_into().ok()
}

fn rising(value: &Value) -> Option<Vec<u32>> {
    let numbers: Option<Vec<_>> = value.as_array()?.iter().map(number).collect();
    numbers.filter(|numbers| numbers.is_sorted_by(|a, b| a < b))
}

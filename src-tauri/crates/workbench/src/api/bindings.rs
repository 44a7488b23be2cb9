//! The window's TypeScript, generated from the command list and the events.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use readback_types::Error;
use ts_rs::{Config, TS, TypeVisitor};

use super::{AREAS, camel_case};
use crate::Event;

pub(crate) struct Bindings {
    config: Config,
    seen: HashSet<TypeId>,
    declarations: BTreeMap<String, String>,
}

impl Bindings {
    /// A type's name, after declaring it and all that it uses.
    pub fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub fn param<T: TS + 'static>(&mut self, name: &str) -> String {
        let optional = if T::IS_OPTION { "?" } else { "" };
        format!("{}{optional}: {}", camel_case(name), self.name::<T>())
    }
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let name = T::ident(&self.config);
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            let earlier = self.declarations.insert(name.clone(), declaration.clone());
            assert!(earlier.is_none_or(|earlier| earlier == declaration), "two types are named {name}");
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

/// The text of `ui/src/api/bindings.ts`.
pub fn typescript() -> String {
    let config = Config::new().with_large_int("number");
    let mut bindings = Bindings { config, seen: HashSet::new(), declarations: BTreeMap::new() };
    bindings.visit::<Event>();
    bindings.visit::<Error>();
    let mut commands = String::new();
    for command in AREAS.iter().copied().flatten() {
        let (params, result) = (command.declare)(&mut bindings);
        let params =
            if params.is_empty() { "Record<string, never>".into() } else { format!("{{ {} }}", params.join("; ")) };
        commands += &format!("  {}: {{ params: {params}; result: {result} }};\n", command.name);
    }
    let types = Vec::from_iter(bindings.declarations.into_values()).join("\n");
    format!(
        "// Generated from the Rust types by `scripts/bindings`. Do not edit.\n\nexport type Commands = {{\n{commands}}};\n\n{types}"
    )
}

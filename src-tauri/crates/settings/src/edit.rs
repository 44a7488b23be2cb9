//! Changing one value of a settings file, leaving its comments, layout and other keys as they are.

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode, ObjectPropName};
use readback_types::{Error, Result};
use serde_json::Value;

use crate::document::{Document, SYNTAX};
use crate::{Settings, SettingsFile, settings_error};

impl Settings {
    /// Sets the value at `path`, or removes it. A file that does not parse is refused and left alone.
    pub fn set(&self, file: SettingsFile, path: &[&str], value: Option<Value>) -> Result<()> {
        self.update(file, path, |_| value)
    }

    /// Like `set`, with the new value worked out from the old one while the file is locked.
    pub fn update(
        &self,
        file: SettingsFile,
        path: &[&str],
        change: impl FnOnce(Option<Value>) -> Option<Value>,
    ) -> Result<()> {
        self.edit(file, path, |object, key| {
            let old = value_of(object, key);
            let new = change(old.clone());
            let differs = new != old;
            if differs {
                assign(object, key, new);
            }
            differs
        })
    }

    /// Gives the value at `path` another key.
    pub fn rename_key(&self, file: SettingsFile, path: &[&str], to: &str) -> Result<()> {
        self.edit(file, path, |object, key| {
            let is_it = |property: &CstObjectProp| property.decoded_name().as_deref() == Some(key);
            for name in object.properties().into_iter().filter(is_it).filter_map(|property| property.name()) {
                match name {
                    ObjectPropName::String(name) => name.set_raw_value(Value::from(to).to_string()),
                    ObjectPropName::Word(name) => name.set_raw_value(Value::from(to).to_string()),
                }
            }
            true
        })
    }

    /// `change` gets the object that holds `path`'s last key, and tells whether it changed it.
    fn edit(&self, file: SettingsFile, path: &[&str], change: impl FnOnce(&CstObject, &str) -> bool) -> Result<()> {
        let (key, parents) = path.split_last().ok_or_else(|| Error::invalid("Name the setting to change."))?;
        let _lock = self.lock(file.name())?;
        let document = Document::decode(self.path(file), &self.0.home.read(file.name())?)?;
        document.object()?;
        let root = CstRootNode::parse(&document.text, &SYNTAX).map_err(|error| document.syntax_error(&error))?;

        let mut object = root.object_value_or_set();
        for parent in parents {
            if value_of(&object, parent).is_some_and(|value| !value.is_object() && !value.is_null()) {
                let file = self.path(file);
                let problem =
                    format!("{}: \"{parent}\" must be an object. Correct it, then try again.", file.display());
                return Err(settings_error(problem));
            }
            object = object.object_value_or_set(parent);
        }
        if change(&object, key) { self.0.home.write(file.name(), &root.to_string()) } else { Ok(()) }
    }

    /// Adds `item` to the list at `path`, or takes it out.
    pub fn set_membership(&self, file: SettingsFile, path: &[&str], item: Value, member: bool) -> Result<()> {
        self.update(file, path, |list| {
            let mut items = list.and_then(|list| list.as_array().cloned()).unwrap_or_default();
            if !member {
                items.retain(|other| *other != item);
            } else if !items.contains(&item) {
                items.push(item);
            }
            (!items.is_empty()).then_some(Value::Array(items))
        })
    }
}

fn value_of(object: &CstObject, key: &str) -> Option<Value> {
    object.get(key)?.to_serde_value()
}

/// Rewrites only what differs, so that comments inside the value survive.
fn assign(object: &CstObject, key: &str, value: Option<Value>) {
    let written = object.properties().into_iter().filter(|property| property.decoded_name().as_deref() == Some(key));
    written.skip(usize::from(value.is_some())).for_each(|surplus| surplus.remove());
    let Some(value) = value else { return };
    let Some(property) = object.get(key) else {
        object.ensure_multiline();
        object.append(key, to_input(value));
        return;
    };
    match (property.object_value(), property.array_value(), value) {
        (.., value) if property.to_serde_value().as_ref() == Some(&value) => {}
        // `2` reads back as `2.0`.
        (.., value) if value.is_f64() && property.to_serde_value().and_then(|old| old.as_f64()) == value.as_f64() => {}
        (Some(inner), _, Value::Object(members)) => {
            let names = inner.properties().into_iter().filter_map(|property| property.decoded_name());
            names.filter(|name| !members.contains_key(name)).for_each(|name| assign(&inner, &name, None));
            members.into_iter().for_each(|(name, member)| assign(&inner, &name, Some(member)));
        }
        (_, Some(list), Value::Array(items)) => {
            let mut items = items.into_iter().peekable();
            for element in list.elements() {
                if items.next_if(|item| element.to_serde_value().as_ref() == Some(item)).is_none() {
                    element.remove();
                }
            }
            for item in items {
                list.append(to_input(item));
            }
        }
        (.., value) => property.set_value(to_input(value)),
    }
}

fn to_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => value.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string().trim_end_matches(".0").into()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(to_input).collect()),
        Value::Object(members) => CstInputValue::Object(members.into_iter().map(|(k, v)| (k, to_input(v))).collect()),
    }
}

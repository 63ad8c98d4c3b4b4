//! Extracts the definitions, imports and referenced paths of one Rust file.

use std::collections::BTreeSet;

use syn::buffer::{Cursor, TokenBuffer};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item, Lit, Meta, UseTree, Visibility};

/// The segments of a path such as `crate::search::Algorithm`.
pub type ItemPath = Vec<String>;

/// A `mod name;` declaration.
pub struct ModuleDeclaration {
    pub name: String,
    /// The value of its `#[path]` attribute.
    pub path: Option<String>,
}

/// A name that a `use` declaration brings into scope.
pub struct UseBinding {
    pub name: String,
    pub target: ItemPath,
}

/// The contents of a file, excluding its `#[cfg(test)]` items.
#[derive(Default)]
pub struct SourceFile {
    pub modules: Vec<ModuleDeclaration>,
    /// The names of the top-level items.
    pub definitions: BTreeSet<String>,
    pub bindings: Vec<UseBinding>,
    /// The modules whose items are imported with `*`.
    pub globs: Vec<ItemPath>,
    /// The paths in private `use` declarations and in code.
    pub references: BTreeSet<ItemPath>,
}

impl SourceFile {
    pub fn parse(source: &str) -> syn::Result<Self> {
        let mut file = Self::default();
        for item in &syn::parse_file(source)?.items {
            if !is_test_only(item) {
                file.definitions.extend(get_item_name(item));
                file.visit_item(item);
            }
        }
        Ok(file)
    }

    /// Records each leaf of `tree`, whose enclosing segments are `path`.
    fn add_use_tree(&mut self, tree: &UseTree, mut path: ItemPath, is_reexport: bool) {
        let (original, alias) = match tree {
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Path(branch) => {
                path.push(branch.ident.to_string());
                return self.add_use_tree(&branch.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                for subtree in &group.items {
                    self.add_use_tree(subtree, path.clone(), is_reexport);
                }
                return;
            }
        };
        if original != "self" {
            path.push(original.to_string());
        }
        if !is_reexport {
            self.references.insert(path.clone());
        }
        let name = alias.unwrap_or_else(|| path.last().unwrap().clone());
        self.bindings.push(UseBinding { name, target: path });
    }

    /// Records `path`, unless it may be a local variable: one lowercase segment that is not called.
    fn add_reference(&mut self, path: ItemPath, is_called: bool) {
        if is_called || path.len() > 1 || path[0].starts_with(char::is_uppercase) {
            self.references.insert(path);
        }
    }

    /// Records the paths in the tokens from `cursor` onward. `syn` does not parse macro arguments.
    fn scan_macro_tokens(&mut self, mut cursor: Cursor) {
        let mut dot_count = 0;
        while !cursor.eof() {
            if let Some((identifier, rest)) = cursor.ident() {
                let mut path = vec![identifier.to_string()];
                cursor = rest;
                while let Some((segment, rest)) =
                    skip_path_separator(cursor).and_then(Cursor::ident)
                {
                    path.push(segment.to_string());
                    cursor = rest;
                }
                // An identifier after exactly one dot is a field or a method.
                if dot_count != 1 {
                    let is_called =
                        cursor.any_group().is_some() || skip_punctuation(cursor, '!').is_some();
                    self.add_reference(path, is_called);
                }
                dot_count = 0;
                continue;
            }
            if let Some((contents, ..)) = cursor.any_group() {
                self.scan_macro_tokens(contents);
            }
            dot_count = if skip_punctuation(cursor, '.').is_some() { dot_count + 1 } else { 0 };
            cursor = cursor.token_tree().unwrap().1;
        }
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.content.is_some() {
            visit::visit_item_mod(self, module);
        } else {
            let path = module.attrs.iter().find_map(parse_path_attribute);
            self.modules.push(ModuleDeclaration { name: module.ident.to_string(), path });
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&item.tree, Vec::new(), !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_reference(list_segments(path), false);
        visit::visit_path(self, path);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(function) = &*call.func {
            self.add_reference(list_segments(&function.path), true);
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.add_reference(list_segments(&invocation.path), true);
        self.scan_macro_tokens(TokenBuffer::new2(invocation.tokens.clone()).begin());
    }
}

fn list_segments(path: &syn::Path) -> ItemPath {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

/// Returns the cursor after `symbol`, or `None` if the token at `cursor` is different.
fn skip_punctuation(cursor: Cursor, symbol: char) -> Option<Cursor> {
    let (punctuation, rest) = cursor.punct()?;
    (punctuation.as_char() == symbol).then_some(rest)
}

fn skip_path_separator(cursor: Cursor) -> Option<Cursor> {
    skip_punctuation(skip_punctuation(cursor, ':')?, ':')
}

fn get_item_name(item: &Item) -> Option<String> {
    let identifier = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Macro(item) => item.ident.as_ref()?,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(identifier.to_string())
}

fn is_test_only(item: &Item) -> bool {
    let attributes = match item {
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => return false,
    };
    attributes.iter().any(|attribute| {
        attribute.path().is_ident("cfg")
            && attribute.parse_args::<syn::Ident>().is_ok_and(|condition| condition == "test")
    })
}

/// Returns `FILE` if `attribute` is `#[path = "FILE"]`.
fn parse_path_attribute(attribute: &Attribute) -> Option<String> {
    if let Meta::NameValue(pair) = &attribute.meta
        && pair.path.is_ident("path")
        && let Expr::Lit(value) = &pair.value
        && let Lit::Str(file) = &value.lit
    {
        Some(file.value())
    } else {
        None
    }
}
